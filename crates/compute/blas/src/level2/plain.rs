//! Element by element: for tiny matrices, for any strides, and with no memory.

use vitrum_base::{Run, Scalar, VecMut, VecRef};

use super::StoredRef;
use crate::level1::scale_or_clear;

#[inline(always)]
fn dot<T: Scalar>(x: VecRef<T>, y: VecRef<T>) -> T {
    (0..x.len()).fold(T::zero(), |sum, at| sum + x.at(at) * y.at(at))
}

#[inline(always)]
fn axpy<T: Scalar>(alpha: T, x: VecRef<T>, y: VecMut<T>) {
    for at in 0..x.len().min(y.len()) {
        // SAFETY: the element is in the view. A volatile write keeps the compiler from preparing a vector loop.
        unsafe { y.raw().at(at).write_volatile(y.at(at) + alpha * x.at(at)) };
    }
}

pub(super) fn general<T: Scalar>(
    run: &Run,
    alpha: T,
    a: StoredRef<T>,
    x: VecRef<T>,
    beta: T,
    mut y: VecMut<T>,
) {
    scale_or_clear(run, beta, y.rb_mut());
    for col in 0..a.view.cols {
        let (rows, column) = a.column(col);
        if a.transposed {
            y[col] += alpha * dot(column, x.part(rows));
        } else {
            axpy(alpha * x.at(col), column, y.rb_mut().part(rows));
        }
    }
}

/// `a` is taken as it is stored, even if it is transposed.
pub(super) fn hermitian<T: Scalar>(
    run: &Run,
    alpha: T,
    a: StoredRef<T>,
    x: VecRef<T>,
    beta: T,
    mut y: VecMut<T>,
) {
    scale_or_clear(run, beta, y.rb_mut());
    for col in 0..a.view.cols {
        let (diagonal, rows, rest) = a.split_column(col);
        let factor = alpha * x.at(col);
        let mirrored = dot(rest.conj_if(true), x.part(rows.clone()));
        axpy(factor, rest, y.rb_mut().part(rows));
        y[col] += factor.times_real(diagonal.at(0).re()) + alpha * mirrored;
    }
}

/// The columns of a square matrix, forwards or backwards.
fn columns(count: usize, forwards: bool) -> impl Iterator<Item = usize> {
    (0..count).map(move |step| if forwards { step } else { count - 1 - step })
}

pub(super) fn triangular_multiply<T: Scalar>(a: StoredRef<T>, unit: bool, mut x: VecMut<T>) {
    for col in columns(x.len(), a.is_upper() != a.transposed) {
        let ((diagonal, rows, rest), old) = (a.split_column(col), x[col]);
        let scaled = || if unit { old } else { old * diagonal.at(0) };
        if a.transposed {
            x[col] = scaled() + dot(rest, x.rb().part(rows));
        } else if !old.is_zero() {
            axpy(old, rest, x.rb_mut().part(rows));
            x[col] = scaled();
        }
    }
}

pub(super) fn triangular_solve<T: Scalar>(a: StoredRef<T>, unit: bool, mut x: VecMut<T>) {
    for col in columns(x.len(), a.is_upper() == a.transposed) {
        let ((diagonal, rows, rest), old) = (a.split_column(col), x[col]);
        let divided = |value: T| if unit { value } else { value.over_soon(diagonal.at(0)) };
        if a.transposed {
            x[col] = divided(old - dot(rest, x.rb().part(rows)));
        } else if !old.is_zero() {
            x[col] = divided(old);
            axpy(-x[col], rest, x.rb_mut().part(rows));
        }
    }
}
