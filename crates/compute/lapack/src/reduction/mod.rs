//! Unitary reductions of a dense matrix to a real tridiagonal or bidiagonal one.
//!
//! The diagonal goes to `d` and its neighbour to `e`. The matrix must be finite and of moderate size, as
//! [`crate::range`] leaves it.
#![allow(
    clippy::needless_range_loop,
    reason = "nested `zip`s keep their state in memory in a large kernel"
)]

pub(crate) mod band;
pub(crate) mod bidiagonal;
mod chase;
pub(crate) mod in_place;
mod reflector;
pub(crate) mod tridiagonal;

use std::ops::Range;

use vitrum_base::tuning::spectral::pass_parts;
use vitrum_base::{Run, Scalar};

/// The columns of a packed copy are padded to a multiple of this, at the most.
const MAX_UNIT: usize = 16;

/// The columns that a pass works on at once. Each keeps three numbers and a sum in registers.
const fn group_cols<T: Scalar>(many_registers: bool) -> usize {
    (if many_registers { 4 } else { 2 }) / T::PARTS
}

/// How a pass over the columns is cut. Each part has a sum of its own, so the cuts fix the result's bits.
/// They follow from the size alone, and each thread takes a run of parts.
struct Parts {
    count: usize,
    threads: usize,
}

impl Parts {
    #[inline(always)]
    fn new<T: Scalar>(run: &Run, elements: usize) -> Self {
        let count = pass_parts(elements * T::PARTS);
        let threads = if count > 1 { run.target.threads_for(u64::MAX).min(count) } else { 1 };
        Self { count, threads }
    }

    fn of_thread(&self, thread: usize) -> Range<usize> {
        thread * self.count / self.threads..(thread + 1) * self.count / self.threads
    }
}

/// The index at `step` of a walk through `0..count`. Passes alternate their direction, so that each starts
/// with what the last one left in the cache.
#[inline(always)]
fn walk(step: usize, count: usize, backwards: bool) -> usize {
    if backwards { count - 1 - step } else { step }
}
