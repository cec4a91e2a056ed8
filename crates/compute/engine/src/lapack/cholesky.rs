//! Cholesky's factorization, by recursive halving.

use num_traits::{Float, Zero};

use super::{BadPivot, leaf};
use crate::level3::{Symmetry, triangle_update, triangular_solve};
use crate::view::half;
use crate::{Run, Scalar, Triangle, Triangular, View};

/// Overwrites one triangle of a Hermitian matrix with L, where `A = L L^H`, or with `U = L^H`.
pub unsafe fn cholesky<T: Scalar>(
    run: &Run,
    a: View<T>,
    triangle: Triangle,
) -> Result<(), BadPivot> {
    // The transpose is the conjugate of A, and its L is the transpose of U.
    let a = if triangle == Triangle::Lower { a } else { a.transposed() };
    // SAFETY: passed on.
    unsafe { lower(run, a) }
}

unsafe fn lower<T: Scalar>(run: &Run, a: View<T>) -> Result<(), BadPivot> {
    // SAFETY: passed on.
    unsafe {
        if a.rows <= leaf::cholesky::most_rows::<T>(run.target) {
            return (T::leaves().cholesky)(run, a).unwrap_or_else(|| by_elements(a));
        }
        let at = half(a.rows);
        let [[first, _], [below, second]] = a.quarters(at);
        lower(run, first)?;
        let l = Triangular { view: first, triangle: Triangle::Lower, unit: false };
        triangular_solve(run, T::one(), l.conj_if(true), below.transposed());
        let second_half = (second, Triangle::Lower, Symmetry::Hermitian);
        triangle_update(run, -T::one(), below, below.adjoint(), T::one(), second_half);
        lower(run, second).map_err(|pivot| pivot.after(at))
    }
}

/// What a reduced diagonal element becomes, and the reciprocal of that if the factorization can go on.
#[inline(always)]
pub(super) fn pivot<T: Scalar>(reduced: T) -> (T, Option<T::Real>) {
    let square = reduced.re();
    if square.is_nan() || square <= T::Real::zero() {
        return (T::from_real(square), None);
    }
    // The root of any positive number has a reciprocal in range.
    (T::from_real(square.sqrt()), Some(square.sqrt().recip()))
}

/// For when there is no memory.
unsafe fn by_elements<T: Scalar>(a: View<T>) -> Result<(), BadPivot> {
    for col in 0..a.cols {
        // SAFETY: every element is in the lower triangle.
        unsafe {
            let reduced = |row| {
                let term = |step| a.get(row, step) * a.get(col, step).conj_if(true);
                (0..col).fold(a.get(row, col), |sum, step| sum - term(step))
            };
            let (diagonal, reciprocal) = pivot(reduced(col));
            a.set(col, col, diagonal);
            let reciprocal = reciprocal.ok_or(BadPivot(col))?;
            (col + 1..a.rows).for_each(|row| a.set(row, col, reduced(row).times_real(reciprocal)));
        }
    }
    Ok(())
}

/// Solves `A X = B` in place, given A's factor.
pub unsafe fn cholesky_solve<T: Scalar>(run: &Run, view: View<T>, triangle: Triangle, b: View<T>) {
    let factor = Triangular { view, triangle, unit: false };
    let l = if triangle == Triangle::Lower { factor } else { factor.adjoint() };
    // SAFETY: passed on.
    unsafe {
        triangular_solve(run, T::one(), l, b);
        triangular_solve(run, T::one(), l.adjoint(), b);
    }
}
