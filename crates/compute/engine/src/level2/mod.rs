//! Matrix-vector operations, mostly column by column on level 1's kernels, for any [`Stored`] matrix.

mod rank;
mod stored;
mod symmetric;

pub use rank::rank_update;
pub use stored::Stored;

use crate::level1::{axpby, axpy, dot};
use crate::{Run, Scalar, Vector};

/// `y = alpha A x + beta y`
pub unsafe fn general<T: Scalar>(
    run: &Run,
    alpha: T,
    a: Stored<T>,
    x: Vector<T>,
    beta: T,
    y: Vector<T>,
) {
    // SAFETY: the rule of `View`.
    unsafe {
        axpby(run, T::zero(), y, beta, y);
        if alpha.is_zero() {
            return;
        }
        for col in 0..a.view.cols {
            let (rows, column) = a.column(col);
            if a.transposed {
                *y.at(col) += alpha * dot(run, column, x.part(rows));
            } else {
                axpy(run, alpha * x.get(col), column, y.part(rows));
            }
        }
    }
}

/// `y = alpha A x + beta y`, where `a` is one triangle of a Hermitian (or real symmetric) matrix.
pub unsafe fn hermitian<T: Scalar>(
    run: &Run,
    alpha: T,
    a: Stored<T>,
    x: Vector<T>,
    beta: T,
    y: Vector<T>,
) {
    let a = a.conj_if(a.transposed);
    // SAFETY: the rule of `View`.
    unsafe {
        axpby(run, T::zero(), y, beta, y);
        if alpha.is_zero() {
            return;
        }
        let fuses = !T::IS_COMPLEX && x.stride == 1 && y.stride == 1 && a.is_contiguous_triangle();
        let groups = if fuses { a.view.cols / symmetric::GROUP } else { 0 };
        if groups > 0 {
            run.vectorized(symmetric::Groups { alpha, a, x, y, groups });
        }
        for col in groups * symmetric::GROUP..a.view.cols {
            let (diagonal, rows, rest) = a.split_column(col);
            let factor = alpha * x.get(col);
            let mirrored = dot(run, rest.conj_if(true), x.part(rows.clone()));
            axpy(run, factor, rest, y.part(rows));
            *y.at(col) += factor.times_real(diagonal.get(0).re()) + alpha * mirrored;
        }
    }
}

/// The columns of a square matrix, forwards or backwards.
fn columns(count: usize, forwards: bool) -> impl Iterator<Item = usize> {
    (0..count).map(move |step| if forwards { step } else { count - 1 - step })
}

/// `x = A x`, for a triangular A. As in the reference BLAS, a zero in `x` skips its column.
pub unsafe fn triangular_multiply<T: Scalar>(run: &Run, a: Stored<T>, unit: bool, x: Vector<T>) {
    for col in columns(x.len, a.is_upper() != a.transposed) {
        let (diagonal, rows, rest) = a.split_column(col);
        // SAFETY: the rule of `View`.
        unsafe {
            let old = x.get(col);
            let scaled = || if unit { old } else { old * diagonal.get(0) };
            if a.transposed {
                *x.at(col) = scaled() + dot(run, rest, x.part(rows));
            } else if !old.is_zero() {
                axpy(run, old, rest, x.part(rows));
                *x.at(col) = scaled();
            }
        }
    }
}

/// Solves `A x = x` in place, for a triangular A. A zero in `x` skips its column here too.
pub unsafe fn triangular_solve<T: Scalar>(run: &Run, a: Stored<T>, unit: bool, x: Vector<T>) {
    for col in columns(x.len, a.is_upper() == a.transposed) {
        let (diagonal, rows, rest) = a.split_column(col);
        // SAFETY: the rule of `View`.
        unsafe {
            let divided = |value: T| if unit { value } else { value.over(diagonal.get(0)) };
            if a.transposed {
                *x.at(col) = divided(x.get(col) - dot(run, rest, x.part(rows)));
            } else if !x.get(col).is_zero() {
                *x.at(col) = divided(x.get(col));
                axpy(run, -x.get(col), rest, x.part(rows));
            }
        }
    }
}
