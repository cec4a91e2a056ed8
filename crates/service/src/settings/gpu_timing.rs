//! How calls on a GPU are timed.

use super::cell::Changeable;
use super::{Sourced, env, verbose};
use crate::named::named;

named! {
    /// How a logged call on a GPU is timed.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[non_exhaustive]
    pub enum GpuTiming {
        /// By device events that are read later, which adds no wait.
        Events => "events",
        /// By waiting for each call to finish.
        Sync => "sync",
        /// Not at all.
        None => "none",
    }
}

impl GpuTiming {
    /// What oneMKL's verbose mode 1 or 2 asks for.
    pub(super) fn of_mkl_mode(mode: u32) -> Self {
        if mode == 2 { Self::Sync } else { Self::None }
    }
}

/// Windows's `ExitProcess` runs no exit handlers, so records that wait for their events would be lost.
const DEFAULT: GpuTiming = if cfg!(windows) { GpuTiming::Sync } else { GpuTiming::Events };

static TIMING: Changeable = Changeable::new(|| {
    let from_mkl = || Some(verbose::mkl_variable()?.map(GpuTiming::of_mkl_mode));
    env::prefixed("GPU_TIMING", |text| env::one_of(GpuTiming::NAMES, text))
        .or_else(from_mkl)
        .unwrap_or(Sourced::by_default(DEFAULT))
        .map(|timing| timing as u32)
});

/// Sets how logged calls on a GPU are timed.
pub fn set_gpu_timing(timing: GpuTiming) {
    TIMING.set(timing as u32);
}

/// How logged calls on a GPU are timed.
pub fn get_gpu_timing() -> GpuTiming {
    GpuTiming::NAMES[TIMING.get() as usize].1
}

pub(super) fn describe() -> Sourced<String> {
    TIMING.sourced().show(|&timing| GpuTiming::NAMES[timing as usize].0.to_owned())
}
