//! The element types.

/// A type that matrices can hold: `f32` or `f64`. It cannot be implemented elsewhere.
#[expect(private_bounds, reason = "this seals the trait")]
pub trait Scalar: Sealed {}

pub(crate) trait Sealed: vitrum_engine::Element {}

impl Sealed for f32 {}
impl Sealed for f64 {}
impl Scalar for f32 {}
impl Scalar for f64 {}
