//! The smallest square matrices, with every element in a register of its own. LU here takes complex ones too.
#![allow(clippy::needless_range_loop, reason = "fixed index loops unroll into registers")]

use std::array::from_fn;

use num_traits::{Float, Zero};
use vitrum_base::{MatMut, MatRef, Real, Scalar};
use vitrum_blas::{Pivots, PivotsMut};

use super::MAX_ROWS;

/// False, with `a` unchanged, if it is too large or a pivot has no good reciprocal.
#[inline]
pub(super) fn try_factor<T: Scalar>(a: MatMut<T>, pivots: PivotsMut) -> bool {
    match (a.rows(), a.cols()) {
        (2, 2) => factor::<T, 2>(a, pivots),
        (3, 3) => factor::<T, 3>(a, pivots),
        (4, 4) => factor::<T, 4>(a, pivots),
        _ => false,
    }
}

#[inline(always)]
fn read<T: Scalar, const N: usize>(a: MatRef<T>) -> [[T; N]; N] {
    let (a, mut rows) = (a.part(..N, ..N), [[T::zero(); N]; N]);
    for col in 0..N {
        for row in 0..N {
            rows[row][col] = a.at(row, col);
        }
    }
    rows
}

#[inline(never)]
fn factor<T: Scalar, const N: usize>(mut a: MatMut<T>, mut pivots: PivotsMut) -> bool {
    let mut rows = read::<T, N>(a.rb());
    // Comparing NaN would raise a flag, so that is left to the general code.
    let mut has_nan = false;
    for element in rows.as_flattened() {
        has_nan |= element.re().is_nan() | element.im().is_nan();
    }
    if has_nan {
        return false;
    }
    // A loop this large would not be unrolled.
    let is_factored = step::<T, N, 0>(&mut rows, &mut pivots)
        && step::<T, N, 1>(&mut rows, &mut pivots)
        && step::<T, N, 2>(&mut rows, &mut pivots)
        && step::<T, N, 3>(&mut rows, &mut pivots);
    if !is_factored {
        return false;
    }
    (0..N).for_each(|col| (0..N).for_each(|row| a[(row, col)] = rows[row][col]));
    true
}

#[inline(always)]
fn step<T: Scalar, const N: usize, const STEP: usize>(
    rows: &mut [[T; N]; N],
    pivots: &mut PivotsMut,
) -> bool {
    let Some(row) = rows.get(STEP) else { return true };
    let (mut best, mut most) = (STEP, row[STEP].abs1());
    for row in STEP + 1..N {
        if rows[row][STEP].abs1() > most {
            (best, most) = (row, rows[row][STEP].abs1());
        }
    }
    // Indexing by `best` would put the matrix in memory.
    for row in STEP + 1..N {
        if row == best {
            (rows[STEP], rows[row]) = (rows[row], rows[STEP]);
        }
    }
    pivots.set(STEP, best);
    if STEP + 1 == N {
        return !most.is_zero();
    }
    let Some(reciprocal) = rows[STEP][STEP].safe_reciprocal() else { return false };
    for row in STEP + 1..N {
        rows[row][STEP] *= reciprocal;
        for col in STEP + 1..N {
            let term = rows[row][STEP] * rows[STEP][col];
            rows[row][col] -= term;
        }
    }
    true
}

/// False, with `b` unchanged, if either is too large.
#[inline]
pub(super) fn try_solve<T: Scalar>(factors: MatRef<T>, pivots: Pivots, b: MatMut<T>) -> bool {
    match (factors.rows(), b.cols()) {
        (2, ..=MAX_ROWS) => solve::<T, 2>(factors, pivots, b),
        (3, ..=MAX_ROWS) => solve::<T, 3>(factors, pivots, b),
        (4, ..=MAX_ROWS) => solve::<T, 4>(factors, pivots, b),
        _ => return false,
    }
    true
}

#[inline(never)]
fn solve<T: Scalar, const N: usize>(factors: MatRef<T>, pivots: Pivots, b: MatMut<T>) {
    let rows = read::<T, N>(factors);
    let mut order: [usize; N] = from_fn(|row| row);
    (0..N).for_each(|step| order.swap(step, pivots.stored(step) as usize - 1));
    for mut b in b.columns() {
        let mut x = [T::zero(); N];
        (0..N).for_each(|row| x[row] = b[order[row]]);
        for row in 1..N {
            x[row] = (0..row).fold(x[row], |sum, col| sum - rows[row][col] * x[col]);
        }
        for row in (0..N).rev() {
            let sum = (row + 1..N).rev().fold(x[row], |sum, col| sum - rows[row][col] * x[col]);
            x[row] = if T::IS_COMPLEX {
                sum.over(rows[row][row])
            } else {
                sum.over_soon(rows[row][row])
            };
        }
        b.rb_mut().copy_from(&x);
    }
}

/// The root of a reduced diagonal element and its reciprocal, if the element is finite and well above zero.
#[inline(always)]
pub(super) fn root<R: Real>(square: R) -> Option<[R; 2]> {
    // The compiler may take the root before the test. With this added, any size has a root with a reciprocal,
    // and no square that passes is changed.
    let least = R::min_positive_value();
    let root = (square.abs() + least).sqrt();
    let is_usable = square.is_finite() && square > least / (R::epsilon() * R::epsilon());
    is_usable.then(|| [root, root.recip()])
}

/// Factors the lower triangle. False, with `a` unchanged, unless it is positive definite.
#[inline(never)]
pub(super) fn try_cholesky<R: Real, const N: usize>(a: MatMut<R>) -> bool {
    let (mut a, mut l) = (a.part(..N, ..N), [[R::zero(); N]; N]);
    for col in 0..N {
        for row in 0..N {
            if row >= col {
                l[col][row] = (0..col).fold(a[(row, col)], |sum, at| sum - l[at][row] * l[at][col]);
            }
        }
        let Some([root, reciprocal]) = root(l[col][col]) else { return false };
        l[col] = from_fn(|row| if row > col { l[col][row] * reciprocal } else { root });
    }
    for col in 0..N {
        (0..N).filter(|&row| row >= col).for_each(|row| a[(row, col)] = l[col][row]);
    }
    true
}
