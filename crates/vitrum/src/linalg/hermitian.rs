//! Eigenvalues of Hermitian matrices.

use std::ops::Range;

use vitrum_base::WorkspaceSize;

use super::workspace::with_copy;
use super::{RealOf, make, write_column};
use crate::call::Routine;
use crate::view::copy;
use crate::{
    AsMat, AsMatMut, Error, ErrorKind, MatMut, MatRef, OwnedMat, Result, Scalar, Triangle,
};

/// Eigenvalues of a Hermitian matrix, with their vectors.
#[derive(Clone, Debug)]
pub struct Eigh<M: AsMat<Elem: Scalar>> {
    /// In rising order.
    pub values: M::Vector<RealOf<M>>,
    /// A column for each value.
    pub vectors: M,
}

/// The eigenvalues and orthonormal eigenvectors of a Hermitian (or real symmetric) matrix. Only its lower
/// triangle counts.
#[doc(alias = "symmetric_eigen", alias = "self_adjoint_eigen")]
pub fn eigh<T: Scalar, A: AsMat<Elem = T>>(a: A) -> Result<Eigh<A::Matrix<T>>> {
    let a = a.mat_ref();
    pairs(a, None, 0..a.rows())
}

/// As [`eigh`], for the values at these `places` in rising order. A few are found much faster than all.
pub fn eigh_subset<T: Scalar, A: AsMat<Elem = T>>(
    a: A,
    places: Range<usize>,
) -> Result<Eigh<A::Matrix<T>>> {
    pairs(a.mat_ref(), None, places)
}

/// As [`eigh`], for `a x = w b x` with a positive definite `b`. The vectors have `X^H b X = I`.
///
/// # Errors
/// `NotPositiveDefinite` if `b` is not.
pub fn eigh_generalized<T: Scalar, A: AsMat<Elem = T>>(
    a: A,
    b: impl AsMat<Elem = T>,
) -> Result<Eigh<A::Matrix<T>>> {
    let a = a.mat_ref();
    pairs(a, Some(b.mat_ref()), 0..a.rows())
}

/// The eigenvalues of [`eigh`] alone, which take far less time.
pub fn eigvalsh<T: Scalar, A: AsMat<Elem = T>>(a: A) -> Result<A::Vector<T::Real>> {
    let a = a.mat_ref();
    make(a.rows(), 1, |values| find(a, None, 0..a.rows(), values, None))
}

/// As [`eigh`], into `values` and `vectors`.
pub fn eigh_into<T: Scalar>(
    a: impl AsMat<Elem = T>,
    mut values: impl AsMatMut<Elem = T::Real>,
    mut vectors: impl AsMatMut<Elem = T>,
) -> Result<()> {
    let a = a.mat_ref();
    find(a, None, 0..a.rows(), values.mat_mut(), Some(vectors.mat_mut()))
}

/// As [`eigvalsh`], into `values`.
pub fn eigvalsh_into<T: Scalar>(
    a: impl AsMat<Elem = T>,
    mut values: impl AsMatMut<Elem = T::Real>,
) -> Result<()> {
    let a = a.mat_ref();
    find(a, None, 0..a.rows(), values.mat_mut(), None)
}

fn routine<T: Scalar>() -> Routine<T> {
    Routine::by_type("syevr", "heevr")
}

fn pairs<T: Scalar, M: OwnedMat<Elem = T>>(
    a: MatRef<T>,
    b: Option<MatRef<T>>,
    places: Range<usize>,
) -> Result<Eigh<M>> {
    let n = a.rows();
    routine::<T>().expect_size("a", a.0.raw(), n, n)?;
    if places.start > places.end || places.end > n {
        let message = format!("places is {places:?}, but must lie within 0..{n}");
        return Err(routine::<T>().refuse(Error::of_kind(ErrorKind::ShapeMismatch, message)));
    }
    let mut vectors = M::zeroed(n, places.len());
    let values =
        make(places.len(), 1, |values| find(a, b, places, values, Some(vectors.mat_mut())))?;
    Ok(Eigh { values, vectors })
}

fn find<T: Scalar>(
    a: MatRef<T>,
    b: Option<MatRef<T>>,
    places: Range<usize>,
    values: MatMut<T::Real>,
    vectors: Option<MatMut<T>>,
) -> Result<()> {
    let (n, count) = (a.rows(), places.len());
    routine::<T>().expect_size("a", a.0.raw(), n, n)?;
    b.iter().try_for_each(|b| routine::<T>().expect_size("b", b.0.raw(), n, n))?;
    routine::<T>().expect_size("values", values.0.raw(), count, 1)?;
    let more =
        WorkspaceSize::slice::<T::Real>(count) + WorkspaceSize::matrix::<T>(n, b.map_or(0, |_| n));
    with_copy(a, more, |a, mut copies| {
        let found = copies.take(count);
        match b {
            None => crate::eigh_subset(Triangle::Lower, a, places.start, found, vectors),
            Some(b) => {
                let mut own = copies.take_matrix(n, n);
                copy(b.0, own.rb_mut());
                crate::eigh_generalized(
                    Triangle::Lower,
                    a,
                    MatMut(own),
                    places.start,
                    found,
                    vectors,
                )
            }
        }?;
        write_column(found, values);
        Ok(())
    })
}
