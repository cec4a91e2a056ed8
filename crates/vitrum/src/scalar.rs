//! The element types.

use crate::Complex;

/// A type that matrices can hold: `f32`, `f64`, or a [`Complex`] of either. It cannot be
/// implemented elsewhere.
pub trait Scalar: Sealed {}

/// Not exported, so that nothing outside can name it.
pub trait Sealed: vitrum_engine::Scalar {}

impl<T: vitrum_engine::Scalar> Sealed for T {}

impl Scalar for f32 {}
impl Scalar for f64 {}
impl Scalar for Complex<f32> {}
impl Scalar for Complex<f64> {}
