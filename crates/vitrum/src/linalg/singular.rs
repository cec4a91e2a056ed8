//! The singular value decomposition, and what its values say.

use num_traits::{Float, One, Zero};
use vitrum_base::{Real, WorkspaceSize, real};

use super::workspace::with_copy;
use super::{RealOf, make, write_column};
use crate::call::Routine;
use crate::{AsMat, AsMatMut, Error, MatMut, MatRef, OwnedMat, Result, Scalar};

/// The decomposition `A = U diag(s) V^H`.
#[derive(Clone, Debug)]
pub struct Svd<M: AsMat<Elem: Scalar>> {
    /// The left vectors, as columns.
    pub u: M,
    /// The singular values, in falling order.
    pub s: M::Vector<RealOf<M>>,
    /// The conjugates of the right vectors, as rows.
    pub vh: M,
}

/// The thin SVD, with one pair of vectors for each singular value.
#[doc(alias = "thin_svd")]
pub fn svd<T: Scalar, A: AsMat<Elem = T>>(a: A) -> Result<Svd<A::Matrix<T>>> {
    let a = a.mat_ref();
    decompose(a, [a.rows().min(a.cols()); 2])
}

/// The SVD with a square `u` and `vh`.
pub fn full_svd<T: Scalar, A: AsMat<Elem = T>>(a: A) -> Result<Svd<A::Matrix<T>>> {
    let a = a.mat_ref();
    decompose(a, [a.rows(), a.cols()])
}

/// The singular values alone, in falling order.
#[doc(alias = "svdvals")]
pub fn singular_values<T: Scalar, A: AsMat<Elem = T>>(a: A) -> Result<A::Vector<T::Real>> {
    let a = a.mat_ref();
    make(a.rows().min(a.cols()), 1, |s| find(a, s, None))
}

/// As [`svd`], or as [`full_svd`] if `u` and `vh` are both square.
pub fn svd_into<T: Scalar>(
    a: impl AsMat<Elem = T>,
    mut u: impl AsMatMut<Elem = T>,
    mut s: impl AsMatMut<Elem = T::Real>,
    mut vh: impl AsMatMut<Elem = T>,
) -> Result<()> {
    find(a.mat_ref(), s.mat_mut(), Some((u.mat_mut(), vh.mat_mut())))
}

/// As [`singular_values`], into `s`.
pub fn singular_values_into<T: Scalar>(
    a: impl AsMat<Elem = T>,
    mut s: impl AsMatMut<Elem = T::Real>,
) -> Result<()> {
    find(a.mat_ref(), s.mat_mut(), None)
}

/// The condition number in the 2-norm: the largest singular value over the smallest. It is infinite if that is
/// zero. [`Lu::reciprocal_condition`](super::Lu::reciprocal_condition) is a much cheaper estimate.
pub fn cond<T: Scalar>(a: impl AsMat<Elem = T>) -> Result<T::Real> {
    with_values(a.mat_ref(), None, |s| match s.first().zip(s.last()) {
        None => T::Real::one(),
        Some((_, least)) if least.is_zero() => T::Real::infinity(),
        Some((&most, &least)) => most / least,
    })
}

/// How many singular values are above the cutoff of [`lstsq`](super::lstsq).
#[doc(alias = "matrix_rank")]
pub fn rank<T: Scalar>(a: impl AsMat<Elem = T>) -> Result<usize> {
    let a = a.mat_ref();
    with_values(a, None, |s| count_above(s, default_cutoff(a.rows(), a.cols())))
}

/// Rounding alone can make singular values of up to this fraction of the largest.
pub(super) fn default_cutoff<R: Real>(rows: usize, cols: usize) -> R {
    R::epsilon() * real(rows.max(cols) as f64)
}

pub(super) fn checked<R: Real>(cutoff: R) -> Result<R> {
    match cutoff >= R::zero() {
        true => Ok(cutoff),
        false => {
            Err(Error::invalid_arguments(format!("cutoff is {cutoff:?}, but must be at least 0")))
        }
    }
}

pub(super) fn count_above<R: Real>(s: &[R], cutoff: R) -> usize {
    s.partition_point(|&value| value > s[0] * cutoff)
}

fn decompose<T: Scalar, M: OwnedMat<Elem = T>>(
    a: MatRef<T>,
    [left, right]: [usize; 2],
) -> Result<Svd<M>> {
    let (mut u, mut vh) = (M::zeroed(a.rows(), left), M::zeroed(right, a.cols()));
    let s = make(a.rows().min(a.cols()), 1, |s| find(a, s, Some((u.mat_mut(), vh.mat_mut()))))?;
    Ok(Svd { u, s, vh })
}

fn find<T: Scalar>(
    a: MatRef<T>,
    s: MatMut<T::Real>,
    vectors: Option<(MatMut<T>, MatMut<T>)>,
) -> Result<()> {
    Routine::<T>::new("gesdd").expect_size("s", s.0.raw(), a.rows().min(a.cols()), 1)?;
    with_values(a, vectors, |values| write_column(values, s))
}

fn with_values<T: Scalar, R>(
    a: MatRef<T>,
    vectors: Option<(MatMut<T>, MatMut<T>)>,
    read: impl FnOnce(&[T::Real]) -> R,
) -> Result<R> {
    let short = a.rows().min(a.cols());
    with_copy(a, WorkspaceSize::slice::<T::Real>(short), |a, mut copies| {
        let values = copies.take(short);
        crate::svd(a, values, vectors).map(|_| read(values))
    })
}
