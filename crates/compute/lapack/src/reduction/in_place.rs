//! The reductions for when there is no memory but the caller's. They leave the same reflectors.

use vitrum_base::{MatMut, Run, Triangle, VecRef, Workspace, real};
use vitrum_blas::level1::{axpy, dot};
use vitrum_blas::{Blas, Symmetry, symmetric_multiply, triangle_update};

use crate::{householder, qr};

/// As [`super::tridiagonal::reduce`].
pub(crate) fn tridiagonal<T: Blas>(
    run: &Run,
    mut a: MatMut<T>,
    [d, e]: [&mut [T::Real]; 2],
    tau: &mut [T],
) {
    let n = a.rows();
    for k in 0..n - 1 {
        let [_, [mut v, mut rest]] = a.rb_mut().part(k.., k..).quarters(1);
        let factor = householder::make(run, v.rb_mut().col(0));
        e[k] = std::mem::replace(&mut v[(0, 0)], T::one()).re();
        // The factors that are still to come lend their places to `w`.
        let (v, mut w) = (v.rb(), MatMut::dense(&mut tau[k..], n - 1 - k, 1));
        let hermitian = (rest.rb(), Triangle::Lower, Symmetry::Hermitian);
        symmetric_multiply(run, factor, hermitian, v, T::zero(), w.rb_mut());
        let overlap = factor * dot(run, w.rb().col(0).conj_if(true), v.col(0));
        axpy(run, overlap.times_real(real(-0.5)), v.col(0), w.rb_mut().col(0));
        for (x, y) in [(v, w.rb()), (w.rb(), v)] {
            let hermitian = (rest.rb_mut(), Triangle::Lower, Symmetry::Hermitian);
            triangle_update(run, -T::one(), x, y.adjoint(), T::one(), hermitian);
        }
        tau[k] = factor;
    }
    (0..n).for_each(|at| d[at] = a[(at, at)].re());
}

/// As [`super::bidiagonal::reduce`].
pub(crate) fn bidiagonal<T: Blas>(
    run: &Run,
    mut a: MatMut<T>,
    [d, e]: [&mut [T::Real]; 2],
    tau: &mut [T],
) {
    let clear_column = |a: MatMut<T>| {
        let [mut v, rest] = a.split_cols(1);
        let factor = householder::make(run, v.rb_mut().col(0));
        householder::apply(run, v.rb().col(0), factor.conj_if(true), rest);
        (v[(0, 0)].re(), factor)
    };
    let n = a.cols();
    for k in 0..n {
        (d[k], tau[k]) = clear_column(a.rb_mut().part(k.., k..));
        if k + 1 < n {
            (e[k], tau[n + k]) = clear_column(a.rb_mut().part(k.., k + 1..).transposed());
        }
    }
}

/// Overwrites the square `a` with the product of the reflectors below its subdiagonal.
#[doc(alias = "orgtr", alias = "ungtr")]
pub(crate) fn form_q<T: Blas>(run: &Run, mut a: MatMut<T>, tau: &[T]) {
    let n = a.rows();
    // One column to the right, they are those of a QR of all but the first row and column.
    for col in (1..n).rev() {
        (col + 1..n).for_each(|row| a[(row, col)] = a[(row, col - 1)]);
    }
    (1..n).for_each(|at| (a[(0, at)], a[(at, 0)]) = (T::zero(), T::zero()));
    a[(0, 0)] = T::one();
    qr::form_q(run, a.part(1.., 1..), VecRef::new(&tau[..n - 1]), Workspace::default());
}
