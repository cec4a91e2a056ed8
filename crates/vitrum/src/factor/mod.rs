//! Factorizations. Each overwrites the matrix that it is given, and borrows it while it lives.

mod cholesky;
mod general;
mod ldl;
mod lu;
pub(crate) mod qr;
mod spectral;
mod square;

pub use cholesky::Cholesky;
pub(crate) use general::eig_in_parts;
pub use general::{eig, schur, sylvester};
pub use ldl::Ldl;
pub use lu::Lu;
pub use qr::{Qr, least_squares};
pub use spectral::{eigh, eigh_generalized, eigh_subset, min_norm, svd};
pub(crate) use square::Method;
pub use vitrum_lapack::Norm;
use vitrum_lapack::{BadPivot, Factors, Outcome, Shape};

use crate::call::{Arg, Routine};
use crate::linalg::workspace::with_scalars;
use crate::{Error, ErrorKind, Execution, MatMut, MatRef, Result, Scalar, Status, Triangular};

impl<T: Scalar> Triangular<'_, T> {
    /// Solves `A x = b` for each column of `b`, in place. A triangle needs no factoring first.
    /// Unlike [`trsm`](crate::trsm), this refuses a singular one.
    ///
    /// ```
    /// use vitrum::{MatMut, MatRef, Triangle};
    ///
    /// let (a, mut b) = (MatRef::row_major(&[2.0, 1.0, 0.0, 4.0], 2, 2)?, [4.0, 8.0]);
    /// a.triangle(Triangle::Upper).solve(MatMut::col_major(&mut b, 2, 1)?)?;
    /// assert_eq!(b, [1.0, 2.0]);
    /// # Ok::<(), vitrum::Error>(())
    /// ```
    ///
    /// # Errors
    /// With `b` untouched: `InvalidArguments` if the matrix is not square or `b` has other rows, and
    /// `RuntimeError`, naming the pivot, if there is a zero on the diagonal.
    #[doc(alias = "trtrs")]
    pub fn solve<'b>(self, b: impl Into<MatMut<'b, T>>) -> Result<Execution> {
        let (routine, a, b) = (Routine::<T>::new("trtrs"), self.inner(), b.into().0);
        let (n, nrhs) = (a.matrix.rows(), b.cols());
        routine.expect_size("a", a.matrix.raw(), n, n)?;
        routine.expect_size("b", b.raw(), n, nrhs)?;
        let uplo = ("uplo", self.triangle.letter().into());
        let diag = ("diag", if self.unit { "U" } else { "N" }.into());
        let (outcome, execution) = routine.run(
            |run| vitrum_lapack::solve_triangular(run, a, b),
            |outcome| [uplo, diag, ("n", n.into()), ("nrhs", nrhs.into()), info(outcome)],
        );
        outcome.map(|()| execution).map_err(singular)
    }

    /// As [`Lu::reciprocal_condition`]. A triangle's own norm is at hand.
    ///
    /// # Errors
    /// `InvalidArguments` if the matrix is not square, and `OutOfMemory` if there is no room for a column.
    #[doc(alias = "trcon")]
    pub fn reciprocal_condition(self) -> Result<T::Real> {
        let (routine, a) = (Routine::<T>::new("trcon"), self.inner());
        routine.expect_size("a", a.matrix.raw(), a.matrix.rows(), a.matrix.rows())?;
        condition(routine, Factors::Triangular(a), a.matrix.rows(), None)
    }
}

impl<T: Scalar> MatRef<'_, T> {
    /// One of the matrix's norms. It is NaN if any element is.
    ///
    /// ```
    /// use vitrum::{MatRef, Norm};
    ///
    /// let a = MatRef::row_major(&[1.0, -2.0, 3.0, 4.0], 2, 2)?;
    /// assert_eq!([Norm::One, Norm::Infinity, Norm::Max].map(|it| a.norm(it)), [6.0, 7.0, 4.0]);
    /// # Ok::<(), vitrum::Error>(())
    /// ```
    #[doc(alias = "lange")]
    pub fn norm(self, norm: Norm) -> T::Real {
        let letter = ["M", "1", "I", "F"][norm as usize];
        let describe =
            |_: &_| [("norm", letter.into()), ("m", self.rows().into()), ("n", self.cols().into())];
        Routine::<T>::new("lange")
            .run(|run| vitrum_lapack::norm(run, norm, self.0, Shape::General), describe)
            .0
    }
}

fn condition<T: Scalar>(
    routine: Routine<T>,
    factors: Factors<T>,
    n: usize,
    norm: Option<T::Real>,
) -> Result<T::Real> {
    with_scalars(n, |column| {
        let estimate = |run: &vitrum_base::Run| {
            vitrum_lapack::reciprocal_condition(run, factors, Norm::One, norm, column)
        };
        Ok(routine.run(estimate, |_| [("norm", "1".into()), ("n", n.into())]).0)
    })
}

fn info(outcome: &Outcome) -> Arg {
    ("info", outcome.map_or_else(|BadPivot(index)| index + 1, |()| 0).into())
}

#[cold]
fn singular(BadPivot(pivot): BadPivot) -> Error {
    let message = format!("pivot {pivot} (counted from 0) is zero: the matrix is singular");
    Error::of_kind(ErrorKind::Singular { pivot }, message)
}

#[cold]
pub(crate) fn deficient(BadPivot(pivot): BadPivot) -> Error {
    let message =
        format!("pivot {pivot} (counted from 0) is zero: the matrix does not have full rank");
    Error::of_kind(ErrorKind::Singular { pivot }, message)
}

#[cold]
fn indefinite(BadPivot(pivot): BadPivot) -> Error {
    let message = format!(
        "pivot {pivot} (counted from 0) is not positive: the matrix is not positive definite"
    );
    Error::of_kind(ErrorKind::NotPositiveDefinite { pivot }, message)
}

fn filled<T: Clone>(value: T, count: usize) -> Result<Vec<T>> {
    let mut values = Vec::new();
    let no_memory =
        |_| Error::new(Status::OutOfMemory, "no memory for a factorization's row of scalars");
    values.try_reserve_exact(count).map_err(no_memory)?;
    values.resize(count, value);
    Ok(values)
}
