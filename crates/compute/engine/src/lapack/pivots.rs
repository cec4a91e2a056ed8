//! Row exchanges.

use std::ops::Range;

use crate::gemm::blocks;
use crate::pack::{Ahead, CACHE_LINE};
use crate::{Run, Scalar, View, level1};

/// LAPACK's pivots, in the caller's integer type: step `i` exchanged row `i` with row `p[i] - 1`.
#[derive(Clone, Copy, Debug)]
pub enum Pivots {
    /// 32-bit.
    Narrow(*mut i32),
    /// 64-bit.
    Wide(*mut i64),
}

// SAFETY: this is only an address, and no thread writes a pivot that another uses meanwhile.
unsafe impl Sync for Pivots {}

impl Pivots {
    /// The row, from 0, of a step.
    #[inline(always)]
    pub unsafe fn get(self, step: usize) -> usize {
        // SAFETY: the caller vouches for the step.
        let row = unsafe {
            match self {
                Self::Narrow(start) => i64::from(*start.add(step)),
                Self::Wide(start) => *start.add(step),
            }
        };
        (row as usize).wrapping_sub(1)
    }

    #[inline(always)]
    pub(super) unsafe fn set(self, step: usize, row: usize) {
        // SAFETY: the caller vouches for the step.
        unsafe {
            match self {
                Self::Narrow(start) => start.add(step).write(row as i32 + 1),
                Self::Wide(start) => start.add(step).write(row as i64 + 1),
            }
        }
    }

    /// Makes the exchanges of some steps in the rows of `a`, or undoes them.
    pub(super) unsafe fn exchange<T: Scalar>(
        self,
        run: &Run,
        a: View<T>,
        steps: Range<usize>,
        undo: bool,
    ) {
        // SAFETY: the rule of `View`. Threads have different columns, and none writes these pivots.
        run.divide(a.cols, 8, steps.len() * a.cols, |run, cols| unsafe {
            let (a, Range { start, end }) = (a.col_range(cols), steps.clone());
            match self {
                _ if !a.matrix.has_contiguous_columns() => {
                    let ordered = |step| if undo { start + end - 1 - step } else { step };
                    for (x, y) in (start..end).map(ordered).map(|step| (step, self.get(step))) {
                        if x != y {
                            level1::swap(run, a.row(x), a.row(y));
                        }
                    }
                }
                Self::Narrow(all) => Exchanges::new(all, start..end, undo).apply(run, a),
                Self::Wide(all) => Exchanges::new(all, start..end, undo).apply(run, a),
            }
        });
    }
}

/// Columns that share each pivot, and overlap their cache misses.
const WIDTH: usize = 4;
/// Steps between turns of the prefetch.
const BATCH: usize = 8;

/// Some steps, for a matrix with contiguous columns. Its methods have the rule of [`View`].
struct Exchanges<Integer> {
    pivots: *const Integer,
    steps: Range<usize>,
    undo: bool,
}

impl<Integer: Into<i64>> Exchanges<Integer> {
    fn new(pivots: *const Integer, steps: Range<usize>, undo: bool) -> Self {
        Self { pivots, steps, undo }
    }

    unsafe fn apply<T: Scalar>(&self, run: &Run, a: View<T>) {
        // With a step for every cache line or two, the next columns are better fetched whole. A
        // matrix that is in cache already is spared the trouble.
        let (span, steps) = (a.row_range(self.steps.start..a.rows), self.steps.len());
        let bytes = span.rows * size_of::<T>();
        let fetches = 2 * CACHE_LINE * steps >= bytes && bytes * a.rows > run.target.l2_bytes / 2;
        let [grouped, rest] = a.split_cols(a.cols - a.cols % WIDTH);
        // SAFETY: passed on.
        unsafe {
            for cols in blocks(grouped.cols, WIDTH) {
                let next = cols.end..if fetches { a.cols.min(cols.end + WIDTH) } else { cols.end };
                let next = Ahead::new(span.col_range(next), steps.div_ceil(BATCH));
                self.in_columns::<T, WIDTH>(a.col_range(cols), next);
            }
            for cols in blocks(rest.cols, 1) {
                self.in_columns::<T, 1>(rest.col_range(cols), Ahead::default());
            }
        }
    }

    /// Not inlined, so that the columns' addresses stay in registers.
    #[inline(never)]
    unsafe fn in_columns<T: Scalar, const COLS: usize>(&self, a: View<T>, mut next: Ahead) {
        let columns: [_; COLS] = std::array::from_fn(|col| a.matrix.at(0, col));
        let Range { start, end } = self.steps;
        let (mut x, direction) = if self.undo { (end.wrapping_sub(1), -1) } else { (start, 1) };
        for batch in blocks(end - start, BATCH) {
            next.turn();
            for _ in batch {
                // SAFETY: the caller vouches for the step and both rows.
                unsafe {
                    let y = (self.pivots.add(x).read().into() as usize).wrapping_sub(1);
                    // All loads come first, since one that follows a store waits if they alias in a page.
                    let old = columns.map(|column| (column.add(x).read(), column.add(y).read()));
                    for (column, (at_x, at_y)) in columns.into_iter().zip(old) {
                        column.add(x).write(at_y);
                        column.add(y).write(at_x);
                    }
                }
                x = x.wrapping_add_signed(direction);
            }
        }
    }
}
