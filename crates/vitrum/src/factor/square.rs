//! The logged steps of the three factorizations of a square matrix, wherever their factors are kept.

use vitrum_base::{MatMut, MatRef, Run, Triangle};
use vitrum_blas::Symmetry;
use vitrum_lapack::{self as lapack, Factors, Half, Work};

use super::{condition, indefinite, info, singular};
use crate::call::Routine;
use crate::{Execution, Result, Scalar};

const HALF: Half = Half(Triangle::Lower, Symmetry::Hermitian);

/// The last two read and write only the lower triangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    Lu,
    Cholesky,
    Ldl,
}

impl Method {
    /// How many pivots it records.
    #[inline]
    pub fn pivots(self, n: usize) -> usize {
        if self == Self::Cholesky { 0 } else { n }
    }

    /// The side of a matrix that is to be factored.
    #[inline]
    pub fn side<T: Scalar>(self, a: MatRef<T>) -> Result<usize> {
        self.factoring::<T>().expect_size("a", a.raw(), a.rows(), a.rows()).map(|()| a.rows())
    }

    #[inline]
    fn factoring<T: Scalar>(self) -> Routine<T> {
        match self {
            Self::Lu => Routine::new("getrf"),
            Self::Cholesky => Routine::new("potrf"),
            Self::Ldl => Routine::by_type("sytrf", "hetrf"),
        }
    }

    #[inline]
    pub fn solving<T: Scalar>(self) -> Routine<T> {
        match self {
            Self::Lu => Routine::new("getrs"),
            Self::Cholesky => Routine::new("potrs"),
            Self::Ldl => Routine::by_type("sytrs", "hetrs"),
        }
    }

    #[inline]
    pub fn inverting<T: Scalar>(self) -> Routine<T> {
        match self {
            Self::Lu => Routine::new("getri"),
            Self::Cholesky => Routine::new("potri"),
            Self::Ldl => Routine::by_type("sytri", "hetri"),
        }
    }

    /// The matrix must be square.
    pub fn factor<T: Scalar>(self, a: MatMut<T>, pivots: &mut [i64]) -> Result<()> {
        let (routine, n) = (self.factoring::<T>(), a.rows());
        let describe = |outcome: &_| [("n", n.into()), info(outcome)];
        match self {
            Self::Lu => {
                let factor = |run: &Run| lapack::lu(run, a, pivots.into());
                let describe = |outcome: &_| [("m", n.into()), ("n", n.into()), info(outcome)];
                routine.run(factor, describe).0.map_err(singular)
            }
            Self::Cholesky => {
                let factor = |run: &Run| lapack::cholesky(run, a, Triangle::Lower);
                routine.run(factor, describe).0.map_err(indefinite)
            }
            Self::Ldl => {
                let factor = |run: &Run| lapack::ldl(run, a, HALF, pivots.into(), Work::default());
                routine.run(factor, describe).0.map_err(singular)
            }
        }
    }

    pub fn solve<T: Scalar>(
        self,
        factors: MatRef<T>,
        pivots: &[i64],
        b: MatMut<T>,
    ) -> Result<Execution> {
        let (routine, n, nrhs) = (self.solving::<T>(), factors.rows(), b.cols());
        routine.expect_size("b", b.raw(), n, nrhs)?;
        let solve = |run: &Run| match self {
            Self::Lu => lapack::lu_solve(run, factors, pivots.into(), false, b),
            Self::Cholesky => lapack::cholesky_solve(run, factors, Triangle::Lower, b),
            Self::Ldl => lapack::ldl_solve(run, factors, HALF, pivots.into(), b),
        };
        Ok(routine.run(solve, |()| [("n", n.into()), ("nrhs", nrhs.into())]).1)
    }

    /// `column` is as long as `pivots`, and lets it finish with no other memory.
    pub fn invert<T: Scalar>(
        self,
        factors: MatMut<T>,
        pivots: &[i64],
        column: &mut [T],
    ) -> Execution {
        let (n, work) = (factors.rows(), Work { scalars: column, reals: &mut [] });
        let invert = |run: &Run| match self {
            Self::Lu => lapack::lu_invert(run, factors, pivots.into(), work),
            Self::Cholesky => lapack::cholesky_invert(run, factors, Triangle::Lower),
            Self::Ldl => lapack::ldl_invert(run, factors, HALF, pivots.into(), work),
        };
        self.inverting::<T>().run(invert, |outcome| [("n", n.into()), info(outcome)]).1
    }

    pub fn reciprocal_condition<T: Scalar>(
        self,
        factors: MatRef<T>,
        pivots: &[i64],
        norm: T::Real,
    ) -> Result<T::Real> {
        let (routine, all) = match self {
            Self::Lu => (Routine::new("gecon"), Factors::Lu(factors)),
            Self::Cholesky => (Routine::new("pocon"), Factors::Cholesky(factors, Triangle::Lower)),
            Self::Ldl => (
                Routine::by_type("sycon", "hecon"),
                Factors::Indefinite(factors, HALF, pivots.into()),
            ),
        };
        condition(routine, all, factors.rows(), Some(norm))
    }
}
