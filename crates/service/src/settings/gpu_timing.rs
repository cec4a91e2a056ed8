//! How calls on a GPU are timed.

use super::cell::Changeable;
use super::{Sourced, env, verbose};

/// How a logged call on a GPU is timed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GpuTiming {
    /// By device events that are read later, which adds no wait.
    Events,
    /// By waiting for each call to finish.
    Sync,
    /// Not at all.
    None,
}

/// In the order of their values.
const NAMES: [(&str, GpuTiming); 3] =
    [("events", GpuTiming::Events), ("sync", GpuTiming::Sync), ("none", GpuTiming::None)];

impl GpuTiming {
    /// The name used in logs and settings.
    pub fn name(self) -> &'static str {
        NAMES[self as usize].0
    }

    /// What oneMKL's verbose mode 1 or 2 asks for.
    pub(super) fn of_mkl_mode(mode: u32) -> Self {
        if mode == 2 { Self::Sync } else { Self::None }
    }
}

static TIMING: Changeable = Changeable::new(|| {
    let from_mkl = || Some(verbose::mkl_variable()?.map(GpuTiming::of_mkl_mode));
    env::prefixed("GPU_TIMING", |text| env::one_of(&NAMES, text))
        .or_else(from_mkl)
        .unwrap_or(Sourced::by_default(GpuTiming::Events))
        .map(|timing| timing as u32)
});

/// Sets how logged calls on a GPU are timed.
pub fn set_gpu_timing(timing: GpuTiming) {
    TIMING.set(timing as u32);
}

/// How logged calls on a GPU are timed.
pub fn get_gpu_timing() -> GpuTiming {
    NAMES[TIMING.get() as usize].1
}

pub(super) fn describe() -> Sourced<String> {
    TIMING.sourced().show(|&timing| NAMES[timing as usize].0.to_owned())
}
