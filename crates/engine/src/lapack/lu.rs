//! LU with partial pivoting, by recursive halving of the columns.

use std::ops::Range;

use super::BadPivot;
use crate::level2::{Stored, rank_update};
use crate::level3::{gemm, inner_gemm, triangular_solve};
use crate::view::half;
use crate::{Run, Scalar, Triangle, Triangular, View, level1};

/// LAPACK's pivots, in the caller's integer type: step `i` exchanged row `i` with row `p[i] - 1`.
#[derive(Clone, Copy, Debug)]
pub enum Pivots {
    /// 32-bit.
    Narrow(*mut i32),
    /// 64-bit.
    Wide(*mut i64),
}

// SAFETY: this is only an address, and threads only read through it.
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

    unsafe fn set(self, step: usize, row: usize) {
        // SAFETY: the caller vouches for the step.
        unsafe {
            match self {
                Self::Narrow(start) => start.add(step).write(row as i32 + 1),
                Self::Wide(start) => start.add(step).write(row as i64 + 1),
            }
        }
    }

    /// Makes the exchanges of some steps in the rows of `a`, or undoes them.
    unsafe fn exchange<T: Scalar>(self, run: &Run, a: View<T>, steps: Range<usize>, undo: bool) {
        // A few columns at a time share each pivot, and overlap their cache misses.
        let width = if a.prefers_rows() { 512 } else { 4 };
        // SAFETY: the rule of `View`. Threads have different columns.
        run.divide(a.cols, 8, 3 * steps.len() * a.cols, |_, cols| unsafe {
            for first in cols.clone().step_by(width) {
                for step in steps.clone() {
                    let step = if undo { steps.start + steps.end - 1 - step } else { step };
                    let (x, y) = (a.row(step), a.row(self.get(step)));
                    for col in first..cols.end.min(first + width) {
                        std::ptr::swap(x.at(col), y.at(col));
                    }
                }
            }
        });
    }
}

/// Overwrites `a` with L, less its unit diagonal, and U. It finishes even if a pivot is zero.
pub unsafe fn lu<T: Scalar>(run: &Run, a: View<T>, pivots: Pivots) -> Result<(), BadPivot> {
    let steps = a.rows.min(a.cols);
    let [left, right] = a.split_cols(steps);
    // SAFETY: passed on.
    unsafe {
        let outcome = factor(run, left, 0, pivots);
        if !right.is_empty() {
            pivots.exchange(run, right, 0..steps, false);
            triangular_solve(run, T::one(), unit_lower(left), right);
        }
        outcome
    }
}

fn unit_lower<T>(view: View<T>) -> Triangular<T> {
    Triangular { view, triangle: Triangle::Lower, unit: true }
}

/// Does the steps from `first` on, in `panel`: whole columns, whose first is column `first`.
unsafe fn factor<T: Scalar>(
    run: &Run,
    panel: View<T>,
    first: usize,
    pivots: Pivots,
) -> Result<(), BadPivot> {
    const LEAF: usize = 8;
    // SAFETY: passed on.
    unsafe {
        if panel.cols <= LEAF {
            return by_columns(run, panel, first, pivots);
        }
        let at = half(panel.cols);
        let ([left, right], middle) = (panel.split_cols(at), first + at);
        let earlier = factor(run, left, first, pivots);
        pivots.exchange(run, right, first..middle, false);
        let [[l, u], [below, rest]] = panel.row_range(first..panel.rows).quarters(at);
        triangular_solve(run, T::one(), unit_lower(l), u);
        inner_gemm(run, -T::one(), below, u, T::one(), rest);
        let later = factor(run, right, middle, pivots);
        pivots.exchange(run, left, middle..first + panel.cols, false);
        earlier.and(later)
    }
}

unsafe fn by_columns<T: Scalar>(
    run: &Run,
    panel: View<T>,
    first: usize,
    pivots: Pivots,
) -> Result<(), BadPivot> {
    let mut outcome = Ok(());
    for col in 0..panel.cols {
        let step = first + col;
        let active = panel.part(step..panel.rows, col..panel.cols);
        let [[_, row], [column, rest]] = active.quarters(1);
        // SAFETY: the rule of `View`.
        unsafe {
            let best = step + level1::largest(run, active.col(0));
            pivots.set(step, best);
            let pivot = panel.get(best, col);
            if pivot.is_zero() {
                outcome = outcome.and(Err(BadPivot(step)));
                continue;
            }
            level1::swap(run, panel.row(step), panel.row(best));
            level1::divide(run, column.col(0), pivot);
            if T::IS_COMPLEX {
                let term = (-T::one(), column.col(0), row.row(0));
                rank_update(run, &[term], Stored::dense(rest), false);
            } else {
                gemm(run, -T::one(), column, row, T::one(), rest);
            }
        }
    }
    outcome
}

/// Solves `A X = B` in place, given A's factors. `transposed` takes the transpose of A instead, and
/// conjugated factors its conjugate.
pub unsafe fn lu_solve<T: Scalar>(
    run: &Run,
    factors: View<T>,
    pivots: Pivots,
    transposed: bool,
    b: View<T>,
) {
    let l = unit_lower(factors);
    let u = Triangular { view: factors, triangle: Triangle::Upper, unit: false };
    // SAFETY: passed on.
    unsafe {
        if transposed {
            triangular_solve(run, T::one(), u.transposed(), b);
            triangular_solve(run, T::one(), l.transposed(), b);
            pivots.exchange(run, b, 0..b.rows, true);
        } else {
            pivots.exchange(run, b, 0..b.rows, false);
            triangular_solve(run, T::one(), l, b);
            triangular_solve(run, T::one(), u, b);
        }
    }
}
