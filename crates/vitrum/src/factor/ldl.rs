//! Bunch and Kaufman's factorization.

use vitrum_base::Triangle;
use vitrum_blas::Symmetry;
use vitrum_lapack::{self as lapack, Factors, Half, Work};

use super::{blame, condition, filled, info};
use crate::call::Routine;
use crate::{Execution, MatMut, Result, Scalar};

const HALF: Half = Half(Triangle::Lower, Symmetry::Hermitian);

/// The factors `A = L D L^H` of a Hermitian (or real symmetric) matrix that need not be definite. They take half
/// the work of [`Lu`](crate::Lu)'s.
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
        let (routine, mut factors) = (Routine::by_type("sytrf", "hetrf"), a.into());
        let n = factors.rows();
        routine.expect_size("a", factors.0.raw(), n, n)?;
        let mut pivots = filled(0i64, n)?;
        let (outcome, _) = routine.run(
            |run| {
                lapack::ldl(
                    run,
                    factors.0.rb_mut(),
                    HALF,
                    pivots.as_mut_slice().into(),
                    Work::default(),
                )
            },
            |outcome| [("n", n.into()), info(outcome)],
        );
        blame(outcome, "zero: the matrix is singular").map(|()| Self { factors, pivots })
    }

    /// Solves `A x = b` for each column of `b`, in place.
    ///
    /// # Errors
    /// `InvalidArguments`, with `b` untouched, unless it has as many rows as the matrix.
    pub fn solve<'b>(&self, b: impl Into<MatMut<'b, T>>) -> Result<Execution> {
        let (routine, b, n) = (Routine::by_type("sytrs", "hetrs"), b.into().0, self.pivots.len());
        let (nrhs, pivots) = (b.cols(), self.pivots.as_slice().into());
        routine.expect_size("b", b.raw(), n, nrhs)?;
        let solve =
            |run: &vitrum_base::Run| lapack::ldl_solve(run, self.factors.0.rb(), HALF, pivots, b);
        Ok(routine.run(solve, |()| [("n", n.into()), ("nrhs", nrhs.into())]).1)
    }

    /// Replaces the factors by the lower triangle of the matrix's inverse.
    ///
    /// # Errors
    /// As [`Lu::invert`](crate::Lu::invert).
    pub fn invert(self) -> Result<Execution> {
        let (n, pivots) = (self.pivots.len(), self.pivots.as_slice().into());
        let work = Work { scalars: &mut filled(T::zero(), n)?, reals: &mut [] };
        let invert =
            |run: &vitrum_base::Run| lapack::ldl_invert(run, self.factors.0, HALF, pivots, work);
        Ok(Routine::<T>::by_type("sytri", "hetri")
            .run(invert, |outcome| [("n", n.into()), info(outcome)])
            .1)
    }

    /// As [`Lu::reciprocal_condition`](crate::Lu::reciprocal_condition).
    ///
    /// # Errors
    /// `OutOfMemory` if there is no room for a column.
    pub fn reciprocal_condition(&self, norm: T::Real) -> Result<T::Real> {
        let factors = Factors::Indefinite(self.factors.0.rb(), HALF, self.pivots.as_slice().into());
        condition(Routine::by_type("sycon", "hecon"), factors, self.pivots.len(), Some(norm))
    }
}
