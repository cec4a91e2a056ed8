//! The math mode.

use super::cell::Changeable;
use super::{Sourced, env};
use crate::named::named;

named! {
    /// The narrower type that f32 work *may* use. It never touches f64. The values are oneDNN's.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    #[non_exhaustive]
    #[repr(u32)]
    pub enum FpmathMode {
        /// None.
        #[default]
        Strict = 0 => "strict",
        /// bf16, or tf32, which holds every bf16.
        Bf16 = 1 => "bf16",
        /// f16, or tf32, which holds every f16.
        F16 = 2 => "f16",
        /// Any of the others.
        Any = 3 => "any",
        /// tf32.
        Tf32 = 4 => "tf32",
    }
}

impl FpmathMode {
    /// Every mode.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::NAMES.iter().map(|&(_, mode)| mode)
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
    env::prefixed("DEFAULT_FPMATH_MODE", |text| Ok(env::one_of(FpmathMode::NAMES, text)? as u32))
        .unwrap_or(Sourced::by_default(FpmathMode::Strict as u32))
});

/// Sets the math mode of operations that are created from now on and have none of their own.
pub fn set_default_fpmath_mode(mode: FpmathMode) {
    DEFAULT.set(mode as u32);
}

/// The math mode of operations that have none of their own.
#[inline]
pub fn get_default_fpmath_mode() -> FpmathMode {
    FpmathMode::NAMES[DEFAULT.get() as usize].1
}

pub(super) fn describe() -> Sourced<String> {
    DEFAULT.sourced().show(|&mode| FpmathMode::NAMES[mode as usize].0.to_owned())
}
