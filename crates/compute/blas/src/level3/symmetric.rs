//! Products in which an input or the output is one triangle of a square matrix.
//!
//! A product can itself keep to a triangle of C. Otherwise, halving leaves ordinary products
//! off the diagonal, and small diagonal blocks that go through a dense copy.

use num_traits::Zero;
use vitrum_base::scratch::{self, Slot};
use vitrum_base::tuning::level3::{MAX_SYMMETRIC_BLOCK, max_diagonal_block, max_whole_square};
use vitrum_base::{MatMut, MatRef, Matrix, RawMat, Run, Scalar, Triangle, half};

use super::copy::scale;
use super::real::{self, Element, sizes};
use super::{complex, nested};
use crate::gemm::Diagonals;
use crate::level1::axpby;

/// What the triangle that is not stored is, given the one that is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symmetry {
    /// Its transpose.
    Symmetric,
    /// Its conjugate transpose. The diagonal's imaginary parts are taken as zero, and stored so.
    Hermitian,
}

/// Runs `work` on a dense `size` by `size` block. Without memory, only a small one can be had.
#[inline(never)]
fn with_block<T: Scalar>(size: usize, work: impl FnOnce(MatMut<T>)) -> Option<()> {
    // SAFETY: the buffer holds the block, and `work` writes each element before it reads it.
    scratch::with_nearest(Slot::Diagonal, size * size, |start: *mut T| unsafe {
        work(RawMat::new(Matrix::column_major(start, size), size, size).as_mut());
    })
}

pub(crate) fn multiply<T: Element>(
    run: &Run,
    alpha: T,
    (a, triangle, symmetry): (MatRef<T>, Triangle, Symmetry),
    b: MatRef<T>,
    beta: T,
    mut c: MatMut<T>,
) {
    let ([size, _, k], hermitian) = (sizes(a, b, c.rb()), symmetry == Symmetry::Hermitian);
    assert!(size == k, "A is not square");
    let a = if triangle == Triangle::Lower { a } else { a.transposed().conj_if(hermitian) };
    if c.is_empty() || alpha.is_zero() {
        return scale(run, beta, c);
    }
    let expanded = |dense: MatMut<T>| {
        let (from, to) = (a.raw(), dense.raw());
        // SAFETY: both are square and of one size. This is packing, where checks show in the time.
        unsafe {
            for col in 0..size {
                for row in col..size {
                    to.set(row, col, from.get(row, col));
                    to.set(col, row, from.get(row, col).conj_if(hermitian));
                }
                if hermitian {
                    to.set(col, col, T::from_real(from.get(col, col).re()));
                }
            }
        }
        nested::gemm(run, alpha, dense.rb(), b, beta, c.rb_mut());
    };
    if size <= MAX_SYMMETRIC_BLOCK && with_block(size, expanded).is_some() {
        return;
    }
    let at = half(size);
    let ([[first, _], [below, second]], b) = (a.quarters(at), b.split_rows(at));
    let [mut top, mut bottom] = c.split_rows(at);
    multiply(run, alpha, (first, Triangle::Lower, symmetry), b[0], beta, top.rb_mut());
    multiply(run, alpha, (second, Triangle::Lower, symmetry), b[1], beta, bottom.rb_mut());
    nested::gemm(run, alpha, below.transposed().conj_if(hermitian), b[1], T::one(), top);
    nested::gemm(run, alpha, below, b[0], T::one(), bottom);
}

pub(crate) fn update<T: Element>(
    run: &Run,
    alpha: T,
    a: MatRef<T>,
    b: MatRef<T>,
    beta: T,
    (mut c, triangle, symmetry): (MatMut<T>, Triangle, Symmetry),
) {
    let ([size, n, k], lanes) = (sizes(a, b, c.rb()), run.target.lanes::<T>());
    assert!(size == n, "C is not square");
    if size == 0 || ((alpha.is_zero() || k == 0) && beta.is_one()) {
        return;
    }
    let max_square = max_whole_square(lanes, k, a.raw().matrix.has_contiguous_columns());
    if !T::IS_COMPLEX && !c.raw().matrix.is_strided() && size > max_square {
        return nested::logged(run, "gemmt", [size, n, k], [alpha, beta], |run| {
            real::gemm_within(run, [alpha, beta], [a, b], c, Diagonals::of(triangle), false);
        });
    }
    let is_plain = k > 0 && !alpha.is_zero() && beta.im().is_zero() && !c.raw().matrix.is_strided();
    if T::IS_COMPLEX && is_plain && size > max_square {
        return nested::logged(run, "gemmt", [size, n, k], [alpha, beta], |run| {
            let (factors, mut c, triangle) = match c.raw().matrix.has_contiguous_columns() {
                true => ([a, b], c, triangle),
                false => ([b.transposed(), a.transposed()], c.transposed(), triangle.flipped()),
            };
            let make_real = |c: &mut MatMut<T>| {
                (0..size).for_each(|at| c[(at, at)] = T::from_real(c[(at, at)].re()))
            };
            let is_hermitian = symmetry == Symmetry::Hermitian;
            if is_hermitian && !beta.is_zero() {
                make_real(&mut c);
            }
            complex::gemm_on_triangle(run, alpha, factors, beta.re(), (c.rb_mut(), triangle));
            if is_hermitian {
                make_real(&mut c);
            }
        });
    }
    let through_copy = |mut dense: MatMut<T>| {
        let by_rows = c.prefers_rows();
        nested::gemm(run, alpha, a, b, T::zero(), dense.rb_mut().transposed_if(by_rows));
        let triangle = if by_rows { triangle.flipped() } else { triangle };
        add_triangle(
            run,
            dense.rb(),
            beta,
            (c.rb_mut().transposed_if(by_rows), triangle, symmetry),
        );
    };
    if size <= max_diagonal_block(lanes) && with_block(size, through_copy).is_some() {
        return;
    }
    let at = half(size);
    let ([[first, above], [below, second]], a, b) =
        (c.quarters(at), a.split_rows(at), b.split_cols(at));
    update(run, alpha, a[0], b[0], beta, (first, triangle, symmetry));
    match triangle {
        Triangle::Lower => nested::gemm(run, alpha, a[1], b[0], beta, below),
        Triangle::Upper => nested::gemm(run, alpha, a[0], b[1], beta, above),
    }
    update(run, alpha, a[1], b[1], beta, (second, triangle, symmetry));
}

/// `C = dense + beta C` on one triangle.
fn add_triangle<T: Scalar>(
    run: &Run,
    dense: MatRef<T>,
    beta: T,
    (c, triangle, symmetry): (MatMut<T>, Triangle, Symmetry),
) {
    let hermitian = T::IS_COMPLEX && symmetry == Symmetry::Hermitian;
    for (col, mut c) in c.columns().enumerate() {
        let rows = if triangle == Triangle::Lower { col..c.len() } else { 0..col + 1 };
        if hermitian && !beta.is_zero() {
            c[col] = T::from_real(c[col].re());
        }
        axpby(run, T::one(), dense.col(col).part(rows.clone()), beta, c.rb_mut().part(rows));
        if hermitian {
            c[col] = T::from_real(c[col].re());
        }
    }
}
