//! A few rows of a triangular solve or product, held in registers.
#![allow(clippy::needless_range_loop, reason = "fixed index loops unroll into registers")]

use vitrum_base::lanes::{Lanes, Register};
use vitrum_base::simd::Vectors;
use vitrum_base::{Matrix, RawMat, Scalar};

/// Rows in a whole [`Group`]. With four vectors each, their sums hide the latency of a multiply-add.
pub(crate) const GROUP: usize = 4;

/// The start of `ROWS` neighbouring rows of an X, whose rows must be contiguous.
///
/// Each unsafe method needs `VECTORS` vectors in those rows of X and all before, and the same rows
/// of a lower triangle.
pub(crate) struct Group<T: Scalar, S: Vectors, const VECTORS: usize, const ROWS: usize> {
    lanes: Lanes<T, S>,
    x: Matrix<T>,
    first: usize,
    rows: [[Register<T, S>; VECTORS]; ROWS],
}

impl<T: Scalar, S: Vectors, const VECTORS: usize, const ROWS: usize> Group<T, S, VECTORS, ROWS> {
    #[inline(always)]
    pub unsafe fn load(lanes: Lanes<T, S>, x: Matrix<T>, first: usize) -> Self {
        let mut rows = [[Lanes::<T, S>::zero(); VECTORS]; ROWS];
        for row in 0..ROWS {
            // SAFETY: the type's rule.
            rows[row] = unsafe { Lanes::<T, S>::load_run(x.at(first + row, 0)) };
        }
        Self { lanes, x, first, rows }
    }

    #[inline(always)]
    pub unsafe fn store(&self) {
        for row in 0..ROWS {
            // SAFETY: the type's rule.
            unsafe { Lanes::<T, S>::store_run(self.x.at(self.first + row, 0), self.rows[row]) };
        }
    }

    /// Adds the terms of all the rows before the group, or to `SOLVE` subtracts them.
    #[inline(always)]
    pub unsafe fn take_earlier<const SOLVE: bool>(&mut self, lower: RawMat<T>) {
        let mut factors = lower.part(self.first..self.first + ROWS, 0..self.first);
        let mut x = self.x;
        for _ in 0..self.first {
            // SAFETY: the type's rule.
            unsafe {
                let earlier = Lanes::<T, S>::load_run(x.start);
                for row in 0..ROWS {
                    self.take::<SOLVE>(row, earlier, factors.get(row, 0));
                }
            }
            (x, factors) = (x.from(1, 0), factors.part(0..ROWS, 1..factors.cols));
        }
    }

    /// Applies the group's own triangle, which starts at `block`. In place of its diagonal, rows are
    /// multiplied by `diagonal`, if there is one.
    #[inline(always)]
    pub unsafe fn take_own<const SOLVE: bool>(&mut self, block: RawMat<T>, diagonal: Option<&[T]>) {
        // A solve goes down, using new rows. A product goes up, using old ones.
        for step in 0..ROWS {
            let row = if SOLVE { step } else { ROWS - 1 - step };
            let old = self.rows[row];
            if let Some(diagonal) = diagonal {
                for v in 0..VECTORS {
                    self.rows[row][v] = self.lanes.times(old[v], diagonal[row]);
                }
            }
            let used = if SOLVE { self.rows[row] } else { old };
            for later in row + 1..ROWS {
                // SAFETY: the type's rule.
                self.take::<SOLVE>(later, used, unsafe { block.get(later, row) });
            }
        }
    }

    #[inline(always)]
    fn take<const SOLVE: bool>(&mut self, row: usize, x: [Register<T, S>; VECTORS], factor: T) {
        for v in 0..VECTORS {
            self.rows[row][v] = match SOLVE {
                true => self.lanes.multiply_sub(x[v], factor, self.rows[row][v]),
                false => self.lanes.multiply_add(x[v], factor, self.rows[row][v]),
            };
        }
    }
}
