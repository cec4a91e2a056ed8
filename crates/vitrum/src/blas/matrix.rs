//! Products with a matrix. For a special matrix on the right, transpose every operand.

use vitrum_base::{RawMat, Run, VecMut, VecRef};
use vitrum_blas::{self as blas, Symmetry};
use vitrum_matmul::narrow::relaxed_gemm;

use crate::call::Routine;
use crate::{Execution, MatMut, MatRef, Result, Scalar, Triangle, Triangular};

/// Checks, runs and logs some form of `c = alpha * a * b + beta * c`.
#[inline(always)]
fn multiply<T: Scalar>(
    routine: Routine<T>,
    [alpha, beta]: [T; 2],
    [a, b, c]: [RawMat<T>; 3],
    work: impl FnOnce(&Run),
) -> Result<Execution> {
    let (m, n, k) = (a.rows, b.cols, a.cols);
    routine.expect_size("b", b, k, n)?;
    routine.expect_size("c", c, m, n)?;
    let describe = |_: &()| {
        [
            ("layout", "strided".into()),
            ("m", m.into()),
            ("n", n.into()),
            ("k", k.into()),
            ("alpha", alpha.value()),
            ("rsa", a.matrix.row_stride.into()),
            ("csa", a.matrix.col_stride.into()),
            ("rsb", b.matrix.row_stride.into()),
            ("csb", b.matrix.col_stride.into()),
            ("beta", beta.value()),
            ("rsc", c.matrix.row_stride.into()),
            ("csc", c.matrix.col_stride.into()),
        ]
    };
    Ok(routine.run(work, describe).1)
}

/// Computes `c = alpha * a * b + beta * c`, and says how.
///
/// With `beta` zero, `c` is not read; with `alpha` zero, `a` and `b` are not. The result has the
/// same bits at any thread count. A large `f32` product heeds the default math mode.
///
/// # Errors
/// `InvalidArguments`, with `c` untouched, if the sizes do not match.
pub fn gemm<'a, T: Scalar>(
    alpha: T,
    a: impl Into<MatRef<'a, T>>,
    b: impl Into<MatRef<'a, T>>,
    beta: T,
    c: impl Into<MatMut<'a, T>>,
) -> Result<Execution> {
    let (a, b, c) = (a.into().0, b.into().0, c.into().0);
    let shapes = [a.raw(), b.raw(), c.raw()];
    let work = |run: &Run| relaxed_gemm(run, alpha, a, b, beta, c);
    multiply(Routine::new("gemm"), [alpha, beta], shapes, work)
}

/// Computes `y = alpha * a * x + beta * y`.
///
/// # Errors
/// `InvalidArguments`, with `y` untouched, if the sizes do not match.
pub fn gemv<'a, T: Scalar>(
    alpha: T,
    a: impl Into<MatRef<'a, T>>,
    x: &[T],
    beta: T,
    y: &mut [T],
) -> Result<Execution> {
    let (routine, a) = (Routine::new("gemv"), a.into().0);
    routine.expect_length("x", x.len(), a.cols())?;
    routine.expect_length("y", y.len(), a.rows())?;
    let (x, y) = (VecRef::new(x).into_column(), VecMut::new(y).into_column());
    let shapes = [a.raw(), x.raw(), y.raw()];
    let work = |run: &Run| blas::gemm(run, alpha, a, x, beta, y);
    multiply(routine, [alpha, beta], shapes, work)
}

/// Computes one triangle of `c = alpha * a * b + beta * c`, in half the time of the whole. The
/// other triangle is neither read nor written.
///
/// With `a.t()` or `a.h()` as `b`, this is BLAS's `syrk` or `herk`:
///
/// ```
/// use vitrum::{MatMut, MatRef, Triangle, gemmt};
///
/// let (a, mut c) = (MatRef::row_major(&[1.0, 2.0, 3.0, 4.0], 2, 2)?, [0.0; 4]);
/// gemmt(Triangle::Lower, 1.0, a, a.t(), 0.0, MatMut::row_major(&mut c, 2, 2)?)?;
/// assert_eq!(c, [5.0, 0.0, 11.0, 25.0]);
/// # Ok::<(), vitrum::Error>(())
/// ```
///
/// # Errors
/// `InvalidArguments`, with `c` untouched, if it is not square or the sizes do not match.
pub fn gemmt<'a, T: Scalar>(
    triangle: Triangle,
    alpha: T,
    a: impl Into<MatRef<'a, T>>,
    b: impl Into<MatRef<'a, T>>,
    beta: T,
    c: impl Into<MatMut<'a, T>>,
) -> Result<Execution> {
    let (a, b, c) = (a.into().0, b.into().0, c.into().0);
    let shapes = [a.raw(), b.raw(), c.raw()];
    let routine = Routine::new("gemmt");
    routine.expect_size("c", c.raw(), c.rows(), c.rows())?;
    let half = (c, triangle.inner(), Symmetry::Symmetric);
    let work = |run: &Run| blas::triangle_update(run, alpha, a, b, beta, half);
    multiply(routine, [alpha, beta], shapes, work)
}

