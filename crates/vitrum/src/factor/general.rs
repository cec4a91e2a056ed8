//! Eigenvalues and the Schur form of general matrices, and Sylvester's equation.

use num_traits::{One, Zero};
use vitrum_base::{Triangle, VecMut};
use vitrum_lapack::{self as lapack, Balance, Eigensystem, Quasi, Work};

use super::filled;
use super::spectral::{explain, info};
use crate::call::Routine;
use crate::{Complex, Error, Execution, MatMut, MatRef, Result, Scalar, Status};

/// Finds the eigenvalues of a square matrix, and if there is a place for them its right eigenvectors, as columns
/// of length 1. `a` may be overwritten.
///
/// In a real type, a value with a positive imaginary part is followed by its conjugate. Their two columns are
/// then the real and the imaginary part of the first one's vector.
///
/// ```
/// use vitrum::{Complex, MatMut, eig};
///
/// let (mut a, mut values) = ([1.0f64, -4.0, 1.0, 1.0], [Complex::ZERO; 2]);
/// eig(MatMut::row_major(&mut a, 2, 2)?, &mut values, None)?;
/// assert!((values[0] - Complex::new(1.0, 2.0)).norm() < 1e-14);
/// assert_eq!(values[1], values[0].conj());
/// # Ok::<(), vitrum::Error>(())
/// ```
///
/// # Errors
/// As [`eigh`](crate::eigh).
#[doc(alias = "geev")]
pub fn eig<'a, T: Scalar>(
    a: impl Into<MatMut<'a, T>>,
    values: &mut [Complex<T::Real>],
    vectors: Option<MatMut<T>>,
) -> Result<Execution> {
    decompose(Routine::new("geev"), "jobvr", a.into(), values, vectors)
}

/// Overwrites `a` with the T of `A = Z T Z^H`, where Z is unitary and T is upper triangular. In a real type T has
/// a block of two rows for each pair of complex eigenvalues. `values` gets them in T's order.
///
/// # Errors
/// As [`eigh`](crate::eigh).
#[doc(alias = "gees")]
pub fn schur<'a, T: Scalar>(
    a: impl Into<MatMut<'a, T>>,
    values: &mut [Complex<T::Real>],
    z: Option<MatMut<T>>,
) -> Result<Execution> {
    decompose(Routine::new("gees"), "jobvs", a.into(), values, z)
}

fn decompose<T: Scalar>(
    routine: Routine<T>,
    job: &'static str,
    a: MatMut<T>,
    values: &mut [Complex<T::Real>],
    vectors: Option<MatMut<T>>,
) -> Result<Execution> {
    let n = a.rows();
    routine.expect_size("a", a.0.raw(), n, n)?;
    routine.expect_length("values", values.len(), n)?;
    vectors.iter().try_for_each(|it| routine.expect_size("vectors", it.0.raw(), n, n))?;
    let mut parts = filled(T::Real::zero(), 2 * n)?;
    let (re, im) = parts.split_at_mut(n);
    let found = in_parts(routine, job, a, [re, im], vectors);
    (0..n).for_each(|at| values[at] = Complex::new(re[at], im[at]));
    found
}

/// As [`eig`], with the sizes checked already, and a list each for the real and the imaginary parts.
pub(crate) fn eig_in_parts<T: Scalar>(
    a: MatMut<T>,
    parts: [&mut [T::Real]; 2],
    vectors: Option<MatMut<T>>,
) -> Result<Execution> {
    in_parts(Routine::new("geev"), "jobvr", a, parts, vectors)
}

fn in_parts<T: Scalar>(
    routine: Routine<T>,
    job: &'static str,
    a: MatMut<T>,
    parts: [&mut [T::Real]; 2],
    vectors: Option<MatMut<T>>,
) -> Result<Execution> {
    let (n, letter, vectors) =
        (a.rows(), if vectors.is_some() { "V" } else { "N" }, vectors.map(|it| it.0));
    let lists = parts.map(VecMut::new);
    let (found, execution) = routine.run(
        |run| {
            if job == "jobvs" {
                return lapack::schur(run, a.0, lists, vectors, Work::default());
            }
            let (balance, conditions) =
                (Balance { permutes: true, scales: true }, Default::default());
            let system = Eigensystem {
                values: lists,
                vectors: [None, vectors],
                keeps_form: false,
                balance,
                scales: &mut [],
                conditions,
            };
            lapack::general_eigen(run, a.0, system, Work::default()).map(drop)
        },
        |found| [(job, letter.into()), ("n", n.into()), info(found)],
    );
    found.map(|()| execution).map_err(explain)
}

/// Solves `A X + X B = C` in place, where A and B are as [`schur`] leaves them.
///
/// ```
/// use vitrum::{MatMut, MatRef, sylvester};
///
/// let (a, b) = (MatRef::row_major(&[1.0, 1.0, 0.0, 3.0], 2, 2)?, MatRef::row_major(&[1.0], 1, 1)?);
/// let mut c = [4.0, 8.0];
/// sylvester(a, b, MatMut::col_major(&mut c, 2, 1)?)?;
/// assert_eq!(c, [1.0, 2.0]);
/// # Ok::<(), vitrum::Error>(())
/// ```
///
/// # Errors
/// `InvalidArguments`, with `c` untouched, if the sizes do not match. `RuntimeError` if an eigenvalue of A is
/// within a rounding of one of -B, or if X would overflow.
#[doc(alias = "trsyl")]
pub fn sylvester<'a, T: Scalar>(
    a: impl Into<MatRef<'a, T>>,
    b: impl Into<MatRef<'a, T>>,
    c: impl Into<MatMut<'a, T>>,
) -> Result<Execution> {
    let (routine, a, b, c) = (Routine::<T>::new("trsyl"), a.into().0, b.into().0, c.into().0);
    let (m, n) = (c.rows(), c.cols());
    routine.expect_size("a", a.raw(), m, m)?;
    routine.expect_size("b", b.raw(), n, n)?;
    let (departure, execution) = routine.run(
        |run| {
            lapack::sylvester(
                run,
                Quasi(a, Triangle::Upper),
                Quasi(b, Triangle::Upper),
                T::Real::one(),
                c,
            )
        },
        |it| [("m", m.into()), ("n", n.into()), ("info", usize::from(it.is_perturbed).into())],
    );
    match (departure.is_perturbed, departure.scale.is_one()) {
        (true, _) => Err(Error::new(Status::RuntimeError, "a and -b share an eigenvalue")),
        (_, false) => Err(Error::new(Status::RuntimeError, "the solution would overflow")),
        _ => Ok(execution),
    }
}
