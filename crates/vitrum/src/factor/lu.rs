//! LU with partial pivoting.

use super::{Method, filled};
use crate::{Execution, MatMut, MatRef, Result, Scalar};

/// The factors `P A = L U` of a square matrix.
///
/// This overwrites the matrix, and borrows it. [`linalg::Lu`](crate::linalg::Lu) owns its factors instead.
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
        let mut factors = a.into();
        let mut pivots = filled(0, Method::Lu.side(factors.0.rb())?)?;
        Method::Lu.factor(factors.0.rb_mut(), &mut pivots).map(|()| Self { factors, pivots })
    }

    /// Solves `A x = b` for each column of `b`, in place.
    ///
    /// # Errors
    /// `InvalidArguments`, with `b` untouched, unless it has as many rows as the matrix.
    pub fn solve<'b>(&self, b: impl Into<MatMut<'b, T>>) -> Result<Execution> {
        Method::Lu.solve(self.factors.0.rb(), &self.pivots, b.into().0)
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
        let column = &mut filled(T::zero(), self.pivots.len())?;
        Ok(Method::Lu.invert(self.factors.0, &self.pivots, column))
    }

    /// Estimates one over the matrix's condition number, given the [`Norm::One`](crate::Norm::One) that it had
    /// before it was factored. A solution loses about as many digits as this has leading zeros.
    ///
    /// # Errors
    /// `OutOfMemory` if there is no room for a column.
    #[doc(alias = "gecon")]
    pub fn reciprocal_condition(&self, norm: T::Real) -> Result<T::Real> {
        Method::Lu.reciprocal_condition(self.factors.0.rb(), &self.pivots, norm)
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
