//! Eigenvalues of Hermitian matrices, the SVD, and least squares at any rank.

use vitrum_lapack::{
    self as lapack, BadPivot, Failure, Output, Pencil, Signs, Singular, Spectrum, Subset,
    Truncation, Work,
};

use super::filled;
use crate::call::{Arg, Routine};
use crate::{Error, ErrorKind, Execution, MatMut, Result, Scalar, Status, Triangle};

/// Finds the eigenvalues of the Hermitian matrix in one triangle of `a`, in rising order, and if there is a
/// place for them its eigenvectors, as columns. That triangle is overwritten.
///
/// ```
/// use vitrum::{MatMut, Triangle, eigh};
///
/// let (mut a, mut values, mut z) = ([2.0f64, 1.0, 1.0, 2.0], [0.0; 2], [0.0; 4]);
/// let vectors = Some(MatMut::col_major(&mut z, 2, 2)?);
/// eigh(Triangle::Lower, MatMut::col_major(&mut a, 2, 2)?, &mut values, vectors)?;
/// assert!((values[0] - 1.0).abs() < 1e-15 && (values[1] - 3.0).abs() < 1e-15);
/// assert!((z[2] - z[3]).abs() < 1e-15);
/// # Ok::<(), vitrum::Error>(())
/// ```
///
/// # Errors
/// `InvalidArguments` if the sizes do not match, with nothing touched, or if the matrix is not finite, with
/// NaN for every result. `OutOfMemory` if there is no workspace.
#[doc(alias = "syevd", alias = "heevd", alias = "syev", alias = "heev")]
pub fn eigh<'a, T: Scalar>(
    triangle: Triangle,
    a: impl Into<MatMut<'a, T>>,
    values: &mut [T::Real],
    vectors: Option<MatMut<T>>,
) -> Result<Execution> {
    let (routine, a) = (Routine::<T>::by_type("syevr", "heevr"), a.into());
    routine.expect_length("values", values.len(), a.rows())?;
    eigenpairs(routine, triangle, a, None, 0, values, vectors)
}

/// As [`eigh`], for as many eigenvalues as `values` holds, from place `first` in rising order. A few are
/// found much faster than all.
///
/// # Errors
/// As [`eigh`].
#[doc(alias = "syevr", alias = "heevr", alias = "syevx", alias = "heevx")]
pub fn eigh_subset<'a, T: Scalar>(
    triangle: Triangle,
    a: impl Into<MatMut<'a, T>>,
    first: usize,
    values: &mut [T::Real],
    vectors: Option<MatMut<T>>,
) -> Result<Execution> {
    eigenpairs(Routine::by_type("syevr", "heevr"), triangle, a.into(), None, first, values, vectors)
}

/// As [`eigh_subset`], for `A x = w B x` with a positive definite B. The vectors have `X^H B X = I`, and `b`
/// is left with its Cholesky factor.
///
/// # Errors
/// As [`eigh`], and `RuntimeError`, naming the pivot, if B is not positive definite.
#[doc(alias = "sygvd", alias = "hegvd", alias = "sygvx", alias = "hegvx")]
pub fn eigh_generalized<'a, T: Scalar>(
    triangle: Triangle,
    a: impl Into<MatMut<'a, T>>,
    b: impl Into<MatMut<'a, T>>,
    first: usize,
    values: &mut [T::Real],
    vectors: Option<MatMut<T>>,
) -> Result<Execution> {
    eigenpairs(
        Routine::by_type("sygvx", "hegvx"),
        triangle,
        a.into(),
        Some(b.into()),
        first,
        values,
        vectors,
    )
}

fn eigenpairs<T: Scalar>(
    routine: Routine<T>,
    triangle: Triangle,
    a: MatMut<T>,
    b: Option<MatMut<T>>,
    first: usize,
    values: &mut [T::Real],
    vectors: Option<MatMut<T>>,
) -> Result<Execution> {
    let (n, count) = (a.rows(), values.len());
    routine.expect_size("a", a.0.raw(), n, n)?;
    b.iter().try_for_each(|b| routine.expect_size("b", b.0.raw(), n, n))?;
    vectors.iter().try_for_each(|z| routine.expect_size("vectors", z.0.raw(), n, count))?;
    if first.saturating_add(count) > n {
        let message = format!("{count} values from place {first} are wanted, but there are {n}");
        return Err(routine.refuse(Error::of_kind(ErrorKind::ShapeMismatch, message)));
    }
    let mut longer = filled(num_traits::zero(), if count < n { n } else { 0 })?;
    let (jobz, range) =
        (if vectors.is_some() { "V" } else { "N" }, if count < n { "I" } else { "A" });
    let spectrum = Spectrum {
        subset: if count < n { Subset::Places(first..first + count) } else { Subset::All },
        values: if count < n { &mut longer } else { &mut *values },
        vectors: vectors.map_or(Output::None, |z| Output::To(z.0)),
    };
    let (found, execution) = routine.run(
        |run| match b {
            Some(b) => lapack::generalized_eigen(
                run,
                Pencil::Quotient,
                [a.0, b.0],
                triangle.inner(),
                spectrum,
                Work::default(),
            ),
            None => lapack::eigen(run, a.0, triangle.inner(), spectrum, Work::default()),
        },
        |found| {
            let uplo = ("uplo", triangle.letter().into());
            let (il, iu) = (("il", (first + 1).into()), ("iu", (first + count).into()));
            [
                ("jobz", jobz.into()),
                ("range", range.into()),
                uplo,
                ("n", n.into()),
                il,
                iu,
                info(found),
            ]
        },
    );
    values.iter_mut().zip(longer).for_each(|(value, found)| *value = found);
    found.map(|_| execution).map_err(explain)
}

