//! Internal to vitrum, with no stable API: a descriptor goes in and a kernel comes out.
//!
//! A kernel multiplies a column of equal tiles. Depth, strides and scalars are run-time arguments,
//! so the set of kernels is finite, and a fixed table holds them all. A small product that is often
//! repeated also gets an exact kernel, which does all of it and has those as constants.

mod args;
mod descriptor;
mod shape;

pub use args::{Args, Kernel, Prefetch, Scalars};
pub use descriptor::{ALayout, BLayout, Descriptor, Form, Precision};
pub use shape::{ExactKernel, Shape};
pub use vitrum_base::Unit;

#[cfg(target_arch = "x86_64")]
mod cache;
#[cfg(target_arch = "x86_64")]
mod hot;
#[cfg(target_arch = "x86_64")]
mod memory;
#[cfg(target_arch = "x86_64")]
mod x86;

#[cfg(not(target_arch = "x86_64"))]
pub use absent::{count_call, exact_kernel, is_cached, kernel, machine_code};
#[cfg(target_arch = "x86_64")]
pub use {cache::is_cached, cache::kernel, hot::count_call, hot::exact_kernel, x86::machine_code};

/// There is no generator for this target.
#[cfg(not(target_arch = "x86_64"))]
#[allow(missing_docs)]
mod absent {
    use crate::{Descriptor, ExactKernel, Kernel, Shape};

    #[inline(always)]
    pub fn exact_kernel<T>(_: &Shape) -> Option<ExactKernel<T>> {
        None
    }

    #[inline(always)]
    pub fn count_call(_: &Shape) {}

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
