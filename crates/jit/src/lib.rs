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

#[cfg(all(target_arch = "x86_64", unix))]
pub use cache::kernel;

/// The kernel for `descriptor`: none, as there is no generator for this target.
#[cfg(not(all(target_arch = "x86_64", unix)))]
pub fn kernel<T>(_descriptor: Descriptor) -> Option<Kernel<T>> {
    None
}
