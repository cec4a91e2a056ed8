//! Products in which an input or the output is one triangle of a square matrix.
//!
//! The real product can itself keep to a triangle of C. Otherwise, halving leaves ordinary products
//! off the diagonal, and small diagonal blocks that go through a dense copy.

use super::{inner_gemm, nested, real_gemm, real_product};
use crate::gemm::Diagonals;
use crate::level1::axpby;
use crate::scratch::{self, Purpose};
use crate::view::half;
use crate::{Product, Run, Scalar, Triangle, View};

/// What the triangle that is not stored is, given the one that is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symmetry {
    /// Its transpose.
    Symmetric,
    /// Its conjugate transpose. The diagonal's imaginary parts are taken as zero, and stored so.
    Hermitian,
}

/// Runs `work` on a dense `size` by `size` block. Without memory, only a 1 by 1 block can be had.
fn with_block<T: Scalar>(size: usize, work: impl FnOnce(View<T>)) -> Option<()> {
    if size == 1 {
        let mut element = T::zero();
        work(View::dense(&raw mut element, 1, 1));
        return Some(());
    }
    scratch::with(Purpose::Diagonal, size * size, |room: *mut T| {
        work(View::dense(room, size, size))
    })
}

/// `C = alpha A B + beta C`, where `a` holds one triangle of A.
pub unsafe fn symmetric_multiply<T: Scalar>(
    run: &Run,
    alpha: T,
    (a, triangle, symmetry): (View<T>, Triangle, Symmetry),
    b: View<T>,
    beta: T,
    c: View<T>,
) {
    /// Deep enough for the product to run at full speed.
    const LEAF: usize = 128;
    let hermitian = symmetry == Symmetry::Hermitian;
    let mirror = |view: View<T>| view.transposed().conj_if(hermitian);
    let a = if triangle == Triangle::Lower { a } else { mirror(a) };
    // SAFETY: the rule of `View`. Only the lower triangle of `a` is read.
    unsafe {
        if c.is_empty() || alpha.is_zero() {
            return super::scale(run, beta, c);
        }
        let expanded = |dense: View<T>| {
            for col in 0..a.cols {
                for row in col..a.rows {
                    dense.set(row, col, a.get(row, col));
                    dense.set(col, row, a.get(row, col).conj_if(hermitian));
                }
                if hermitian {
                    dense.set(col, col, T::from_real(a.get(col, col).re()));
                }
            }
            inner_gemm(run, alpha, dense, b, beta, c);
        };
        if a.rows <= LEAF && with_block(a.rows, expanded).is_some() {
            return;
        }
        let at = half(a.rows);
        let ([[first, _], [below, second]], b, c) =
            (a.quarters(at), b.split_rows(at), c.split_rows(at));
        symmetric_multiply(run, alpha, (first, Triangle::Lower, symmetry), b[0], beta, c[0]);
        symmetric_multiply(run, alpha, (second, Triangle::Lower, symmetry), b[1], beta, c[1]);
        inner_gemm(run, alpha, mirror(below), b[1], T::one(), c[0]);
        inner_gemm(run, alpha, below, b[0], T::one(), c[1]);
    }
}

/// `C = alpha A B + beta C` on one triangle of C. The other is neither read nor written.
pub unsafe fn triangle_update<T: Scalar>(
    run: &Run,
    alpha: T,
    a: View<T>,
    b: View<T>,
    beta: T,
    (c, triangle, symmetry): (View<T>, Triangle, Symmetry),
) {
    let adds = !alpha.is_zero() && a.cols > 0;
    if c.is_empty() || (!adds && beta.is_one()) {
        return;
    }
    // Half of a diagonal block's work is wasted, but smaller products run slower.
    let leaf = (8 * run.target.lanes::<T>()).max(32);
    // Up to here the whole square costs less than the triangle's edge, and more so with no packing.
    let is_direct = a.cols <= 32 || a.matrix.has_contiguous_columns();
    let most_whole = (3 * run.target.lanes::<T>()).max(if is_direct { 28 } else { 0 });
    // SAFETY: the rule of `View`.
    unsafe {
        let through_copy = |dense: View<T>| {
            let dense = if c.prefers_rows() { dense.transposed() } else { dense };
            inner_gemm(run, alpha, a, b, T::zero(), dense);
            add_triangle(run, dense, beta, (c, triangle, symmetry));
        };
        if !T::IS_COMPLEX && !c.matrix.is_strided() && c.rows > most_whole {
            let product =
                Product { kept: Diagonals::of(triangle), ..real_product(alpha, a, b, beta, c) };
            let sizes = [c.rows, c.cols, a.cols];
            return nested(run, "gemmt", sizes, [alpha, beta], |run| real_gemm::<T>(run, &product));
        }
        if c.rows <= leaf && with_block(c.rows, through_copy).is_some() {
            return;
        }
        let at = half(c.rows);
        let ([[first, above], [below, second]], a, b) =
            (c.quarters(at), a.split_rows(at), b.split_cols(at));
        triangle_update(run, alpha, a[0], b[0], beta, (first, triangle, symmetry));
        match triangle {
            Triangle::Lower => inner_gemm(run, alpha, a[1], b[0], beta, below),
            Triangle::Upper => inner_gemm(run, alpha, a[0], b[1], beta, above),
        }
        triangle_update(run, alpha, a[1], b[1], beta, (second, triangle, symmetry));
    }
}

/// `C = dense + beta C` on one triangle.
unsafe fn add_triangle<T: Scalar>(
    run: &Run,
    dense: View<T>,
    beta: T,
    (c, triangle, symmetry): (View<T>, Triangle, Symmetry),
) {
    let (dense, c, triangle) = match c.prefers_rows() {
        true => (dense.transposed(), c.transposed(), triangle.flipped()),
        false => (dense, c, triangle),
    };
    let hermitian = T::IS_COMPLEX && symmetry == Symmetry::Hermitian;
    for col in 0..c.cols {
        let rows = if triangle == Triangle::Lower { col..c.rows } else { 0..col + 1 };
        // SAFETY: the rule of `View`.
        unsafe {
            let make_real = || c.set(col, col, T::from_real(c.get(col, col).re()));
            if hermitian && !beta.is_zero() {
                make_real();
            }
            axpby(run, T::one(), dense.col(col).part(rows.clone()), beta, c.col(col).part(rows));
            if hermitian {
                make_real();
            }
        }
    }
}
