//! Hints on how to use the instructions that are allowed.

use super::cell::Freezing;
use super::{Sourced, env, require_feature};
use crate::named::named;
use crate::{Error, Result, Status};

named! {
    /// How kernels should use the ISA. The values are oneDNN's.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    #[non_exhaustive]
    #[repr(u32)]
    pub enum IsaHints {
        /// Use whatever is fastest.
        #[default]
        NoHints = 0 => "no_hints",
        /// Keep off 512-bit registers, which lower the clock of some processors.
        PreferYmm = 1 => "prefer_ymm",
    }
}

const BUILT_IN: bool = cfg!(feature = "cpu-isa-hints");

static HINTS: Freezing<IsaHints> = Freezing::new(|| {
    let read =
        BUILT_IN.then(|| env::prefixed("CPU_ISA_HINTS", |text| env::one_of(IsaHints::NAMES, text)));
    read.flatten().unwrap_or(Sourced::by_default(IsaHints::NoHints))
});

/// Sets the hints.
///
/// # Errors
/// `RuntimeError` if they were already set by a call, used or read. `Unimplemented` without the
/// cargo feature `cpu-isa-hints`.
pub fn set_cpu_isa_hints(hints: IsaHints) -> Result<()> {
    require_feature(BUILT_IN, "cpu-isa-hints")?;
    HINTS.set(hints).map_err(|fixed| {
        let message = format!(
            "cannot set the ISA hints to {}: they are fixed at {}, as they can be set only once \
             and only before they or the ISA are first used or read",
            hints.name(),
            fixed.name()
        );
        Error::new(Status::RuntimeError, message)
    })
}

/// The hints. This freezes them.
pub fn get_cpu_isa_hints() -> IsaHints {
    HINTS.get()
}

pub(super) fn describe() -> Sourced<String> {
    HINTS.peek().show(|&hints| hints.name().to_owned())
}
