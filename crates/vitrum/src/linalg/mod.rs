//! Solves and decompositions that leave their operands alone, and return what they find.
//!
//! They take [any matrix or vector](crate::AsMat), and their results have the same crate's types.
//!
//! ```
//! use vitrum::{ErrorKind, MatRef, linalg};
//!
//! let a = MatRef::row_major(&[2.0f64, 1.0, 1.0, 2.0], 2, 2)?;
//! assert_eq!(linalg::solve(a, [4.0, 5.0])?, [1.0, 2.0]);
//! assert!((linalg::eigh(a)?.values[1] - 3.0).abs() < 1e-15);
//!
//! let ones = MatRef::row_major(&[1.0; 4], 2, 2)?;
//! assert_eq!(linalg::inverse(ones).unwrap_err().kind(), ErrorKind::Singular { pivot: 1 });
//! # Ok::<(), vitrum::Error>(())
//! ```
//!
//! | For | Use |
//! |---|---|
//! | Products | [`matmul`], with [`t`] and [`h`] |
//! | Square systems | [`solve`], [`solve_positive`], [`inverse`], [`det`], [`log_det`] |
//! | Any shape and rank | [`lstsq`], [`pinv`], [`rank`], [`cond`] |
//! | Factors to keep | [`lu`], [`cholesky`], [`ldl`], [`qr`], [`pivoted_qr`] |
//! | Hermitian eigenvalues | [`eigh`], [`eigvalsh`], [`eigh_subset`], [`eigh_generalized`] |
//! | General eigenvalues | [`eig`], [`eigvals`], [`schur`], [`solve_sylvester`] |
//! | Singular values | [`svd`], [`full_svd`], [`singular_values`] |
//! | Loops that allocate nothing | The functions that end in `_into`, `refactor`, and a [`Workspace`] |
//!
//! # Errors
//! Match on [`Error::kind`](crate::Error::kind). Any function gives `ShapeMismatch`, with nothing written, for
//! sizes that do not suit it, and `OutOfMemory` if it gets no working memory. Those that iterate, which are
//! all from [`lstsq`] on but for the factors, give `NotFinite` for a matrix with NaN or an infinity, and might
//! give `NoConvergence`. The others let NaN spread to the result. Each function names any further errors.

mod determinant;
mod factors;
mod general;
mod hermitian;
mod least_squares;
mod product;
mod qr;
mod singular;
mod square;
pub(crate) mod workspace;

pub use determinant::LogDet;
pub use factors::{Cholesky, Ldl, Lu, cholesky, ldl, lu};
pub use general::{Eig, Schur, eig, eig_into, eigvals, eigvals_into, schur, solve_sylvester};
pub use hermitian::{
    Eigh, eigh, eigh_generalized, eigh_into, eigh_subset, eigvalsh, eigvalsh_into,
};
pub use least_squares::{LeastSquares, lstsq, lstsq_into, lstsq_with, pinv, pinv_into, pinv_with};
pub use product::{Transposed, h, matmul, t};
pub use qr::{PivotedQr, Qr, pivoted_qr, qr};
pub use singular::{
    Svd, cond, full_svd, rank, singular_values, singular_values_into, svd, svd_into,
};
pub use square::{
    det, inverse, inverse_into, log_det, solve, solve_into, solve_positive, solve_positive_into,
};
pub use workspace::Workspace;

use crate::{AsMat, MatMut, OwnedMat, Result};

/// The real type of a matrix's elements.
type RealOf<M> = <<M as AsMat>::Elem as vitrum_base::Scalar>::Real;

/// Makes a result, and has `fill` write it.
#[inline]
fn make<M: OwnedMat>(
    rows: usize,
    cols: usize,
    fill: impl FnOnce(MatMut<M::Elem>) -> Result<()>,
) -> Result<M> {
    let mut result = M::zeroed(rows, cols);
    fill(result.mat_mut())?;
    Ok(result)
}

/// A matrix whose elements depend only on their places.
fn from_fn<M: OwnedMat>(rows: usize, cols: usize, element: impl Fn(usize, usize) -> M::Elem) -> M {
    let mut result = M::zeroed(rows, cols);
    let mut view = result.mat_mut();
    (0..cols).for_each(|col| (0..rows).for_each(|row| view[(row, col)] = element(row, col)));
    result
}

/// Copies a list into a column that may have any stride.
#[inline]
fn write_column<T: Copy>(values: &[T], mut column: MatMut<T>) {
    values.iter().enumerate().for_each(|(row, &value)| column[(row, 0)] = value);
}
