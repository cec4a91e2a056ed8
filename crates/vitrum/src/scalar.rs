//! The element types.

use crate::Complex;

/// A type that matrices can hold: `f32`, `f64`, or a [`Complex`] of either. It cannot be
/// implemented elsewhere.
///
/// Generic code may rely on `Copy`, `Debug`, `Send`, `Sync`, `==`, the arithmetic operators, and
/// `T::Real` for the type of its parts. Whatever else the bound brings into reach is internal.
pub trait Scalar: Sealed {}

/// Not exported, so that nothing outside can name it.
pub trait Sealed: vitrum_lapack::Lapack {}

impl<T: vitrum_lapack::Lapack> Sealed for T {}

impl Scalar for f32 {}
impl Scalar for f64 {}
impl Scalar for Complex<f32> {}
impl Scalar for Complex<f64> {}
