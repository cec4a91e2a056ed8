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

mod back_transform;
mod cholesky;
mod condensed;
mod drivers;
mod householder;
mod least_squares;
mod lu;
mod qr;
mod range;
mod reduction;
mod triangular;
mod weights;

pub use drivers::eigen::{Spectrum, Subset};
pub use drivers::generalized::Pencil;
pub use drivers::min_norm::Truncation;
pub use drivers::svd::{Signs, Singular};
pub use drivers::{Failure, Output, Work};
pub use least_squares::least_squares_workspace;
pub use qr::{apply_q_workspace, qr_workspace};
use vitrum_base::{MatMut, MatRef, Run, Scalar, Triangle, Triangular, VecMut, VecRef, Workspace};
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
    pub fn qr(run: &Run, a: MatMut<T>, tau: VecMut<T>, work: Workspace) = qr::factor_at_any_scale;

    /// `C = Q C`, or with `adjoint` `C = Q^H C`, for the Q of the first `tau.len()` reflectors in `v`.
    /// Conjugating both `v` and `tau` conjugates Q. It can use [`apply_q_workspace`].
    #[doc(alias = "ormqr", alias = "unmqr")]
    pub fn apply_q(
        run: &Run, v: MatRef<T>, tau: VecRef<T>, adjoint: bool, c: MatMut<T>, work: Workspace,
    ) = qr::apply_q_at_any_scale;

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

    /// Finds eigenvalues of the Hermitian matrix in one triangle of `a`, and returns how many. That
    /// triangle is destroyed. Vectors that replace `a` must be all of them.
    #[doc(alias = "syevd", alias = "syevr", alias = "syev", alias = "syevx", alias = "heevd")]
    pub fn eigen(run: &Run, a: MatMut<T>, triangle: Triangle, spectrum: Spectrum<T>, work: Work<T>)
        -> Result<usize, Failure> = drivers::eigen::solve;

    /// The same for A with a positive definite B, which is left with its Cholesky factor.
    #[doc(alias = "sygvd", alias = "sygv", alias = "sygvx", alias = "hegvd")]
    pub fn generalized_eigen(
        run: &Run, pencil: Pencil, a_and_b: [MatMut<T>; 2], triangle: Triangle, spectrum: Spectrum<T>,
        work: Work<T>,
    ) -> Result<usize, Failure> = drivers::generalized::solve;

    /// Finds `A = U S V^H`, and destroys `a`.
    #[doc(alias = "gesdd", alias = "gesvd")]
    pub fn svd(run: &Run, a: MatMut<T>, parts: Singular<T>, signs: Signs, work: Work<T>)
        -> Result<(), Failure> = drivers::svd::solve;

    /// Finds the shortest X that minimises `|A X - B|`, returns A's rank, and destroys `a`. `b` is as for
    /// [`least_squares()`].
    #[doc(alias = "gelsd", alias = "gelss")]
    pub fn min_norm(run: &Run, a: MatMut<T>, b: MatMut<T>, truncation: Truncation<<T as Scalar>::Real>, work: Work<T>)
        -> Result<usize, Failure> = drivers::min_norm::solve;
}
