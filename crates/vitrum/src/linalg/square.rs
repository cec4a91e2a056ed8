//! Solves, inverses and determinants of a square matrix, whose factors are not kept.

use vitrum_base::WorkspaceSize;

use super::workspace::with_copy;
use super::{LogDet, determinant, make};
use crate::factor::Method;
use crate::view::copy;
use crate::{AsMat, AsMatMut, ErrorKind, MatMut, MatRef, Result, Scalar};

/// The `x` with `a x = b`, by LU with partial pivoting. `b` is a vector, or a matrix of several.
///
/// # Errors
/// `Singular` if a pivot is exactly zero. To judge a matrix that is nearly singular, use
/// [`Lu::reciprocal_condition`](super::Lu::reciprocal_condition).
#[doc(alias = "gesv")]
pub fn solve<T: Scalar, B: AsMat<Elem = T>>(a: impl AsMat<Elem = T>, b: B) -> Result<B::Owned> {
    let b = b.mat_ref();
    make(b.rows(), b.cols(), |x| solve_by(Method::Lu, a.mat_ref(), b, x))
}

/// As [`solve`], into `x`.
pub fn solve_into<T: Scalar>(
    a: impl AsMat<Elem = T>,
    b: impl AsMat<Elem = T>,
    mut x: impl AsMatMut<Elem = T>,
) -> Result<()> {
    solve_by(Method::Lu, a.mat_ref(), b.mat_ref(), x.mat_mut())
}

/// As [`solve`], by Cholesky's factorization, for a Hermitian (or real symmetric) positive definite matrix.
/// Only its lower triangle counts.
///
/// # Errors
/// `NotPositiveDefinite`.
#[doc(alias = "posv")]
pub fn solve_positive<T: Scalar, B: AsMat<Elem = T>>(
    a: impl AsMat<Elem = T>,
    b: B,
) -> Result<B::Owned> {
    let b = b.mat_ref();
    make(b.rows(), b.cols(), |x| solve_by(Method::Cholesky, a.mat_ref(), b, x))
}

/// As [`solve_positive`], into `x`.
pub fn solve_positive_into<T: Scalar>(
    a: impl AsMat<Elem = T>,
    b: impl AsMat<Elem = T>,
    mut x: impl AsMatMut<Elem = T>,
) -> Result<()> {
    solve_by(Method::Cholesky, a.mat_ref(), b.mat_ref(), x.mat_mut())
}

fn solve_by<T: Scalar>(method: Method, a: MatRef<T>, b: MatRef<T>, mut x: MatMut<T>) -> Result<()> {
    let n = method.side(a.0)?;
    method.solving::<T>().expect_size("b", b.0.raw(), n, b.cols())?;
    method.solving::<T>().expect_size("x", x.0.raw(), n, b.cols())?;
    with_copy(a, WorkspaceSize::slice::<i64>(n), |mut factors, mut copies| {
        let pivots = copies.take(method.pivots(n));
        method.factor(factors.0.rb_mut(), pivots)?;
        copy(b.0, x.0.rb_mut());
        method.solve(factors.0.rb(), pivots, x.0).map(drop)
    })
}

/// The inverse of a square matrix. To multiply by it, [`solve`] is faster and more accurate.
///
/// # Errors
/// `Singular` if a pivot is exactly zero.
#[doc(alias = "inv", alias = "try_inverse")]
pub fn inverse<T: Scalar, A: AsMat<Elem = T>>(a: A) -> Result<A::Owned> {
    let a = a.mat_ref();
    make(a.rows(), a.cols(), |inverse| invert(a, inverse))
}

/// As [`inverse`], into `inverse`.
pub fn inverse_into<T: Scalar>(
    a: impl AsMat<Elem = T>,
    mut inverse: impl AsMatMut<Elem = T>,
) -> Result<()> {
    invert(a.mat_ref(), inverse.mat_mut())
}

fn invert<T: Scalar>(a: MatRef<T>, inverse: MatMut<T>) -> Result<()> {
    let n = Method::Lu.side(a.0)?;
    Method::Lu.inverting::<T>().expect_size("inverse", inverse.0.raw(), n, n)?;
    with_copy(
        a,
        WorkspaceSize::slice::<i64>(n) + WorkspaceSize::slice::<T>(n),
        |mut factors, mut copies| {
            let pivots = copies.take(n);
            Method::Lu.factor(factors.0.rb_mut(), pivots)?;
            Method::Lu.invert(factors.0.rb_mut(), pivots, copies.take(n));
            copy(factors.0.rb(), inverse.0);
            Ok(())
        },
    )
}

/// The determinant of a square matrix, which is 0 for a singular one. It overflows only if the result does.
#[doc(alias = "determinant")]
pub fn det<T: Scalar>(a: impl AsMat<Elem = T>) -> Result<T> {
    from_factors(a.mat_ref(), determinant::det)
}

/// The same as a sign and a logarithm.
#[doc(alias = "slogdet")]
pub fn log_det<T: Scalar>(a: impl AsMat<Elem = T>) -> Result<LogDet<T>> {
    from_factors(a.mat_ref(), determinant::log_det)
}

fn from_factors<T: Scalar, R>(a: MatRef<T>, read: fn(Method, MatRef<T>, &[i64]) -> R) -> Result<R> {
    let n = Method::Lu.side(a.0)?;
    with_copy(a, WorkspaceSize::slice::<i64>(n), |mut factors, mut copies| {
        let pivots = copies.take(n);
        match Method::Lu.factor(factors.0.rb_mut(), pivots) {
            Err(error) if !matches!(error.kind(), ErrorKind::Singular { .. }) => Err(error),
            // LU finishes even if a pivot is zero.
            _ => Ok(read(Method::Lu, factors.view(), pivots)),
        }
    })
}
