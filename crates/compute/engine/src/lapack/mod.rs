//! Factorizations and their solvers, with LAPACK's storage conventions.
//!
//! No loop here depends on the data converging, so NaN and infinity end in the usual time.

mod cholesky;
mod householder;
pub(crate) mod leaf;
mod least_squares;
mod lu;
mod operations;
mod pivots;
mod qr;
mod weights;

pub use cholesky::{cholesky, cholesky_solve};
pub use least_squares::least_squares;
pub use lu::{lu, lu_solve};
pub use operations::*;
pub use pivots::Pivots;
pub use qr::{apply_q, form_q, qr, qr_solve};

/// The index, from 0, of the first pivot that is zero, or not positive where it must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BadPivot(pub usize);

impl BadPivot {
    fn after(self, rows: usize) -> Self {
        Self(self.0 + rows)
    }
}
