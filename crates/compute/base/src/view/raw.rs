//! Sized views that borrow nothing, and check their bounds only in builds with debug assertions.

use std::ops::Range;

use super::Matrix;
use crate::Scalar;

/// A matrix.
///
/// Unsafe functions that take raw views have one rule: the sizes match, the elements exist, and no
/// element of an output is another element of any operand. Outputs are never conjugated.
#[derive(Debug)]
pub struct RawMat<T> {
    pub matrix: Matrix<T>,
    pub rows: usize,
    pub cols: usize,
    /// Whether elements are conjugated as they are read.
    pub conj: bool,
}

// Deriving these would ask the same of `T`.
impl<T> Copy for RawMat<T> {}
impl<T> Clone for RawMat<T> {
    fn clone(&self) -> Self {
        *self
    }
}

/// A vector, under the rule of [`RawMat`].
#[derive(Clone, Copy, Debug)]
pub struct RawVec<T> {
    pub start: *mut T,
    pub len: usize,
    pub stride: isize,
    pub conj: bool,
}

// SAFETY: as for `Matrix`, this is only an address.
unsafe impl<T: Sync> Sync for RawVec<T> {}

impl<T> RawMat<T> {
    #[inline(always)]
    pub fn new(matrix: Matrix<T>, rows: usize, cols: usize) -> Self {
        Self { matrix, rows, cols, conj: false }
    }

    #[inline(always)]
    pub fn transposed(self) -> Self {
        Self { matrix: self.matrix.transposed(), rows: self.cols, cols: self.rows, ..self }
    }

    #[inline(always)]
    pub fn conj_if(self, wanted: bool) -> Self {
        Self { conj: self.conj != wanted, ..self }
    }

    #[inline(always)]
    pub fn part(self, rows: Range<usize>, cols: Range<usize>) -> Self {
        debug_assert!(rows.start <= rows.end && rows.end <= self.rows, "rows out of bounds");
        debug_assert!(cols.start <= cols.end && cols.end <= self.cols, "columns out of bounds");
        let matrix = self.matrix.from(rows.start, cols.start);
        Self { matrix, rows: rows.end - rows.start, cols: cols.end - cols.start, ..self }
    }

    #[inline(always)]
    pub fn col(self, col: usize) -> RawVec<T> {
        debug_assert!(col < self.cols, "column out of bounds");
        let Self { matrix, rows: len, conj, .. } = self;
        RawVec { start: matrix.at(0, col), len, stride: matrix.row_stride, conj }
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.rows == 0 || self.cols == 0
    }
}

impl<T: Scalar> RawMat<T> {
    #[inline(always)]
    pub unsafe fn get(self, row: usize, col: usize) -> T {
        // SAFETY: the caller vouches for the element.
        unsafe { self.col(col).get(row) }
    }

    #[inline(always)]
    pub unsafe fn set(self, row: usize, col: usize, value: T) {
        // SAFETY: the caller vouches for the element.
        unsafe { self.col(col).at(row).write(value) }
    }
}

impl<T: Scalar> RawVec<T> {
    /// As in BLAS, a negative stride starts at the far end of the array at `lowest`.
    #[inline(always)]
    pub fn new(lowest: *const T, len: usize, stride: isize) -> Self {
        let mut start = lowest.cast_mut();
        if stride < 0 {
            crate::seldom();
            start = start.wrapping_offset(
                (len.saturating_sub(1) as isize).wrapping_mul(stride).wrapping_neg(),
            );
        }
        Self { start, len, stride, conj: false }
    }

    #[inline(always)]
    pub fn conj_if(self, wanted: bool) -> Self {
        Self { conj: self.conj != wanted, ..self }
    }

    /// The address of an element.
    #[inline(always)]
    pub fn at(self, index: usize) -> *mut T {
        self.part(index..index + 1).start
    }

    #[inline(always)]
    pub fn part(self, range: Range<usize>) -> Self {
        debug_assert!(range.start <= range.end && range.end <= self.len, "elements out of bounds");
        let start = self.start.wrapping_offset((range.start as isize).wrapping_mul(self.stride));
        Self { start, len: range.end - range.start, ..self }
    }

    #[inline(always)]
    pub unsafe fn get(self, index: usize) -> T {
        // SAFETY: the caller vouches for the element.
        unsafe { self.at(index).read() }.conj_if(self.conj)
    }
}
