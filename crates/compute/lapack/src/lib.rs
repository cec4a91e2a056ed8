//! Internal to vitrum, with no stable API: factorizations and their solvers, with LAPACK's storage
//! conventions.
//!
//! Each algorithm is one safe generic function over checked views, and panics if sizes do not
//! match. Its entry below compiles it once for the four types. An iteration looks for NaN and infinity
//! before it starts, and every other loop ends in the usual time on them.
//!
//! A routine that needs working memory takes a [`Workspace`], which may be empty, and has a
//! function that says how much it can use.
#![forbid(unsafe_code)]

mod back_transform;
mod cholesky;
mod columns;
mod condensed;
mod condition;
mod drivers;
mod householder;
mod indefinite;
mod inverse;
mod least_squares;
mod lu;
mod norms;
mod pivoted_qr;
mod qr;
mod range;
mod reduction;
mod schur;
mod small;
mod triangular;
mod weights;

pub use condition::Factors;
pub use drivers::eigen::{Spectrum, Subset};
pub use drivers::general::{Balanced, Cluster, Eigensystem, Values};
pub use drivers::generalized::Pencil;
pub use drivers::min_norm::Truncation;
pub use drivers::svd::{Signs, Singular};
pub use drivers::{Failure, Output, Work};
pub use indefinite::Half;
pub use least_squares::least_squares_workspace;
pub use norms::{Norm, Shape};
pub use qr::{apply_q_workspace, qr_workspace};
pub use schur::balance::Balance;
pub use schur::sylvester::{Departure, Quasi};
use vitrum_base::{MatMut, MatRef, Run, Scalar, Triangle, Triangular, VecMut, VecRef, Workspace};
use vitrum_blas::Blas;
pub use vitrum_blas::{BadPivot, Pivots, PivotsMut};

/// Whether a factorization met a pivot that it could not use.
pub type Outcome = Result<(), BadPivot>;

type Part<T> = <T as Scalar>::Real;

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

    /// Overwrites a triangle with its inverse. If it has a zero on its diagonal, it is left as it was.
    #[doc(alias = "trtri")]
    pub fn invert_triangular(run: &Run, a: MatMut<T>, triangle: Triangle, unit: bool) -> Outcome
        = inverse::triangular;

    /// Overwrites L with `L^H L`, or U with `U U^H`.
    #[doc(alias = "lauum")]
    pub fn triangle_gram(run: &Run, a: MatMut<T>, triangle: Triangle) = inverse::gram;

    /// Overwrites Cholesky's factor of A with the same triangle of A's inverse.
    #[doc(alias = "potri")]
    pub fn cholesky_invert(run: &Run, factor: MatMut<T>, triangle: Triangle) -> Outcome = inverse::of_cholesky;

    /// Overwrites A's factors with its inverse. With no other memory, `work` needs a column.
    #[doc(alias = "getri")]
    pub fn lu_invert(run: &Run, factors: MatMut<T>, pivots: Pivots, work: Work<T>) -> Outcome = inverse::of_lu;

    /// Overwrites one half of a symmetric or Hermitian matrix with L and D. It finishes even if a pivot is zero.
    #[doc(alias = "sytrf", alias = "hetrf")]
    pub fn ldl(run: &Run, a: MatMut<T>, half: Half, pivots: PivotsMut, work: Work<T>) -> Outcome
        = indefinite::factor;

    /// Solves `A X = B` in place, given those factors.
    #[doc(alias = "sytrs", alias = "hetrs")]
    pub fn ldl_solve(run: &Run, factors: MatRef<T>, half: Half, pivots: Pivots, b: MatMut<T>) = indefinite::solve;

    /// Overwrites them with that half of A's inverse. With no other memory, `work` needs a column.
    #[doc(alias = "sytri", alias = "hetri")]
    pub fn ldl_invert(run: &Run, factors: MatMut<T>, half: Half, pivots: Pivots, work: Work<T>) -> Outcome
        = indefinite::invert;

    /// A matrix's norm.
    #[doc(alias = "lange", alias = "lansy", alias = "lanhe", alias = "lantr")]
    pub fn norm(run: &Run, norm: Norm, a: MatRef<T>, shape: Shape) -> Part<T> = norms::norm;

    /// Estimates one over A's condition number in the 1-norm or the infinity norm, given that norm of A unless it
    /// is a triangle. `column` is as long as A's side. It is zero if the inverse would overflow.
    ///
    /// With LU's factors `column` may be twice as long, and its second half then gets the longest solution.
    #[doc(alias = "gecon", alias = "pocon", alias = "sycon", alias = "trcon")]
    pub fn reciprocal_condition(run: &Run, factors: Factors<T>, norm: Norm, size: Option<Part<T>>, column: &mut [T])
        -> Part<T> = condition::reciprocal;

    /// As [`qr()`], with the longest remaining column first at each step. Columns whose `order` is not zero go
    /// before those, and `order` is left with each one's old number, from 1.
    #[doc(alias = "geqp3")]
    pub fn pivoted_qr(run: &Run, a: MatMut<T>, order: PivotsMut, tau: &mut [T], work: Work<T>)
        -> Result<(), Failure> = pivoted_qr::factor_at_any_scale;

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
    pub fn min_norm(run: &Run, a: MatMut<T>, b: MatMut<T>, truncation: Truncation<Part<T>>, work: Work<T>)
        -> Result<usize, Failure> = drivers::min_norm::solve;

    /// The same, with the rank judged by the condition of a pivoted QR's leading triangle.
    #[doc(alias = "gelsy")]
    pub fn pivoted_min_norm(run: &Run, a: MatMut<T>, b: MatMut<T>, order: PivotsMut, cutoff: Part<T>, work: Work<T>)
        -> Result<usize, Failure> = drivers::pivoted::solve;

    /// Finds the eigenvalues of a general matrix, and whatever else is wanted. It may destroy `a`.
    #[doc(alias = "geev", alias = "geevx")]
    pub fn general_eigen(run: &Run, a: MatMut<T>, system: Eigensystem<T>, work: Work<T>)
        -> Result<Balanced<Part<T>>, Failure> = drivers::general::solve;

    /// Overwrites `a` with the T of `A = Z T Z^H`.
    #[doc(alias = "gees")]
    pub fn schur(run: &Run, a: MatMut<T>, values: Values<T>, z: Option<MatMut<T>>, work: Work<T>)
        -> Result<(), Failure> = drivers::general::schur;

    /// Moves some eigenvalues to the top of a Schur form, and returns how many.
    #[doc(alias = "trsen", alias = "geesx")]
    pub fn reorder_schur(
        run: &Run, t: MatMut<T>, values: Values<T>, z: Option<MatMut<T>>, cluster: Cluster<Part<T>>, work: Work<T>,
    ) -> Result<usize, Failure> = drivers::general::reorder;

    /// Solves `A X + sign X B = scale C` in place, where `sign` is 1 or -1.
    #[doc(alias = "trsyl")]
    pub fn sylvester(run: &Run, a: Quasi<T>, b: Quasi<T>, sign: Part<T>, c: MatMut<T>) -> Departure<Part<T>>
        = schur::sylvester::solve;
}
