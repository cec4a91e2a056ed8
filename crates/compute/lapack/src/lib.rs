//! Internal to vitrum, with no stable API: factorizations and their solvers, with LAPACK's storage
//! conventions.
//!
//! Each algorithm is one safe generic function over checked views, and panics if sizes do not
//! match. Its entry below compiles it once for the four types. No loop depends on the data
//! converging, so NaN and infinity end in the usual time.
//!
//! A routine that needs working memory takes a [`Workspace`], which may be empty, and has a
//! function that says how much it can use.
#![forbid(unsafe_code)]

mod cholesky;
mod householder;
mod least_squares;
mod lu;
mod qr;
mod triangular;
mod weights;

pub use least_squares::least_squares_workspace;
pub use qr::{apply_q_workspace, qr_workspace};
use vitrum_base::{MatMut, MatRef, Run, Triangle, Triangular, VecMut, VecRef, Workspace};
use vitrum_blas::Blas;
pub use vitrum_blas::{BadPivot, Pivots, PivotsMut};

/// Whether a factorization met a pivot that it could not use.
pub type Outcome = Result<(), BadPivot>;

vitrum_base::compile_once! {
    /// One of the four types that the algorithms are compiled for.
    trait Lapack: Blas;

    /// Overwrites `a` with L, less its unit diagonal, and U. It finishes even if a pivot is zero.
    #[doc(alias = "getrf")]
    pub fn lu(run: &Run, a: MatMut<T>, pivots: PivotsMut) -> Outcome = lu::factor;

    /// Solves `A X = B` in place, given A's factors. `transposed` takes the transpose of A instead, and
    /// conjugated factors its conjugate.
    #[doc(alias = "getrs")]
    pub fn lu_solve(run: &Run, factors: MatRef<T>, pivots: Pivots, transposed: bool, b: MatMut<T>)
        = lu::solve;

    /// Overwrites one triangle of a Hermitian matrix with L, where `A = L L^H`, or with `U = L^H`.
    #[doc(alias = "potrf")]
    pub fn cholesky(run: &Run, a: MatMut<T>, triangle: Triangle) -> Outcome = cholesky::factor;

    /// Solves `A X = B` in place, given A's factor.
    #[doc(alias = "potrs")]
    pub fn cholesky_solve(run: &Run, factor: MatRef<T>, triangle: Triangle, b: MatMut<T>)
        = cholesky::solve;

    /// Solves `A X = B` in place. If A has a zero on its diagonal, B is left as it was.
    #[doc(alias = "trtrs")]
    pub fn solve_triangular(run: &Run, a: Triangular<T>, b: MatMut<T>) -> Outcome = triangular::solve;

    /// Overwrites `a` with R and, below the diagonal, the reflectors whose factors go to `tau`. It can
    /// use [`qr_workspace`].
    #[doc(alias = "geqrf")]
    pub fn qr(run: &Run, a: MatMut<T>, tau: VecMut<T>, work: Workspace) = qr::factor;

    /// `C = Q C`, or with `adjoint` `C = Q^H C`, for the Q of the first `tau.len()` reflectors in `v`.
    /// Conjugating both `v` and `tau` conjugates Q. It can use [`apply_q_workspace`].
    #[doc(alias = "ormqr", alias = "unmqr")]
    pub fn apply_q(
        run: &Run, v: MatRef<T>, tau: VecRef<T>, adjoint: bool, c: MatMut<T>, work: Workspace,
    ) = qr::apply_q;

    /// Overwrites `a`, whose first `tau.len()` columns hold reflectors, with the first columns of their
    /// Q. It can use [`qr_workspace`].
    #[doc(alias = "orgqr", alias = "ungqr")]
    pub fn form_q(run: &Run, a: MatMut<T>, tau: VecRef<T>, work: Workspace) = qr::form_q;

    /// Solves `A X = B`, or with `adjoint` `A^H X = B`: in the least-squares sense if there are more
    /// equations than unknowns, and with the least norm if there are fewer. It can use
    /// [`least_squares_workspace`].
    ///
    /// `b` has as many rows as the longer side of A, and B and then X are at its top. `a` and `tau` are
    /// left with A's QR or LQ factors; near the ends of the range, those of a rescaled A.
    #[doc(alias = "gels")]
    pub fn least_squares(
        run: &Run, a: MatMut<T>, tau: VecMut<T>, adjoint: bool, b: MatMut<T>, work: Workspace,
    ) -> Outcome = least_squares::solve;
}
