//! Operations on slices.

use vitrum_base::{Run, VecMut, VecRef};
use vitrum_blas::level1;

use crate::call::Routine;
use crate::{Execution, Result, Scalar};

fn dot_as<T: Scalar>(routine: Routine<T>, x: VecRef<T>, y: &[T]) -> Result<T> {
    routine.expect_length("y", y.len(), x.len())?;
    let work = |run: &Run| level1::dot(run, x, VecRef::new(y));
    Ok(routine.run(work, |_| [("n", x.len().into())]).0)
}

/// The sum of `x[i] * y[i]`.
///
/// ```
/// assert_eq!(vitrum::dot(&[1.0, 2.0], &[3.0, 4.0]), Ok(11.0));
/// ```
///
/// # Errors
/// `InvalidArguments` if the lengths differ.
pub fn dot<T: Scalar>(x: &[T], y: &[T]) -> Result<T> {
    dot_as(Routine::by_type("dot", "dotu"), VecRef::new(x), y)
}

/// The sum of `conj(x[i]) * y[i]`.
///
/// # Errors
/// `InvalidArguments` if the lengths differ.
pub fn dot_conj<T: Scalar>(x: &[T], y: &[T]) -> Result<T> {
    dot_as(Routine::by_type("dot", "dotc"), VecRef::new(x).conj_if(true), y)
}

/// The Euclidean norm, as an `f32` or `f64`. It overflows only if the result does.
///
/// ```
/// assert!((vitrum::norm(&[3e30f32, 4e30]) / 5e30 - 1.0).abs() < 1e-6);
/// ```
pub fn norm<T: Scalar>(x: &[T]) -> T::Real {
    let work = |run: &Run| level1::norm(run, VecRef::new(x));
    let describe = |_: &_| [("n", x.len().into())];
    Routine::<T>::new("nrm2").run(work, describe).0
}

/// Computes `y += alpha * x`.
///
/// # Errors
/// `InvalidArguments`, with `y` untouched, if the lengths differ.
pub fn axpy<T: Scalar>(alpha: T, x: &[T], y: &mut [T]) -> Result<Execution> {
    let (routine, n) = (Routine::<T>::new("axpy"), x.len());
    routine.expect_length("y", y.len(), n)?;
    let work = |run: &Run| level1::axpby(run, alpha, VecRef::new(x), T::one(), VecMut::new(y));
    Ok(routine.run(work, |()| [("n", n.into()), ("alpha", alpha.value())]).1)
}

/// Computes `x *= alpha`.
pub fn scale<T: Scalar>(alpha: T, x: &mut [T]) -> Execution {
    let n = x.len();
    let work = |run: &Run| level1::scale(run, alpha, VecMut::new(x));
    let describe = |_: &()| [("n", n.into()), ("alpha", alpha.value())];
    Routine::<T>::new("scal").run(work, describe).1
}
