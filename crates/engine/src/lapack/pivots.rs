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
        /// Columns that share each pivot, and overlap their cache misses.
        const WIDTH: usize = 4;
        let ordered = |step| if undo { steps.start + steps.end - 1 - step } else { step };
        // SAFETY: the rule of `View`. Threads have different columns.
        run.divide(a.cols, 8, steps.len() * a.cols, |run, cols| unsafe {
            let a = a.col_range(cols);
            let pairs = steps.clone().map(ordered).map(|step| (step, self.get(step)));
            let pairs = pairs.filter(|(step, row)| step != row);
            // With a step for every cache line or two, the next columns are better fetched whole.
            // A matrix that is in cache already is spared the trouble.
            let span = a.row_range(steps.start..a.rows);
            let bytes = span.rows * size_of::<T>();
            let fetches =
                2 * CACHE_LINE * steps.len() >= bytes && bytes * a.rows > run.target.l2_bytes / 2;
            if a.matrix.has_contiguous_rows() && a.cols > WIDTH {
                return pairs.for_each(|(x, y)| level1::swap(run, a.row(x), a.row(y)));
            }
            let [grouped, rest] = a.split_cols(a.cols - a.cols % WIDTH);
            for cols in blocks(grouped.cols, WIDTH) {
                let next = span.col_range(
                    cols.end..if fetches { a.cols.min(cols.end + WIDTH) } else { cols.end },
                );
                exchange_in::<T, WIDTH>(
                    a.col_range(cols),
                    pairs.clone(),
                    Ahead::new(next, steps.len()),
                );
            }
            for cols in blocks(rest.cols, 1) {
                exchange_in::<T, 1>(rest.col_range(cols), pairs.clone(), Ahead::default());
            }
        });
    }
}

#[inline(always)]
unsafe fn exchange_in<T: Scalar, const COLS: usize>(
    a: View<T>,
    pairs: impl Iterator<Item = (usize, usize)>,
    mut next: Ahead,
) {
    let columns: [_; COLS] = std::array::from_fn(|col| a.col(col));
    for (x, y) in pairs {
        next.turn();
        // SAFETY: the caller vouches for both rows.
        unsafe {
            // All loads come first, since one that follows a store waits if they alias in a page.
            let old = columns.map(|column| (column.at(x).read(), column.at(y).read()));
            for (column, (at_x, at_y)) in columns.into_iter().zip(old) {
                column.at(x).write(at_y);
                column.at(y).write(at_x);
            }
        }
    }
}
