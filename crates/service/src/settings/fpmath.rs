//! The math mode.

use super::cell::Changeable;
use super::{Sourced, env};

/// The narrower type that f32 work *may* use. It never touches f64. The values are oneDNN's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(u32)]
pub enum FpmathMode {
    /// None.
    #[default]
    Strict = 0,
    /// bf16, or tf32, which holds every bf16.
    Bf16 = 1,
    /// f16, or tf32, which holds every f16.
    F16 = 2,
    /// Any of the others.
    Any = 3,
    /// tf32.
    Tf32 = 4,
}

/// In the order of their values.
const NAMES: [(&str, FpmathMode); 5] = [
    ("strict", FpmathMode::Strict),
    ("bf16", FpmathMode::Bf16),
    ("f16", FpmathMode::F16),
    ("any", FpmathMode::Any),
    ("tf32", FpmathMode::Tf32),
];

impl FpmathMode {
    /// Every mode.
    pub fn all() -> impl Iterator<Item = Self> {
        NAMES.into_iter().map(|(_, mode)| mode)
    }

    /// The name used in logs and settings.
    pub fn name(self) -> &'static str {
        NAMES[self as usize].0
    }

    /// Whether this mode permits all that `other` does.
    #[inline]
    pub fn includes(self, other: Self) -> bool {
        self == other
            || self == Self::Any
            || other == Self::Strict
            || (other == Self::Tf32 && self != Self::Strict)
    }
}

static DEFAULT: Changeable = Changeable::new(|| {
    env::prefixed("DEFAULT_FPMATH_MODE", |text| Ok(env::one_of(&NAMES, text)? as u32))
        .unwrap_or(Sourced::by_default(FpmathMode::Strict as u32))
});

/// Sets the math mode of operations that are created from now on and have none of their own.
pub fn set_default_fpmath_mode(mode: FpmathMode) {
    DEFAULT.set(mode as u32);
}

/// The math mode of operations that have none of their own.
#[inline]
pub fn get_default_fpmath_mode() -> FpmathMode {
    NAMES[DEFAULT.get() as usize].1
}

pub(super) fn describe() -> Sourced<String> {
    DEFAULT.sourced().show(|&mode| NAMES[mode as usize].0.to_owned())
}
