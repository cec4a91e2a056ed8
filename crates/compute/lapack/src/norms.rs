//! The norms of general, triangular and symmetric matrices. Each is NaN if an element that counts is.

use std::hint::black_box;
use std::ops::Range;

use num_traits::{Float, One, Zero};
use vitrum_base::{MatRef, Real, Run, Scalar, Triangle, VecRef, blocks, real};
use vitrum_blas::{Blas, Symmetry, level1};

use crate::range;

/// A measure of a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Norm {
    /// The largest absolute value of an element.
    Max,
    /// The largest sum of absolute values in a column.
    One,
    /// The largest such sum in a row.
    Infinity,
    /// The root of the sum of squares.
    Frobenius,
}

/// What a matrix's stored elements stand for.
#[derive(Clone, Copy)]
pub enum Shape {
    /// Themselves.
    General,
    /// A triangle or a trapezoid, and whether its diagonal is taken as ones.
    Triangular(Triangle, bool),
    /// One half of the matrix.
    Half(Triangle, Symmetry),
}

impl Shape {
    fn transposed(self) -> Self {
        match self {
            Self::General => self,
            Self::Triangular(triangle, unit) => Self::Triangular(triangle.flipped(), unit),
            Self::Half(triangle, symmetry) => Self::Half(triangle.flipped(), symmetry),
        }
    }

    /// A column's rows, less the one on a triangle's diagonal.
    fn rows(self, col: usize, rows: usize) -> Range<usize> {
        match self {
            Self::General => 0..rows,
            Self::Triangular(Triangle::Upper, _) | Self::Half(Triangle::Upper, _) => {
                0..col.min(rows)
            }
            _ => rows.min(col + 1)..rows,
        }
    }

    /// The absolute value of what [`Self::rows`] leaves out.
    fn diagonal<T: Scalar>(self, a: MatRef<T>, at: usize) -> T::Real {
        match self {
            _ if at >= a.rows().min(a.cols()) => T::Real::zero(),
            Self::General => T::Real::zero(),
            Self::Triangular(_, true) => T::Real::one(),
            Self::Half(_, Symmetry::Hermitian) => a.at(at, at).re().abs(),
            _ => length(a.at(at, at)),
        }
    }
}

/// The length of `(x, y)`, which is NaN if either is. Only the ends of the range pay for the library's.
#[inline]
pub(crate) fn hypot<R: Real>(x: R, y: R) -> R {
    let bound: R = real(if size_of::<R>() == 4 { 1e15 } else { 1e140 });
    match x.abs().max(y.abs()) {
        _ if x.is_nan() || y.is_nan() => R::nan(),
        size if size < bound && size > bound.recip() => {
            // Otherwise the compiler may square them before it has looked.
            let (x, y) = (black_box(x), black_box(y));
            (x * x + y * y).sqrt()
        }
        _ => x.hypot(y),
    }
}

/// The absolute value, by [`hypot`].
#[inline]
pub(crate) fn length<T: Scalar>(x: T) -> T::Real {
    if T::IS_COMPLEX { hypot(x.re(), x.im()) } else { x.re().abs() }
}

/// The sum of absolute values.
pub(crate) fn sum<T: Blas>(run: &Run, x: VecRef<T>) -> T::Real {
    match T::IS_COMPLEX {
        true => x.iter().fold(T::Real::zero(), |sum, it| sum + length(it)),
        false => level1::abs_sum(run, x),
    }
}

fn larger<R: Real>(x: R, y: R) -> R {
    if x.is_nan() || y.is_nan() { R::nan() } else { x.max(y) }
}

pub(crate) fn norm<T: Blas>(run: &Run, norm: Norm, a: MatRef<T>, shape: Shape) -> T::Real {
    let (by_rows, zero) = (a.prefers_rows(), T::Real::zero());
    let (a, shape) = if by_rows { (a.transposed(), shape.transposed()) } else { (a, shape) };
    let (rows, is_half) = (a.rows(), matches!(shape, Shape::Half(..)));
    let column = |col| a.col(col).part(shape.rows(col, rows));
    let diagonal = |at| shape.diagonal(a, at);
    let largest = |of: &dyn Fn(usize) -> T::Real| (0..a.cols()).map(of).fold(zero, larger);
    match norm {
        Norm::Max if T::IS_COMPLEX => {
            largest(&|col| column(col).iter().map(length).fold(diagonal(col), larger))
        }
        Norm::Max => largest(&|col| {
            larger(range::largest(run, column(col).into_column(), None), diagonal(col))
        }),
        Norm::Frobenius => {
            let off = (0..a.cols()).map(|col| level1::norm(run, column(col))).fold(zero, hypot);
            let off = if is_half { hypot(off, off) } else { off };
            (0..a.cols()).map(diagonal).filter(|it| !it.is_zero()).fold(off, hypot)
        }
        _ if !is_half && (norm == Norm::One) != by_rows => {
            largest(&|col| sum(run, column(col)) + diagonal(col))
        }
        _ => blocks(rows, 256).fold(zero, |most, block| {
            let mut sums = [zero; 256];
            for col in 0..a.cols() {
                let stored = shape.rows(col, rows);
                let own = stored.start.max(block.start)..stored.end.min(block.end);
                if !own.is_empty() {
                    let (sums, x) = (&mut sums[own.start - block.start..], a.col(col).part(own));
                    match x.into_slice() {
                        Some(x) => sums.iter_mut().zip(x).for_each(|(sum, &it)| *sum += length(it)),
                        None => {
                            sums.iter_mut().zip(x.iter()).for_each(|(sum, it)| *sum += length(it))
                        }
                    }
                }
            }
            let mirrored = |row| if is_half { sum(run, column(row)) } else { zero };
            block.zip(sums).map(|(row, sum)| sum + diagonal(row) + mirrored(row)).fold(most, larger)
        }),
    }
}
