//! Cholesky's factorization.

use vitrum_base::Triangle;
use vitrum_lapack as lapack;

use super::{blame, condition, info};
use crate::call::Routine;
use crate::{Execution, MatMut, MatRef, Result, Scalar};

/// The factor `A = L L^H` of a Hermitian (or real symmetric) positive definite matrix.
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
        let (routine, mut factor) = (Routine::new("potrf"), a.into());
        let (a, n) = (factor.0.raw(), factor.rows());
        routine.expect_size("a", a, n, n)?;
        let (outcome, _) = routine.run(
            |run| lapack::cholesky(run, factor.0.rb_mut(), Triangle::Lower),
            |outcome| [("n", n.into()), info(outcome)],
        );
        blame(outcome, "not positive: the matrix is not positive definite").map(|()| Self(factor))
    }

    /// Solves `A x = b` for each column of `b`, in place.
    ///
    /// # Errors
    /// `InvalidArguments`, with `b` untouched, unless it has as many rows as the matrix.
    pub fn solve<'b>(&self, b: impl Into<MatMut<'b, T>>) -> Result<Execution> {
        let (routine, b, n) = (Routine::new("potrs"), b.into().0, self.0.rows());
        let nrhs = b.cols();
        routine.expect_size("b", b.raw(), n, nrhs)?;
        let ((), execution) = routine.run(
            |run| lapack::cholesky_solve(run, self.0.0.rb(), Triangle::Lower, b),
            |()| [("n", n.into()), ("nrhs", nrhs.into())],
        );
        Ok(execution)
    }

    /// Replaces the factor by the lower triangle of the matrix's inverse.
    #[doc(alias = "potri")]
    pub fn invert(self) -> Execution {
        let n = self.0.rows();
        let invert =
            |run: &vitrum_base::Run| lapack::cholesky_invert(run, self.0.0, Triangle::Lower);
        Routine::<T>::new("potri").run(invert, |outcome| [("n", n.into()), info(outcome)]).1
    }

    /// As [`Lu::reciprocal_condition`](crate::Lu::reciprocal_condition).
    ///
    /// # Errors
    /// `OutOfMemory` if there is no room for a column.
    #[doc(alias = "pocon")]
    pub fn reciprocal_condition(&self, norm: T::Real) -> Result<T::Real> {
        let factors = lapack::Factors::Cholesky(self.0.0.rb(), Triangle::Lower);
        condition(Routine::new("pocon"), factors, self.0.rows(), Some(norm))
    }

    /// L on and below the diagonal. Above it is whatever the matrix held.
    pub fn factor(&self) -> MatRef<'_, T> {
        self.0.view()
    }
}
