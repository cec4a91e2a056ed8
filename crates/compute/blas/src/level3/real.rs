//! From checked views to the real product.

use vitrum_base::{MatMut, MatRef, Run};

use crate::gemm::{Diagonals, Gemm, Product};
use crate::level2::Level2;

/// A scalar whose real type has kernels.
pub trait Element: Level2<Real: Gemm> {}

impl<T: Level2<Real: Gemm>> Element for T {}

/// The sizes m, n and k of `C = A B`. It panics if they do not match.
#[inline(always)]
pub(super) fn sizes<T>(a: MatRef<T>, b: MatRef<T>, c: MatRef<T>) -> [usize; 3] {
    let (m, n, k) = (c.rows(), c.cols(), a.cols());
    assert!(a.rows() == m && b.cols() == n && b.rows() == k, "the sizes do not match");
    [m, n, k]
}

#[inline(always)]
pub(crate) fn gemm<T: Element>(
    run: &Run,
    alpha: T,
    a: MatRef<T>,
    b: MatRef<T>,
    beta: T,
    c: MatMut<T>,
) {
    gemm_within(run, [alpha, beta], [a, b], c, Diagonals::ALL, false);
}

/// The same, with the [`Product`]'s `kept` and `is_part`. `T` must be its own real type.
#[inline(always)]
pub(super) fn gemm_within<T: Element>(
    run: &Run,
    [alpha, beta]: [T; 2],
    [a, b]: [MatRef<T>; 2],
    c: MatMut<T>,
    kept: Diagonals,
    is_part: bool,
) {
    assert!(!T::IS_COMPLEX);
    let matrices = [a.raw().matrix.cast(), b.raw().matrix.cast(), c.raw().matrix.cast()];
    let whole = Product::new(sizes(a, b, c.rb()), [alpha.re(), beta.re()], matrices);
    // SAFETY: the sizes match, and the borrows keep C apart from the others.
    run.include(unsafe { T::Real::gemm(run.target, &Product { kept, is_part, ..whole }) });
}
