//! Householder QR, and least squares.

use vitrum_base::{Run, VecMut, VecRef, Workspace};
use vitrum_lapack::{self as lapack, Work};

use super::spectral::explain;
use super::{deficient, filled, info};
use crate::call::Routine;
use crate::{Execution, MatMut, MatRef, Result, Scalar};

/// The factors `A = Q R` of any matrix. Q is square, and is kept as reflectors.
///
/// This overwrites the matrix, and borrows it. [`linalg::Qr`](crate::linalg::Qr) owns its factors instead.
///
/// ```
/// use vitrum::{MatMut, Qr};
///
/// let (mut a, mut q) = ([3.0f64, 4.0], [1.0, 0.0]);
/// let qr = Qr::new(MatMut::col_major(&mut a, 2, 1)?)?;
/// assert_eq!(qr.factors().get(0, 0), Some(-5.0));
/// // Applied to columns of the identity, Q gives its own columns.
/// qr.apply_q(MatMut::col_major(&mut q, 2, 1)?)?;
/// assert!((q[0] + 0.6).abs() < 1e-15 && (q[1] + 0.8).abs() < 1e-15);
/// # Ok::<(), vitrum::Error>(())
/// ```
#[derive(Debug)]
pub struct Qr<'a, T: Scalar> {
    factors: MatMut<'a, T>,
    tau: Vec<T>,
}

impl<'a, T: Scalar> Qr<'a, T> {
    /// Factors `a` in place.
    ///
    /// # Errors
    /// `OutOfMemory`, with `a` untouched, if there is no room for one scalar a column.
    pub fn new(a: impl Into<MatMut<'a, T>>) -> Result<Self> {
        let mut factors = a.into();
        let mut tau = filled(T::zero(), factors.rows().min(factors.cols()))?;
        factor(factors.view_mut(), &mut tau);
        Ok(Self { factors, tau })
    }

    /// Factors `a` with its columns in another order, such that R's diagonal falls and so shows the rank. Also
    /// returns the old place of each column.
    ///
    /// ```
    /// use vitrum::{MatMut, Qr};
    ///
    /// let mut a = [1.0f64, 3.0, 0.0, 4.0];
    /// let (qr, order) = Qr::pivoted(MatMut::row_major(&mut a, 2, 2)?)?;
    /// assert_eq!((qr.factors().get(0, 0), order), (Some(-5.0), vec![1, 0]));
    /// # Ok::<(), vitrum::Error>(())
    /// ```
    ///
    /// # Errors
    /// `OutOfMemory` if there is no workspace.
    #[doc(alias = "geqp3")]
    pub fn pivoted(a: impl Into<MatMut<'a, T>>) -> Result<(Self, Vec<usize>)> {
        let mut factors = a.into();
        let (m, n) = (factors.rows(), factors.cols());
        let (mut tau, mut order) = (filled(T::zero(), m.min(n))?, filled(0, n)?);
        factor_with_pivots(factors.view_mut(), &mut tau, &mut order)?;
        Ok((Self { factors, tau }, order.into_iter().map(|col| col as usize - 1).collect()))
    }

    /// Computes `c = Q c`.
    ///
    /// # Errors
    /// `InvalidArguments`, with `c` untouched, unless it has as many rows as the matrix.
    pub fn apply_q<'b>(&self, c: impl Into<MatMut<'b, T>>) -> Result<Execution> {
        apply(self.factors.view(), &self.tau, false, c.into())
    }

    /// Computes `c = Q^H c`.
    ///
    /// # Errors
    /// As [`Self::apply_q`].
    pub fn apply_q_adjoint<'b>(&self, c: impl Into<MatMut<'b, T>>) -> Result<Execution> {
        apply(self.factors.view(), &self.tau, true, c.into())
    }

    /// R on and above the diagonal, and the reflectors below it.
    pub fn factors(&self) -> MatRef<'_, T> {
        self.factors.view()
    }
}

