//! The narrowest parts of the factorizations and triangular routines, in whole vectors.
//!
//! Each works on a copy with aligned, padded columns. So it needs no partial loads or stores, and
//! takes any strides at one speed.

pub mod cholesky;
mod lu;
mod padded;
mod qr;
mod substitution;
pub(crate) mod triangle;

pub use padded::Padded;
