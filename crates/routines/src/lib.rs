//! The signatures of BLAS, LAPACK, ScaLAPACK and FFTW as data, and what follows from them: a call's
//! arguments, its cost and its operands.
//!
//! This crate is internal to vitrum, and makes no promise between versions.

mod args;
mod capture;
mod cost;
pub mod fftw;
mod key;
pub mod nonfinite;
mod sample;
mod signature;
mod symbol;
mod table;

pub use args::{Args, Grid, MAX_WORDS, Value, Words};
pub use capture::{Convention, LOWEST_ADDRESS, Passed};
pub use cost::Cost;
pub use key::{Key, factor, mix};
pub use sample::{Returned, Sample};
pub use signature::Signature;
pub use symbol::{Spelling, Symbol, Width};
pub use table::{Interface, Routine};
