//! Products and solves with a triangular matrix on the left. For the right, transpose both.

use super::{inner_gemm, leaf, scale};
use crate::view::half;
use crate::{Run, Scalar, Triangle, Triangular, View, level2};

/// `B = alpha A B`
pub unsafe fn triangular_multiply<T: Scalar>(run: &Run, alpha: T, a: Triangular<T>, b: View<T>) {
    // SAFETY: passed on.
    unsafe { scaled::<T, false>(run, alpha, a, b) }
}

/// Solves `A X = alpha B`, and leaves X in B.
pub unsafe fn triangular_solve<T: Scalar>(run: &Run, alpha: T, a: Triangular<T>, b: View<T>) {
    // SAFETY: passed on.
    unsafe { scaled::<T, true>(run, alpha, a, b) }
}

unsafe fn scaled<T: Scalar, const SOLVE: bool>(run: &Run, alpha: T, a: Triangular<T>, b: View<T>) {
    // SAFETY: passed on.
    unsafe {
        scale(run, alpha, b);
        if alpha.is_zero() || b.is_empty() {
            return;
        }
        // Products beat the leaf, but not by the extra passes of a single cut.
        let leaf_rows = leaf::MOST_ROWS / if b.rows <= leaf::MOST_ROWS { 1 } else { 2 };
        halving::<T, SOLVE>(run, a, b, leaf_rows);
    }
}

unsafe fn by_leaf<T: Scalar, const SOLVE: bool>(run: &Run, a: Triangular<T>, b: View<T>) {
    let leaves = T::leaves();
    let leaf = if SOLVE { leaves.triangular_solve } else { leaves.triangular_multiply };
    let by_column = if SOLVE { level2::triangular_solve } else { level2::triangular_multiply };
    // SAFETY: passed on.
    unsafe {
        if b.cols == 1 || !leaf(run, a, None, b) {
            (0..b.cols).for_each(|col| by_column(run, a.into(), a.unit, b.col(col)));
        }
    }
}

unsafe fn halving<T: Scalar, const SOLVE: bool>(
    run: &Run,
    a: Triangular<T>,
    b: View<T>,
    leaf_rows: usize,
) {
    if b.rows <= leaf_rows {
        // SAFETY: passed on.
        return unsafe { by_leaf::<T, SOLVE>(run, a, b) };
    }
    let at = half(b.rows);
    let ([[first, above], [below, second]], [top, bottom]) =
        (a.view.quarters(at), b.split_rows(at));
    // One half of the result needs only its own half of B, and the other needs both.
    let (alone, coupling, coupled) = match a.triangle {
        Triangle::Lower => ((first, top), below, (second, bottom)),
        Triangle::Upper => ((second, bottom), above, (first, top)),
    };
    // SAFETY: the rule of `View`.
    unsafe {
        let recurse = |(view, b)| halving::<T, SOLVE>(run, Triangular { view, ..a }, b, leaf_rows);
        recurse(if SOLVE { alone } else { coupled });
        let sign = if SOLVE { -T::one() } else { T::one() };
        inner_gemm(run, sign, coupling, alone.1, T::one(), coupled.1);
        recurse(if SOLVE { coupled } else { alone });
    }
}