pub(crate) fn factor<T: Scalar>(a: MatMut<T>, tau: &mut [T]) {
    let (m, n) = (a.rows(), a.cols());
    let factor = |run: &Run| lapack::qr(run, a.0, VecMut::new(tau), Workspace::default());
    Routine::<T>::new("geqrf").run(factor, |()| [("m", m.into()), ("n", n.into())]);
}

/// `order` starts as zeros, and is left with each column's old place, from 1.
pub(crate) fn factor_with_pivots<T: Scalar>(
    a: MatMut<T>,
    tau: &mut [T],
    order: &mut [i64],
) -> Result<()> {
    let (m, n) = (a.rows(), a.cols());
    let factor = |run: &Run| lapack::pivoted_qr(run, a.0, order.into(), tau, Work::default());
    Routine::<T>::new("geqp3")
        .run(factor, |_| [("m", m.into()), ("n", n.into())])
        .0
        .map_err(explain)
}

pub(crate) fn apply<T: Scalar>(
    v: MatRef<T>,
    tau: &[T],
    adjoint: bool,
    c: MatMut<T>,
) -> Result<Execution> {
    let (routine, m, n, k) =
        (Routine::<T>::by_type("ormqr", "unmqr"), v.rows(), c.cols(), tau.len());
    routine.expect_size("c", c.0.raw(), m, n)?;
    let trans = ("trans", if adjoint { "C" } else { "N" }.into());
    let apply =
        |run: &Run| lapack::apply_q(run, v.0, VecRef::new(tau), adjoint, c.0, Workspace::default());
    Ok(routine.run(apply, |()| [trans, ("m", m.into()), ("n", n.into()), ("k", k.into())]).1)
}

/// Replaces the reflectors in the first columns of `q` by as many columns of Q as it has.
pub(crate) fn form_q<T: Scalar>(q: MatMut<T>, tau: &[T]) {
    let (m, n, k) = (q.rows(), q.cols(), tau.len());
    let form = |run: &Run| lapack::form_q(run, q.0, VecRef::new(tau), Workspace::default());
    let describe = |_: &()| [("m", m.into()), ("n", n.into()), ("k", k.into())];
    Routine::<T>::by_type("orgqr", "ungqr").run(form, describe);
}

/// Solves `a * x = b` for a matrix of full rank: with the least error if `a` is tall, and the least
/// norm if it is wide. `a` is overwritten.
///
/// `b` has as many rows as the longer side of `a`. The right-hand sides, and then `x`, are at its top.
///
/// ```
/// use vitrum::{MatMut, least_squares};
///
/// // The line through (0, 1), (1, 3) and (2, 5).
/// let (mut a, mut b) = ([1.0f64, 0.0, 1.0, 1.0, 1.0, 2.0], [1.0, 3.0, 5.0]);
/// least_squares(MatMut::row_major(&mut a, 3, 2)?, MatMut::col_major(&mut b, 3, 1)?)?;
/// assert!((b[0] - 1.0).abs() < 1e-14 && (b[1] - 2.0).abs() < 1e-14);
/// # Ok::<(), vitrum::Error>(())
/// ```
///
/// # Errors
/// `InvalidArguments`, with both untouched, if `b` has other rows. `RuntimeError`, naming the pivot,
/// if one is exactly zero.
pub fn least_squares<'a, T: Scalar>(
    a: impl Into<MatMut<'a, T>>,
    b: impl Into<MatMut<'a, T>>,
) -> Result<Execution> {
    let (routine, a, b) = (Routine::<T>::new("gels"), a.into().0, b.into().0);
    let (m, n, nrhs) = (a.rows(), a.cols(), b.cols());
    routine.expect_size("b", b.raw(), m.max(n), nrhs)?;
    let mut tau = filled(T::zero(), m.min(n))?;
    let (outcome, execution) = routine.run(
        |run| lapack::least_squares(run, a, VecMut::new(&mut tau), false, b, Workspace::default()),
        |outcome| [("m", m.into()), ("n", n.into()), ("nrhs", nrhs.into()), info(outcome)],
    );
    outcome.map(|()| execution).map_err(deficient)
}
