//! LU with partial pivoting.

use vitrum_lapack::{self as lapack, Factors, Work};

use super::{blame, condition, filled, info};
use crate::call::Routine;
use crate::{Execution, MatMut, MatRef, Result, Scalar};

/// The factors `P A = L U` of a square matrix.
///
/// ```
/// use vitrum::{Lu, MatMut};
///
/// let (mut a, mut b) = ([0.0, 2.0, 4.0, 1.0], [2.0, 9.0]);
/// let lu = Lu::new(MatMut::row_major(&mut a, 2, 2)?)?;
/// lu.solve(MatMut::col_major(&mut b, 2, 1)?)?;
/// assert_eq!(b, [2.0, 1.0]);
/// # Ok::<(), vitrum::Error>(())
/// ```
#[derive(Debug)]
pub struct Lu<'a, T: Scalar> {
    factors: MatMut<'a, T>,
    pivots: Vec<i64>,
}

impl<'a, T: Scalar> Lu<'a, T> {
    /// Factors `a` in place.
    ///
    /// # Errors
    /// `InvalidArguments`, with `a` untouched, if it is not square. `RuntimeError`, naming the
    /// pivot, if it is singular; `a` then holds its factors.
    pub fn new(a: impl Into<MatMut<'a, T>>) -> Result<Self> {
        let (routine, mut factors) = (Routine::new("getrf"), a.into());
        let (a, n) = (factors.0.raw(), factors.rows());
        routine.expect_size("a", a, n, n)?;
        let mut pivots = filled(0i64, n)?;
        let (outcome, _) = routine.run(
            |run| lapack::lu(run, factors.0.rb_mut(), pivots.as_mut_slice().into()),
            |outcome| [("m", n.into()), ("n", n.into()), info(outcome)],
        );
        blame(outcome, "zero: the matrix is singular").map(|()| Self { factors, pivots })
    }

    /// Solves `A x = b` for each column of `b`, in place.
    ///
    /// # Errors
    /// `InvalidArguments`, with `b` untouched, unless it has as many rows as the matrix.
    pub fn solve<'b>(&self, b: impl Into<MatMut<'b, T>>) -> Result<Execution> {
        let (routine, b, n) = (Routine::new("getrs"), b.into().0, self.pivots.len());
        let (nrhs, pivots) = (b.cols(), self.pivots.as_slice().into());
        routine.expect_size("b", b.raw(), n, nrhs)?;
        let ((), execution) = routine.run(
            |run| lapack::lu_solve(run, self.factors.0.rb(), pivots, false, b),
            |()| [("n", n.into()), ("nrhs", nrhs.into())],
        );
        Ok(execution)
    }

    /// Replaces the factors by the matrix's inverse.
    ///
    /// ```
    /// use vitrum::{Lu, MatMut};
    ///
    /// let mut a = [0.0, 2.0, 4.0, 0.0];
    /// Lu::new(MatMut::row_major(&mut a, 2, 2)?)?.invert()?;
    /// assert_eq!(a, [0.0, 0.25, 0.5, 0.0]);
    /// # Ok::<(), vitrum::Error>(())
    /// ```
    ///
    /// # Errors
    /// `OutOfMemory`, with the factors kept, if there is no room for a column.
    #[doc(alias = "getri")]
    pub fn invert(self) -> Result<Execution> {
        let (n, pivots) = (self.pivots.len(), self.pivots.as_slice().into());
        let work = Work { scalars: &mut filled(T::zero(), n)?, reals: &mut [] };
        let (_, execution) = Routine::<T>::new("getri").run(
            |run| lapack::lu_invert(run, self.factors.0, pivots, work),
            |outcome| [("n", n.into()), info(outcome)],
        );
        Ok(execution)
    }

    /// Estimates one over the matrix's condition number, given the [`Norm::One`](crate::Norm::One) that it had
    /// before it was factored. A solution loses about as many digits as this has leading zeros.
    ///
    /// # Errors
    /// `OutOfMemory` if there is no room for a column.
    #[doc(alias = "gecon")]
    pub fn reciprocal_condition(&self, norm: T::Real) -> Result<T::Real> {
        condition(
            Routine::new("gecon"),
            Factors::Lu(self.factors.0.rb()),
            self.pivots.len(),
            Some(norm),
        )
    }

    /// U on and above the diagonal, and L below it. L's diagonal is all ones.
    pub fn factors(&self) -> MatRef<'_, T> {
        self.factors.view()
    }

    /// For each step `i` in turn, the row that was exchanged with row `i`.
    pub fn pivots(&self) -> impl ExactSizeIterator<Item = usize> {
        self.pivots.iter().map(|&row| row as usize - 1)
    }
}
