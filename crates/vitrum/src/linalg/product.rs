//! Products that return their results, and transposes that copy nothing.

use super::make;
use crate::call::Routine;
use crate::{AsMat, Element, MatRef, Result, Scalar, gemm};

/// The product `a b`, which is a vector if `b` is. To write it into a matrix that exists, use [`gemm`].
///
/// ```
/// use vitrum::MatRef;
/// use vitrum::linalg::{matmul, t};
///
/// let a = MatRef::row_major(&[1.0, 2.0, 3.0, 4.0], 2, 2)?;
/// assert_eq!(matmul(t(a), [1.0, 1.0])?, [4.0, 6.0]);
/// # Ok::<(), vitrum::Error>(())
/// ```
#[doc(alias = "dot", alias = "mul")]
#[inline]
pub fn matmul<T: Scalar, B: AsMat<Elem = T>>(a: impl AsMat<Elem = T>, b: B) -> Result<B::Columns> {
    let (a, b) = (a.mat_ref(), b.mat_ref());
    Routine::<T>::new("gemm").expect_size("b", b.0.raw(), a.cols(), b.cols())?;
    make(a.rows(), b.cols(), |c| gemm(T::one(), a, b, T::zero(), c).map(drop))
}

/// A matrix seen as its transpose, from [`t`] or [`h`].
#[derive(Clone, Copy, Debug)]
pub struct Transposed<A> {
    matrix: A,
    is_conjugated: bool,
}

/// The transpose, without a copy. That of a vector is a row.
#[doc(alias = "transpose")]
#[inline]
pub fn t<A: AsMat>(a: A) -> Transposed<A> {
    Transposed { matrix: a, is_conjugated: false }
}

/// The conjugate transpose, without a copy.
#[doc(alias = "adjoint")]
#[inline]
pub fn h<A: AsMat<Elem: Scalar>>(a: A) -> Transposed<A> {
    Transposed { matrix: a, is_conjugated: true }
}

impl<A: AsMat> AsMat for Transposed<A> {
    type Elem = A::Elem;
    type Owned = A::Matrix<A::Elem>;
    type Columns = A::Matrix<A::Elem>;
    type Matrix<U: Element> = A::Matrix<U>;
    type Vector<U: Element> = A::Vector<U>;

    #[inline]
    fn mat_ref(&self) -> MatRef<'_, A::Elem> {
        MatRef(self.matrix.mat_ref().0.transposed().conj_if(self.is_conjugated))
    }
}
