//! Least squares and the pseudo-inverse, at any shape and rank.

use vitrum_base::{Run, Target, WorkspaceSize};
use vitrum_blas::level1;

use super::singular::{checked, count_above, default_cutoff};
use super::workspace::with_copy;
use super::{RealOf, make, write_column};
use crate::call::Routine;
use crate::view::copy;
use crate::{AsMat, AsMatMut, MatMut, MatRef, OwnedMat, Result, Scalar, gemm, min_norm};

/// A solution from [`lstsq_with`], and what was learnt of the matrix.
#[derive(Clone, Debug)]
pub struct LeastSquares<X: AsMat<Elem: Scalar>> {
    /// The solution.
    pub x: X,
    /// How many singular values were above the cutoff.
    pub rank: usize,
    /// All of them, in falling order.
    pub singular_values: X::Vector<RealOf<X>>,
}

/// The shortest `x` with the least `|a x - b|`. `b` is a vector, or a matrix of several.
///
/// As in NumPy, singular values count as zero up to the largest times the type's epsilon times the longer side
/// of `a`. If `a` is known to have full rank, [`Qr::solve`](super::Qr::solve) is faster.
///
/// ```
/// use vitrum::{MatRef, linalg};
///
/// // The line through (0, 1), (1, 3) and (2, 5).
/// let a = MatRef::row_major(&[1.0f64, 0.0, 1.0, 1.0, 1.0, 2.0], 3, 2)?;
/// let x = linalg::lstsq(a, [1.0, 3.0, 5.0])?;
/// assert!((x[0] - 1.0).abs() < 1e-14 && (x[1] - 2.0).abs() < 1e-14);
/// # Ok::<(), vitrum::Error>(())
/// ```
#[doc(alias = "least_squares", alias = "gelsd")]
pub fn lstsq<T: Scalar, B: AsMat<Elem = T>>(a: impl AsMat<Elem = T>, b: B) -> Result<B::Columns> {
    let (a, b) = (a.mat_ref(), b.mat_ref());
    make(a.cols(), b.cols(), |x| lstsq_into(a, b, x).map(drop))
}

/// As [`lstsq`], into `x`. It returns the rank.
pub fn lstsq_into<T: Scalar>(
    a: impl AsMat<Elem = T>,
    b: impl AsMat<Elem = T>,
    mut x: impl AsMatMut<Elem = T>,
) -> Result<usize> {
    let a = a.mat_ref();
    fit(a, b.mat_ref(), default_cutoff(a.rows(), a.cols()), x.mat_mut(), None)
}

/// As [`lstsq`], where singular values up to `cutoff` times the largest count as zero.
///
/// # Errors
/// `InvalidArguments` if `cutoff` is negative or NaN.
pub fn lstsq_with<T: Scalar, B: AsMat<Elem = T>>(
    a: impl AsMat<Elem = T>,
    b: B,
    cutoff: T::Real,
) -> Result<LeastSquares<B::Columns>> {
    let (a, b, cutoff) = (a.mat_ref(), b.mat_ref(), checked(cutoff)?);
    let (mut x, mut rank) = (B::Columns::zeroed(a.cols(), b.cols()), 0);
    let singular_values = make(a.rows().min(a.cols()), 1, |values| {
        fit(a, b, cutoff, x.mat_mut(), Some(values)).map(|found| rank = found)
    })?;
    Ok(LeastSquares { x, rank, singular_values })
}

fn fit<T: Scalar>(
    a: MatRef<T>,
    b: MatRef<T>,
    cutoff: T::Real,
    x: MatMut<T>,
    values: Option<MatMut<T::Real>>,
) -> Result<usize> {
    let (routine, m, n, nrhs) = (Routine::<T>::new("gelsd"), a.rows(), a.cols(), b.cols());
    routine.expect_size("b", b.0.raw(), m, nrhs)?;
    routine.expect_size("x", x.0.raw(), n, nrhs)?;
    let more =
        WorkspaceSize::matrix::<T>(m.max(n), nrhs) + WorkspaceSize::slice::<T::Real>(m.min(n));
    with_copy(a, more, |a, mut copies| {
        let (mut both, found) = (MatMut(copies.take_matrix(m.max(n), nrhs)), copies.take(m.min(n)));
        copy(b.0, both.0.rb_mut().part(..m, ..));
        let rank = min_norm(a, both.view_mut(), cutoff, found)?;
        copy(both.0.rb().part(..n, ..), x.0);
        values.into_iter().for_each(|values| write_column(found, values));
        Ok(rank)
    })
}

/// Moore and Penrose's pseudo-inverse, with the cutoff of [`lstsq`].
#[doc(alias = "pseudo_inverse", alias = "pseudoinverse")]
pub fn pinv<T: Scalar, A: AsMat<Elem = T>>(a: A) -> Result<A::Matrix<T>> {
    let a = a.mat_ref();
    make(a.cols(), a.rows(), |inverse| pinv_into(a, inverse))
}

/// As [`pinv`], into `inverse`.
pub fn pinv_into<T: Scalar>(
    a: impl AsMat<Elem = T>,
    mut inverse: impl AsMatMut<Elem = T>,
) -> Result<()> {
    let a = a.mat_ref();
    invert(a, default_cutoff(a.rows(), a.cols()), inverse.mat_mut())
}

/// As [`pinv`], with the `cutoff` and the errors of [`lstsq_with`].
pub fn pinv_with<T: Scalar, A: AsMat<Elem = T>>(a: A, cutoff: T::Real) -> Result<A::Matrix<T>> {
    let (a, cutoff) = (a.mat_ref(), checked(cutoff)?);
    make(a.cols(), a.rows(), |inverse| invert(a, cutoff, inverse))
}

fn invert<T: Scalar>(a: MatRef<T>, cutoff: T::Real, inverse: MatMut<T>) -> Result<()> {
    let (m, n, short) = (a.rows(), a.cols(), a.rows().min(a.cols()));
    Routine::<T>::new("gesdd").expect_size("inverse", inverse.0.raw(), n, m)?;
    let more = WorkspaceSize::matrix::<T>(m, short)
        + WorkspaceSize::matrix::<T>(short, n)
        + WorkspaceSize::slice::<T::Real>(short);
    with_copy(a, more, |a, mut copies| {
        let (mut u, mut vh) =
            (MatMut(copies.take_matrix(m, short)), MatMut(copies.take_matrix(short, n)));
        let s = copies.take(short);
        crate::svd(a, s, Some((u.view_mut(), vh.view_mut())))?;
        let (rank, run) = (count_above(s, cutoff), Run::new(Target::current()));
        let (mut u, vh) = (u.split_at_col(rank).0, vh.split_at_row(rank).0);
        for (col, &value) in u.0.rb_mut().columns().zip(&*s) {
            level1::divide(&run, col, T::from_real(value));
        }
        gemm(T::one(), vh.view().h(), u.view().h(), T::zero(), inverse).map(drop)
    })
}
