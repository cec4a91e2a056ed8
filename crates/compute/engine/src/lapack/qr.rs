//! Householder QR, and the use of its Q.

use super::householder::{self, apply_block};
use super::{BadPivot, leaf};
use crate::gemm::blocks;
use crate::level1::axpby;
use crate::level3::{scale, triangular_solve};
use crate::{Run, Scalar, Triangle, Triangular, Vector, View};

/// Reflectors in a block, for a matrix with this many columns to update. Wider blocks make faster
/// products, but their triangular factors are extra work.
fn block_width(cols: usize) -> usize {
    match cols {
        ..=8 => 1,
        9..=64 => 8,
        65..=256 => 16,
        257..=1024 => 32,
        _ => 64,
    }
}

/// Overwrites `a` with R and, below the diagonal, the reflectors whose factors go to `tau`.
pub unsafe fn qr<T: Scalar>(run: &Run, a: View<T>, tau: Vector<T>) {
    let leaf_cols = leaf::most_cols::<T>(run.target, a.rows);
    // SAFETY: passed on.
    if a.is_empty() || (a.cols <= leaf_cols && unsafe { (T::leaves().qr)(run, a, tau) }) {
        return;
    }
    let width = match block_width(a.cols) {
        _ if a.cols <= leaf_cols => 1,
        _ if a.cols <= 64 => leaf_cols,
        width => width,
    };
    for steps in blocks(a.rows.min(a.cols), width) {
        let active = a.part(steps.start..a.rows, steps.start..a.cols);
        let ([panel, rest], tau) = (active.split_cols(steps.len()), tau.part(steps));
        // SAFETY: the rule of `View`.
        unsafe {
            match width {
                1 => tau.start.write(householder::make(run, panel.col(0))),
                _ => qr(run, panel, tau),
            }
            apply_block(run, panel, tau, true, rest);
        }
    }
}

/// `C = Q C`, or with `adjoint` `C = Q^H C`, for the Q of the first `tau.len` reflectors in `v`.
/// Conjugating both `v` and `tau` conjugates Q.
pub unsafe fn apply_q<T: Scalar>(run: &Run, v: View<T>, tau: Vector<T>, adjoint: bool, c: View<T>) {
    let width = block_width(c.cols).max(8);
    let count = tau.len.div_ceil(width);
    for block in (0..count).map(|block| if adjoint { block } else { count - 1 - block }) {
        let steps = block * width..tau.len.min((block + 1) * width);
        let (v, c) = (v.part(steps.start..v.rows, steps.clone()), c.row_range(steps.start..c.rows));
        // SAFETY: passed on.
        unsafe { apply_block(run, v, tau.part(steps), adjoint, c) };
    }
}

/// Overwrites `a`, whose first `tau.len` columns hold reflectors, with the first columns of their Q.
pub unsafe fn form_q<T: Scalar>(run: &Run, a: View<T>, tau: Vector<T>) {
    // SAFETY: the rule of `View`.
    unsafe {
        scale(run, T::zero(), a.col_range(tau.len..a.cols));
        (tau.len..a.cols).for_each(|col| a.set(col, col, T::one()));
        // Going backwards, each block touches only its own rows and later columns.
        let width = block_width(a.cols);
        for first in (0..tau.len).step_by(width).rev() {
            let steps = first..tau.len.min(first + width);
            scale(run, T::zero(), a.part(0..first, steps.clone()));
            let active = a.part(first..a.rows, first..a.cols);
            let ([panel, rest], tau) = (active.split_cols(steps.len()), tau.part(steps));
            apply_block(run, panel, tau, false, rest);
            if width > 1 {
                form_q(run, panel, tau);
            } else {
                let v = panel.col(0).part(1..panel.rows);
                axpby(run, T::zero(), v, -tau.get(0), v);
                panel.set(0, 0, T::one() - tau.get(0));
            }
        }
    }
}

/// Given the factors of an A with no more columns than rows, and a `b` with as many rows as A:
/// leaves in the top of `b` the X that minimises `|A X - B|`; or with `adjoint`, takes B from the
/// top and leaves the shortest X with `A^H X = B`. If R is singular, `b` is untouched.
pub unsafe fn qr_solve<T: Scalar>(
    run: &Run,
    factors: View<T>,
    tau: Vector<T>,
    adjoint: bool,
    b: View<T>,
) -> Result<(), BadPivot> {
    let (view, [top, bottom]) = (factors.row_range(0..factors.cols), b.split_rows(factors.cols));
    let r = Triangular { view, triangle: Triangle::Upper, unit: false };
    // SAFETY: the rule of `View`.
    unsafe {
        if let Some(step) = (0..view.cols).find(|&step| view.get(step, step).is_zero()) {
            return Err(BadPivot(step));
        }
        if adjoint {
            triangular_solve(run, T::one(), r.adjoint(), top);
            scale(run, T::zero(), bottom);
            apply_q(run, factors, tau, false, b);
        } else {
            apply_q(run, factors, tau, true, b);
            triangular_solve(run, T::one(), r, top);
        }
    }
    Ok(())
}