/// Computes `c = alpha * a * b + beta * c`, where `a` is Hermitian (symmetric, if real) and only the
/// given triangle of it is read.
///
/// # Errors
/// `InvalidArguments`, with `c` untouched, if `a` is not square or the sizes do not match.
pub fn hemm<'a, T: Scalar>(
    triangle: Triangle,
    alpha: T,
    a: impl Into<MatRef<'a, T>>,
    b: impl Into<MatRef<'a, T>>,
    beta: T,
    c: impl Into<MatMut<'a, T>>,
) -> Result<Execution> {
    let (a, b, c) = (a.into().0, b.into().0, c.into().0);
    let shapes = [a.raw(), b.raw(), c.raw()];
    let (routine, half) =
        (Routine::by_type("symm", "hemm"), (a, triangle.inner(), Symmetry::Hermitian));
    routine.expect_size("a", a.raw(), a.rows(), a.rows())?;
    let work = |run: &Run| blas::symmetric_multiply(run, alpha, half, b, beta, c);
    multiply(routine, [alpha, beta], shapes, work)
}

fn triangular<T: Scalar>(
    solve: bool,
    alpha: T,
    a: Triangular<T>,
    b: MatMut<T>,
) -> Result<Execution> {
    let (routine, inner) = (Routine::<T>::new(if solve { "trsm" } else { "trmm" }), a.inner());
    let (m, n) = (inner.matrix.rows(), b.cols());
    routine.expect_size("a", inner.matrix.raw(), m, m)?;
    routine.expect_size("b", b.0.raw(), m, n)?;
    let apply = if solve { blas::triangular_solve } else { blas::triangular_multiply };
    let work = |run: &Run| apply(run, alpha, inner, b.0);
    let describe = |_: &()| {
        [
            ("layout", "strided".into()),
            ("uplo", a.triangle.letter().into()),
            ("diag", if a.unit { "U" } else { "N" }.into()),
            ("m", m.into()),
            ("n", n.into()),
            ("alpha", alpha.value()),
        ]
    };
    Ok(routine.run(work, describe).1)
}

/// Computes `b = alpha * a * b`.
///
/// # Errors
/// `InvalidArguments`, with `b` untouched, if `a` is not square or the sizes do not match.
pub fn trmm<'a, T: Scalar>(
    alpha: T,
    a: Triangular<'_, T>,
    b: impl Into<MatMut<'a, T>>,
) -> Result<Execution> {
    triangular(false, alpha, a, b.into())
}

/// Solves `a * x = alpha * b`, and leaves `x` in `b`. A zero on the diagonal gives infinities.
///
/// ```
/// use vitrum::{MatMut, MatRef, Triangle, trsm};
///
/// let (a, mut b) = (MatRef::row_major(&[2.0, 1.0, 0.0, 4.0], 2, 2)?, [4.0, 8.0]);
/// trsm(1.0, a.triangle(Triangle::Upper), MatMut::col_major(&mut b, 2, 1)?)?;
/// assert_eq!(b, [1.0, 2.0]);
/// # Ok::<(), vitrum::Error>(())
/// ```
///
/// # Errors
/// `InvalidArguments`, with `b` untouched, if `a` is not square or the sizes do not match.
pub fn trsm<'a, T: Scalar>(
    alpha: T,
    a: Triangular<'_, T>,
    b: impl Into<MatMut<'a, T>>,
) -> Result<Execution> {
    triangular(true, alpha, a, b.into())
}
