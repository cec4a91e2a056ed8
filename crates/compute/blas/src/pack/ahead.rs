//! Fetches the next operand into the L2 cache, a little at a time, during work on this one.

use vitrum_base::RawMat;
use vitrum_base::tuning::cache::LINE_BYTES;

/// A walk over the cache lines of a matrix. It reads nothing, so any addresses will do.
#[derive(Clone, Copy, Default)]
pub(crate) struct Ahead {
    run: usize,
    offset: usize,
    run_bytes: usize,
    stride: isize,
    lines_left: usize,
    lines_per_turn: usize,
}

impl Ahead {
    /// A walk that takes `turns`. It is empty if the matrix has no contiguous runs.
    #[inline]
    pub fn new<T>(next: RawMat<T>, turns: usize) -> Self {
        let next = if next.matrix.has_contiguous_columns() { next } else { next.transposed() };
        if next.is_empty() || !next.matrix.has_contiguous_columns() {
            return Self::default();
        }
        // A run that is not aligned reaches into one more line.
        let run_bytes = next.rows * size_of::<T>() + LINE_BYTES - size_of::<T>();
        let lines_left = run_bytes.div_ceil(LINE_BYTES) * next.cols;
        let (run, stride) = (next.matrix.start.addr(), next.matrix.col_stride_bytes());
        let lines_per_turn = lines_left.div_ceil(turns.max(1));
        Self { run, offset: 0, run_bytes, stride, lines_left, lines_per_turn }
    }

    #[inline(always)]
    pub fn turn(&mut self) {
        let lines = self.lines_per_turn.min(self.lines_left);
        self.lines_left -= lines;
        for _ in 0..lines {
            prefetch(self.run.wrapping_add(self.offset));
            self.offset += LINE_BYTES;
            if self.offset >= self.run_bytes {
                (self.run, self.offset) = (self.run.wrapping_add_signed(self.stride), 0);
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn prefetch(address: usize) {
    use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
    // SAFETY: it reads nothing, and every x86-64 CPU has it.
    unsafe { _mm_prefetch::<_MM_HINT_T1>(std::ptr::without_provenance(address)) }
}

/// Other CPUs are left to their own prefetchers.
#[cfg(not(target_arch = "x86_64"))]
fn prefetch(_: usize) {}
