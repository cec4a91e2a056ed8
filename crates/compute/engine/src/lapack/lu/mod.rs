//! LU with partial pivoting, by recursive halving of the columns.

mod look_ahead;

use super::{BadPivot, Pivots, leaf};
use crate::level2::{Stored, rank_update};
use crate::level3::{gemm, inner_gemm, triangular_solve};
use crate::view::half;
use crate::{Run, Scalar, Triangle, Triangular, View, level1};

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
    // SAFETY: passed on.
    unsafe {
        if panel.cols <= leaf::most_cols::<T>(run.target, panel.rows - first) {
            let active = panel.row_range(first..panel.rows);
            let without_copy = || {
                let step = |col| by_vectors(run, active, col, first, pivots);
                (0..active.cols).map(step).fold(Ok(()), Result::and)
            };
            return (T::leaves().lu)(run, active, first, pivots).unwrap_or_else(without_copy);
        }
        // Halving makes the deeper products that a large matrix needs, and lets threads share the
        // work in the panels of a tall one.
        let rows = panel.rows - first;
        let is_moderate = panel.cols * panel.cols * size_of::<T>() <= 6 * run.target.l2_bytes;
        if panel.cols >= 3 * look_ahead::NARROWEST && rows <= 4 * panel.cols && is_moderate {
            return look_ahead::factor(run, panel, first, pivots);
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

/// The step for one column of `active`, whose first row and column are number `first` of the whole.
/// It needs no memory, and takes any values.
pub(super) unsafe fn by_vectors<T: Scalar>(
    run: &Run,
    active: View<T>,
    col: usize,
    first: usize,
    pivots: Pivots,
) -> Result<(), BadPivot> {
    let trailing = active.part(col..active.rows, col..active.cols);
    let [[_, row], [column, rest]] = trailing.quarters(1);
    // SAFETY: the rule of `View`.
    unsafe {
        let best = col + level1::largest(run, trailing.col(0));
        pivots.set(first + col, first + best);
        let pivot = active.get(best, col);
        if pivot.is_zero() {
            return Err(BadPivot(first + col));
        }
        level1::swap(run, active.row(col), active.row(best));
        level1::divide(run, column.col(0), pivot);
        if T::IS_COMPLEX {
            let term = (-T::one(), column.col(0), row.row(0));
            rank_update(run, &[term], Stored::dense(rest), false);
        } else {
            gemm(run, -T::one(), column, row, T::one(), rest);
        }
    }
    Ok(())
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
