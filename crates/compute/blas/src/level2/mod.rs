//! Matrix-vector operations, mostly column by column on level 1's kernels, for any [`Stored`] matrix.

mod rank;
mod stored;
mod symmetric;

pub use rank::rank_update;
pub use stored::{Stored, StoredMut, StoredRef};

use vitrum_base::tuning::level1::FUSED_COLS;
use vitrum_base::{Run, Scalar, VecMut, VecRef};

use crate::level1::{axpy, dot, scale_or_clear};

/// `y = alpha A x + beta y`
#[doc(alias = "gemv", alias = "gbmv")]
pub fn general<T: Scalar>(
    run: &Run,
    alpha: T,
    a: StoredRef<T>,
    x: VecRef<T>,
    beta: T,
    mut y: VecMut<T>,
) {
    a.assert_size([y.len(), x.len()]);
    scale_or_clear(run, beta, y.rb_mut());
    for col in (0..a.view.cols).filter(|_| !alpha.is_zero()) {
        let (rows, column) = a.column(col);
        if a.transposed {
            y[col] += alpha * dot(run, column, x.part(rows));
        } else {
            axpy(run, alpha * x.at(col), column, y.rb_mut().part(rows));
        }
    }
}

/// `y = alpha A x + beta y`, where `a` is one triangle of a Hermitian (or real symmetric) matrix.
#[doc(alias = "symv", alias = "hemv", alias = "sbmv", alias = "spmv")]
pub fn hermitian<T: Scalar>(
    run: &Run,
    alpha: T,
    a: StoredRef<T>,
    x: VecRef<T>,
    beta: T,
    mut y: VecMut<T>,
) {
    a.assert_size([y.len(), x.len()]);
    a.assert_size([x.len(); 2]);
    let a = a.conj_if(a.transposed);
    scale_or_clear(run, beta, y.rb_mut());
    if alpha.is_zero() {
        return;
    }
    let is_contiguous = x.raw().stride == 1 && y.raw().stride == 1 && a.is_contiguous_triangle();
    let groups = if !T::IS_COMPLEX && is_contiguous { a.view.cols / FUSED_COLS } else { 0 };
    if const { !T::IS_COMPLEX } && groups > 0 {
        // SAFETY: the operands are contiguous, and their sizes match.
        unsafe { run.vectorized(symmetric::Groups { alpha, a, x: x.raw(), y: y.raw(), groups }) };
    }
    for col in groups * FUSED_COLS..a.view.cols {
        let (diagonal, rows, rest) = a.split_column(col);
        let factor = alpha * x.at(col);
        let mirrored = dot(run, rest.conj_if(true), x.part(rows.clone()));
        axpy(run, factor, rest, y.rb_mut().part(rows));
        y[col] += factor.times_real(diagonal.at(0).re()) + alpha * mirrored;
    }
}

/// The columns of a square matrix, forwards or backwards.
fn columns(count: usize, forwards: bool) -> impl Iterator<Item = usize> {
    (0..count).map(move |step| if forwards { step } else { count - 1 - step })
}

/// `x = A x`, for a triangular A. As in the reference BLAS, a zero in `x` skips its column.
#[doc(alias = "trmv", alias = "tbmv", alias = "tpmv")]
pub fn triangular_multiply<T: Scalar>(run: &Run, a: StoredRef<T>, unit: bool, mut x: VecMut<T>) {
    a.assert_size([x.len(); 2]);
    for col in columns(x.len(), a.is_upper() != a.transposed) {
        let ((diagonal, rows, rest), old) = (a.split_column(col), x[col]);
        let scaled = || if unit { old } else { old * diagonal.at(0) };
        if a.transposed {
            x[col] = scaled() + dot(run, rest, x.rb().part(rows));
        } else if !old.is_zero() {
            axpy(run, old, rest, x.rb_mut().part(rows));
            x[col] = scaled();
        }
    }
}

/// Solves `A x = x` in place, for a triangular A. A zero in `x` skips its column here too.
#[doc(alias = "trsv", alias = "tbsv", alias = "tpsv")]
pub fn triangular_solve<T: Scalar>(run: &Run, a: StoredRef<T>, unit: bool, mut x: VecMut<T>) {
    a.assert_size([x.len(); 2]);
    for col in columns(x.len(), a.is_upper() == a.transposed) {
        let ((diagonal, rows, rest), old) = (a.split_column(col), x[col]);
        let divided = |value: T| if unit { value } else { value.over(diagonal.at(0)) };
        if a.transposed {
            x[col] = divided(old - dot(run, rest, x.rb().part(rows)));
        } else if !old.is_zero() {
            x[col] = divided(old);
            axpy(run, -x[col], rest, x.rb_mut().part(rows));
        }
    }
}
