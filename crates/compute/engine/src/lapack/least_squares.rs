//! Least-squares and least-norm solutions for a matrix of full rank.

use num_traits::{Float, One, Zero};

use super::{BadPivot, qr, qr_solve, weights};
use crate::level1::{largest, scale_real};
use crate::level3::scale;
use crate::{Run, Scalar, Vector, View};

/// LAPACK's `gels`: solves `A X = B`, or with `adjoint` `A^H X = B`, in the least-squares sense if
/// there are more equations than unknowns, and with the least norm if there are fewer.
///
/// `b` has as many rows as the longer side of A, and B and then X are at its top. `a` is left with
/// its QR or LQ factors (near the ends of the range, those of a rescaled A), and `tau` needs room for the shorter side.
pub unsafe fn least_squares<T: Scalar>(
    run: &Run,
    a: View<T>,
    tau: Vector<T>,
    adjoint: bool,
    b: View<T>,
) -> Result<(), BadPivot> {
    let (equations, unknowns) = if adjoint { (a.cols, a.rows) } else { (a.rows, a.cols) };
    // SAFETY: the rule of `View`.
    unsafe {
        if !b.is_empty() {
            weights::even_out(
                run,
                if adjoint { a.transposed() } else { a },
                b.row_range(0..equations),
            );
        }
        let a_scale = if b.is_empty() { None } else { bring_into_range(run, a) };
        let Some(a_scale) = a_scale else {
            scale(run, T::zero(), b);
            return Ok(());
        };
        let b_scale = bring_into_range(run, b.row_range(0..equations)).unwrap_or(T::Real::one());

        // LQ is the QR of the transpose, whose conjugated factors are those of the adjoint.
        let wide = a.rows < a.cols;
        let tall = if wide { a.transposed() } else { a };
        qr(run, tall, tau);
        qr_solve(run, tall.conj_if(wide), tau.conj_if(wide), adjoint != wide, b)?;

        // The rows below X hold the residual, which has B's scale alone.
        let [x, residual] = b.split_rows(unknowns);
        rescale(run, a_scale / b_scale, x);
        rescale(run, b_scale.recip(), residual);
    }
    Ok(())
}

/// Scales a matrix that is close to overflow or underflow by a power of two, and returns that
/// factor. `None` if every element is zero.
unsafe fn bring_into_range<T: Scalar>(run: &Run, a: View<T>) -> Option<T::Real> {
    let lines = if a.prefers_rows() { a.transposed() } else { a };
    let mut most = T::Real::zero();
    for line in (0..lines.cols).filter(|_| lines.rows > 0).map(|col| lines.col(col)) {
        // SAFETY: the rule of `View`.
        let size = unsafe { line.get(largest(run, line)) }.abs1();
        // `largest` passes over NaN, which must not be taken for zero.
        // SAFETY: as above.
        let blank = size.is_zero() && (0..line.len).all(|at| unsafe { line.get(at) }.is_zero());
        if !blank {
            most = most.max(size).max(T::Real::min_positive_value());
        }
    }
    let margin = T::Real::epsilon() * T::Real::epsilon();
    let least = T::Real::min_positive_value() / T::Real::epsilon();
    let factor = match most {
        most if most.is_zero() => return None,
        most if most < least => margin.recip(),
        most if most > least.recip() => margin,
        _ => T::Real::one(),
    };
    // SAFETY: passed on.
    unsafe { rescale(run, factor, a) };
    Some(factor)
}

unsafe fn rescale<T: Scalar>(run: &Run, factor: T::Real, a: View<T>) {
    for col in (0..a.cols).filter(|_| !factor.is_one()) {
        // SAFETY: passed on.
        unsafe { scale_real(run, factor, a.col(col)) };
    }
}
