//! Bunch and Kaufman's factorization.

use super::{Method, filled};
use crate::{Execution, MatMut, Result, Scalar};

/// The factors `A = L D L^H` of a Hermitian (or real symmetric) matrix that need not be definite. They take half
/// the work of [`Lu`](crate::Lu)'s.
///
/// This overwrites the matrix, and borrows it. [`linalg::Ldl`](crate::linalg::Ldl) owns its factors instead.
///
/// ```
/// use vitrum::{Ldl, MatMut};
///
/// let (mut a, mut b) = ([0.0, 2.0, 2.0, 0.0], [8.0, 6.0]);
/// let ldl = Ldl::new(MatMut::row_major(&mut a, 2, 2)?)?;
/// ldl.solve(MatMut::col_major(&mut b, 2, 1)?)?;
/// assert_eq!(b, [3.0, 4.0]);
/// # Ok::<(), vitrum::Error>(())
/// ```
#[derive(Debug)]
#[doc(alias = "sytrf", alias = "hetrf")]
pub struct Ldl<'a, T: Scalar> {
    factors: MatMut<'a, T>,
    pivots: Vec<i64>,
}

impl<'a, T: Scalar> Ldl<'a, T> {
    /// Factors the lower triangle of `a` in place. The upper one is neither read nor written.
    ///
    /// # Errors
    /// As [`Lu::new`](crate::Lu::new).
    pub fn new(a: impl Into<MatMut<'a, T>>) -> Result<Self> {
        let mut factors = a.into();
        let mut pivots = filled(0, Method::Ldl.side(factors.0.rb())?)?;
        Method::Ldl.factor(factors.0.rb_mut(), &mut pivots).map(|()| Self { factors, pivots })
    }

    /// Solves `A x = b` for each column of `b`, in place.
    ///
    /// # Errors
    /// `InvalidArguments`, with `b` untouched, unless it has as many rows as the matrix.
    pub fn solve<'b>(&self, b: impl Into<MatMut<'b, T>>) -> Result<Execution> {
        Method::Ldl.solve(self.factors.0.rb(), &self.pivots, b.into().0)
    }

    /// Replaces the factors by the lower triangle of the matrix's inverse.
    ///
    /// # Errors
    /// As [`Lu::invert`](crate::Lu::invert).
    pub fn invert(self) -> Result<Execution> {
        let column = &mut filled(T::zero(), self.pivots.len())?;
        Ok(Method::Ldl.invert(self.factors.0, &self.pivots, column))
    }

    /// As [`Lu::reciprocal_condition`](crate::Lu::reciprocal_condition).
    ///
    /// # Errors
    /// `OutOfMemory` if there is no room for a column.
    pub fn reciprocal_condition(&self, norm: T::Real) -> Result<T::Real> {
        Method::Ldl.reciprocal_condition(self.factors.0.rb(), &self.pivots, norm)
    }
}
