//! Cholesky's factorization, by recursive halving.

use vitrum_base::tuning::lapack::cholesky_leaf_rows;
use vitrum_base::{MatMut, MatRef, Run, Triangle, half};
use vitrum_blas::leaf::cholesky::{pivot, try_factor};
use vitrum_blas::{BadPivot, Blas, Symmetry, triangle_update, triangular_solve};

use crate::{Outcome, small};

pub(crate) fn factor<T: Blas>(run: &Run, a: MatMut<T>, triangle: Triangle) -> Outcome {
    // The transpose is the conjugate of A, and its L is the transpose of U.
    let mut a = a.transposed_if(triangle == Triangle::Upper);
    if small::try_cholesky(run, a.rb_mut()) { Ok(()) } else { lower(run, a) }
}

fn lower<T: Blas>(run: &Run, mut a: MatMut<T>) -> Outcome {
    assert!(a.rows() == a.cols(), "the matrix is not square");
    if a.rows() <= cholesky_leaf_rows::<T>(run.target.l2_bytes) {
        return try_factor(run, a.rb_mut()).unwrap_or_else(|| by_elements(a));
    }
    let at = half(a.rows());
    let [[mut first, _], [mut below, mut second]] = a.quarters(at);
    lower(run, first.rb_mut())?;
    let l = first.rb().conj_if(true).triangle(Triangle::Lower);
    triangular_solve(run, T::one(), l, below.rb_mut().transposed());
    let second_half = (second.rb_mut(), Triangle::Lower, Symmetry::Hermitian);
    triangle_update(run, -T::one(), below.rb(), below.rb().adjoint(), T::one(), second_half);
    lower(run, second).map_err(|pivot| pivot.after(at))
}

/// For when there is no memory.
fn by_elements<T: Blas>(mut a: MatMut<T>) -> Outcome {
    for col in 0..a.cols() {
        let reduced = |a: &MatMut<T>, row| {
            let term = |step| a[(row, step)] * a[(col, step)].conj_if(true);
            (0..col).fold(a[(row, col)], |sum, step| sum - term(step))
        };
        let (diagonal, reciprocal) = pivot(reduced(&a, col));
        a[(col, col)] = diagonal;
        let reciprocal = reciprocal.ok_or(BadPivot(col))?;
        for row in col + 1..a.rows() {
            a[(row, col)] = reduced(&a, row).times_real(reciprocal);
        }
    }
    Ok(())
}

pub(crate) fn solve<T: Blas>(run: &Run, factor: MatRef<T>, triangle: Triangle, mut b: MatMut<T>) {
    let factor = factor.triangle(triangle);
    let l = if triangle == Triangle::Lower { factor } else { factor.adjoint() };
    triangular_solve(run, T::one(), l, b.rb_mut());
    triangular_solve(run, T::one(), l.adjoint(), b);
}
