//! The Schur form `A = Z T Z^H` of a general matrix, and what is found from it.
//!
//! T is upper triangular. In a real type it may also have blocks of two rows on its diagonal, each with equal
//! diagonal elements and a pair of complex eigenvalues.
//!
//! The part of the matrix that is still being iterated on gets the same operations whether or not the rest of T
//! and Z are wanted, so the eigenvalues have the same bits either way.

pub(crate) mod balance;
pub(crate) mod block;
mod bulge;
mod deflation;
mod francis;
pub(crate) mod hessenberg;
pub(crate) mod multishift;
pub(crate) mod separation;
pub(crate) mod sylvester;
pub(crate) mod vectors;

use std::ops::Range;

use num_traits::Float;
use vitrum_base::{Complex, MatMut, MatRef, Real, Scalar};

/// Passes over rows start at a multiple of this, which is a whole number of any vector.
const ROW_UNIT: usize = 16;

/// A matrix on its way to Schur form. The columns of both views are slices, and may end in extra zeros.
pub(crate) struct Form<'a, T> {
    pub h: MatMut<'a, T>,
    /// It has no rows if it is not wanted.
    pub z: MatMut<'a, T>,
    /// Whether all of T is wanted, and not only its diagonal blocks.
    pub is_whole: bool,
}

impl<T: Scalar> Form<'_, T> {
    /// The first row, and the end of the columns, that work on `block` has to keep up to date.
    fn reach(&self, block: &Range<usize>) -> (usize, usize) {
        if self.is_whole {
            (0, self.h.cols())
        } else {
            (block.start / ROW_UNIT * ROW_UNIT, block.end)
        }
    }
}

/// Below this a number counts as zero beside a matrix of moderate size.
fn tiny<R: Real>() -> R {
    R::min_positive_value() / R::epsilon()
}

/// Whether rows `at - 1` and `at` are one block.
fn is_joined<T: Scalar>(t: MatRef<T>, at: usize) -> bool {
    !T::IS_COMPLEX && at > 0 && at < t.cols() && !t.at(at, at - 1).is_zero()
}

/// The diagonal block that holds a row.
pub(crate) fn block_of<T: Scalar>(t: MatRef<T>, row: usize) -> Range<usize> {
    row - usize::from(is_joined(t, row))..row + 1 + usize::from(is_joined(t, row + 1))
}

/// The eigenvalue at a row. The first of a pair has the positive imaginary part.
pub(crate) fn eigenvalue<T: Scalar>(t: MatRef<T>, row: usize) -> Complex<T::Real> {
    let (diagonal, Range { start, end }) = (t.at(row, row), block_of(t, row));
    if end - start == 1 {
        return complex(diagonal);
    }
    let im = t.at(start, start + 1).abs1().sqrt() * t.at(start + 1, start).abs1().sqrt();
    Complex::new(diagonal.re(), if row == start { im } else { -im })
}

fn complex<T: Scalar>(x: T) -> Complex<T::Real> {
    Complex::new(x.re(), x.im())
}

fn abs1<R: Real>(x: Complex<R>) -> R {
    x.re.abs() + x.im.abs()
}

/// Division that does not square the divisor.
#[inline]
fn quotient<R: Real>(x: Complex<R>, by: Complex<R>) -> Complex<R> {
    let (x, by) = match by.re.abs() >= by.im.abs() {
        true => (x, by),
        false => (Complex::new(x.im, -x.re), Complex::new(by.im, -by.re)),
    };
    let ratio = by.im.over(by.re);
    let size = by.re + by.im * ratio;
    Complex::new((x.re + x.im * ratio).over(size), (x.im - x.re * ratio).over(size))
}

/// Clears what lies below the first subdiagonal.
pub(crate) fn clear_below<T: Scalar>(mut h: MatMut<T>, cols: Range<usize>) {
    cols.for_each(|col| h.slice_mut(col).iter_mut().skip(col + 2).for_each(|it| *it = T::zero()));
}