/// Finds the singular values of `a`, in falling order, and if there is a place for them the U and `V^H` of
/// `A = U S V^H`. Those have a column and a row for each value, or else are both square. `a` is overwritten.
///
/// ```
/// use vitrum::{MatMut, svd};
///
/// let (mut a, mut values) = ([3.0f64, 0.0, 0.0, 0.0, 0.0, -4.0], [0.0; 2]);
/// svd(MatMut::row_major(&mut a, 3, 2)?, &mut values, None)?;
/// assert_eq!(values, [4.0, 3.0]);
/// # Ok::<(), vitrum::Error>(())
/// ```
///
/// # Errors
/// As [`eigh`].
#[doc(alias = "gesdd", alias = "gesvd")]
pub fn svd<'a, T: Scalar>(
    a: impl Into<MatMut<'a, T>>,
    values: &mut [T::Real],
    vectors: Option<(MatMut<T>, MatMut<T>)>,
) -> Result<Execution> {
    let (routine, a) = (Routine::<T>::new("gesdd"), a.into().0);
    let (m, n, short) = (a.rows(), a.cols(), a.rows().min(a.cols()));
    routine.expect_length("values", values.len(), short)?;
    let (jobz, left, right) = match vectors {
        None => ("N", Output::None, Output::None),
        Some((u, vh)) => {
            let is_full = u.cols().max(vh.rows()) > short;
            routine.expect_size("u", u.0.raw(), m, if is_full { m } else { short })?;
            routine.expect_size("vh", vh.0.raw(), if is_full { n } else { short }, n)?;
            (if is_full { "A" } else { "S" }, Output::To(u.0), Output::To(vh.0))
        }
    };
    let (found, execution) = routine.run(
        |run| lapack::svd(run, a, Singular { values, left, right }, Signs::Gesdd, Work::default()),
        |found| [("jobz", jobz.into()), ("m", m.into()), ("n", n.into()), info(found)],
    );
    found.map(|()| execution).map_err(explain)
}

/// As [`least_squares`](crate::least_squares), for a matrix of any rank: the shortest `x` with the least
/// error. Singular values up to `cutoff` times the largest count as zero. All go to `values`, and the rank is
/// returned.
///
/// ```
/// use vitrum::{MatMut, min_norm};
///
/// let (mut a, mut b) = ([1.0f64; 4], [1.0, 3.0]);
/// let (a, x) = (MatMut::row_major(&mut a, 2, 2)?, MatMut::col_major(&mut b, 2, 1)?);
/// assert_eq!(min_norm(a, x, 1e-12, &mut [0.0; 2])?, 1);
/// assert!(b.iter().all(|x| (x - 1.0).abs() < 1e-14));
/// # Ok::<(), vitrum::Error>(())
/// ```
///
/// # Errors
/// As [`eigh`].
#[doc(alias = "gelsd", alias = "gelss", alias = "lstsq")]
pub fn min_norm<'a, T: Scalar>(
    a: impl Into<MatMut<'a, T>>,
    b: impl Into<MatMut<'a, T>>,
    cutoff: T::Real,
    values: &mut [T::Real],
) -> Result<usize> {
    let (routine, a, b) = (Routine::<T>::new("gelsd"), a.into().0, b.into().0);
    let (m, n, nrhs) = (a.rows(), a.cols(), b.cols());
    routine.expect_size("b", b.raw(), m.max(n), nrhs)?;
    routine.expect_length("values", values.len(), m.min(n))?;
    let truncation = Truncation { cutoff, values, keeps_vectors: false };
    let (found, _) = routine.run(
        |run| lapack::min_norm(run, a, b, truncation, Work::default()),
        |found| [("m", m.into()), ("n", n.into()), ("nrhs", nrhs.into()), info(found)],
    );
    found.map_err(explain)
}

pub(super) fn info<R>(found: &std::result::Result<R, Failure>) -> Arg {
    ("info", usize::from(found.is_err()).into())
}

pub(super) fn explain(failure: Failure) -> Error {
    match failure {
        Failure::Nan => Error::of_kind(ErrorKind::NotFinite, "the matrix holds NaN"),
        Failure::Infinite => Error::of_kind(ErrorKind::NotFinite, "the matrix holds an infinity"),
        Failure::Indefinite(BadPivot(pivot)) => Error::of_kind(
            ErrorKind::NotPositiveDefinite { pivot },
            format!("pivot {pivot} (counted from 0) of b is not positive"),
        ),
        Failure::NoConvergence => {
            Error::of_kind(ErrorKind::NoConvergence, "the iteration did not converge")
        }
        Failure::Inseparable => {
            Error::new(Status::RuntimeError, "two eigenvalues are too near to be reordered")
        }
        Failure::NoMemory => Error::new(Status::OutOfMemory, "no memory for the workspace"),
    }
}
