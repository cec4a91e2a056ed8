//! Cholesky's factorization.

use super::Method;
use crate::{Execution, MatMut, MatRef, Result, Scalar};

/// The factor `A = L L^H` of a Hermitian (or real symmetric) positive definite matrix.
///
/// This overwrites the matrix, and borrows it. [`linalg::Cholesky`](crate::linalg::Cholesky) owns its factors instead.
///
/// ```
/// use vitrum::{Cholesky, MatMut};
///
/// let (mut a, mut b) = ([4.0, 2.0, 2.0, 2.0], [8.0, 6.0]);
/// let cholesky = Cholesky::new(MatMut::row_major(&mut a, 2, 2)?)?;
/// cholesky.solve(MatMut::col_major(&mut b, 2, 1)?)?;
/// assert_eq!(b, [1.0, 2.0]);
/// # Ok::<(), vitrum::Error>(())
/// ```
#[derive(Debug)]
pub struct Cholesky<'a, T: Scalar>(MatMut<'a, T>);

impl<'a, T: Scalar> Cholesky<'a, T> {
    /// Factors the lower triangle of `a` in place. The upper one is neither read nor written.
    ///
    /// # Errors
    /// `InvalidArguments`, with `a` untouched, if it is not square. `RuntimeError`, naming the
    /// pivot, if it is not positive definite; `a` is then partly factored.
    pub fn new(a: impl Into<MatMut<'a, T>>) -> Result<Self> {
        let mut factor = a.into();
        Method::Cholesky.side(factor.0.rb())?;
        Method::Cholesky.factor(factor.0.rb_mut(), &mut []).map(|()| Self(factor))
    }

    /// Solves `A x = b` for each column of `b`, in place.
    ///
    /// # Errors
    /// `InvalidArguments`, with `b` untouched, unless it has as many rows as the matrix.
    pub fn solve<'b>(&self, b: impl Into<MatMut<'b, T>>) -> Result<Execution> {
        Method::Cholesky.solve(self.0.0.rb(), &[], b.into().0)
    }

    /// Replaces the factor by the lower triangle of the matrix's inverse.
    #[doc(alias = "potri")]
    pub fn invert(self) -> Execution {
        Method::Cholesky.invert(self.0.0, &[], &mut [])
    }

    /// As [`Lu::reciprocal_condition`](crate::Lu::reciprocal_condition).
    ///
    /// # Errors
    /// `OutOfMemory` if there is no room for a column.
    #[doc(alias = "pocon")]
    pub fn reciprocal_condition(&self, norm: T::Real) -> Result<T::Real> {
        Method::Cholesky.reciprocal_condition(self.0.0.rb(), &[], norm)
    }

    /// L on and below the diagonal. Above it is whatever the matrix held.
    pub fn factor(&self) -> MatRef<'_, T> {
        self.0.view()
    }
}
