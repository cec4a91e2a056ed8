//! Internal to vitrum, with no stable API: a descriptor goes in and a kernel comes out.
//!
//! A kernel multiplies a column of equal tiles. Depth, strides and scalars are run-time arguments,
//! so the set of kernels is finite, and a fixed table holds them all.

mod args;
mod descriptor;

pub use args::{Args, Kernel, Prefetch, Scalars};
pub use descriptor::{ALayout, BLayout, Descriptor, Form, Precision, Unit};

#[cfg(all(target_arch = "x86_64", unix))]
mod cache;
#[cfg(all(target_arch = "x86_64", unix))]
mod memory;
#[cfg(all(target_arch = "x86_64", unix))]
mod x86;

#[cfg(not(all(target_arch = "x86_64", unix)))]
pub use absent::{is_cached, kernel, machine_code};
#[cfg(all(target_arch = "x86_64", unix))]
pub use {cache::is_cached, cache::kernel, x86::machine_code};

/// There is no generator for this target.
#[cfg(not(all(target_arch = "x86_64", unix)))]
#[allow(missing_docs)]
mod absent {
    use crate::{Descriptor, Kernel};

    pub fn kernel<T>(_: Descriptor) -> Option<Kernel<T>> {
        None
    }

    pub fn is_cached(_: Descriptor) -> bool {
        false
    }

    pub fn machine_code(_: Descriptor) -> Option<Vec<u8>> {
        None
    }
}
