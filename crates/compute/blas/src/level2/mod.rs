//! Matrix-vector operations, for any [`Stored`] matrix.
//!
//! Products and solves work on padded copies of the vectors, a few columns at a time.

mod group;
mod plain;
mod product;
mod rank;
mod solve;
mod stored;

pub use stored::{Stored, StoredMut, StoredRef};

use vitrum_base::{Run, Scalar, VecMut, VecRef};

vitrum_base::compile_once! {
    /// One of the four types that level 2 is compiled for.
    trait Level2: Scalar;

    /// `y = alpha A x + beta y`
    #[doc(alias = "gemv", alias = "gbmv")]
    pub fn general(run: &Run, alpha: T, a: StoredRef<T>, x: VecRef<T>, beta: T, y: VecMut<T>)
        = product::general;

    /// `y = alpha A x + beta y`, where `a` is one triangle of a Hermitian (or real symmetric) matrix.
    #[doc(alias = "symv", alias = "hemv", alias = "sbmv", alias = "spmv")]
    pub fn hermitian(run: &Run, alpha: T, a: StoredRef<T>, x: VecRef<T>, beta: T, y: VecMut<T>)
        = product::hermitian;

    /// `x = A x`, for a triangular A. As in the reference BLAS, a zero in `x` skips its column.
    #[doc(alias = "trmv", alias = "tbmv", alias = "tpmv")]
    pub fn triangular_multiply(run: &Run, a: StoredRef<T>, unit: bool, x: VecMut<T>)
        = product::triangular;

    /// Solves `A x = x` in place, for a triangular A. A zero in `x` skips its column here too.
    #[doc(alias = "trsv", alias = "tbsv", alias = "tpsv")]
    pub fn triangular_solve(run: &Run, a: StoredRef<T>, unit: bool, x: VecMut<T>) = solve::triangular;

    /// Adds `alpha x y'` (a plain transpose) for each term to the stored part of A. With `hermitian`, A is
    /// a triangle whose diagonal ends up real.
    #[doc(alias = "ger", alias = "syr", alias = "her", alias = "syr2", alias = "her2")]
    pub fn rank_update(run: &Run, terms: &[(T, VecRef<T>, VecRef<T>)], a: StoredMut<T>, hermitian: bool)
        = rank::update;
}
