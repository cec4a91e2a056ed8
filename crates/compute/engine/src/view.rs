//! Sized views, in which transposing and conjugating cost nothing.
#![allow(missing_docs, reason = "the names are the field's own")]

use std::ops::Range;

use crate::{Matrix, Scalar};

/// A matrix.
///
/// Every unsafe routine that takes views has one rule: their sizes match, their elements exist, and
/// no element of an output is another element of any operand. Outputs are never conjugated.
#[derive(Clone, Copy, Debug)]
pub struct View<T> {
    pub matrix: Matrix<T>,
    pub rows: usize,
    pub cols: usize,
    /// Whether elements are conjugated as they are read.
    pub conj: bool,
}

/// A vector, under the rule of [`View`].
#[derive(Clone, Copy, Debug)]
pub struct Vector<T> {
    pub start: *mut T,
    pub len: usize,
    pub stride: isize,
    pub conj: bool,
}

// SAFETY: as for `Matrix`.
unsafe impl<T: Sync> Sync for Vector<T> {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Triangle {
    Lower,
    Upper,
}

/// One triangle of a square view. The other is never read, nor is a unit diagonal.
#[derive(Clone, Copy, Debug)]
pub struct Triangular<T> {
    pub view: View<T>,
    pub triangle: Triangle,
    pub unit: bool,
}

impl<T: Scalar> View<T> {
    #[inline(always)]
    pub fn new(matrix: Matrix<T>, rows: usize, cols: usize) -> Self {
        Self { matrix, rows, cols, conj: false }
    }

    /// Columns laid end to end.
    #[inline(always)]
    pub fn dense(start: *const T, rows: usize, cols: usize) -> Self {
        Self::new(Matrix::column_major(start, rows), rows, cols)
    }

    #[inline(always)]
    pub fn transposed(self) -> Self {
        Self { matrix: self.matrix.transposed(), rows: self.cols, cols: self.rows, ..self }
    }

    #[inline(always)]
    pub fn conj_if(self, wanted: bool) -> Self {
        Self { conj: self.conj != wanted, ..self }
    }

    /// The conjugate transpose.
    #[inline(always)]
    pub fn adjoint(self) -> Self {
        self.transposed().conj_if(true)
    }

    #[inline(always)]
    pub fn part(self, rows: Range<usize>, cols: Range<usize>) -> Self {
        let matrix = self.matrix.from(rows.start, cols.start);
        Self { matrix, rows: rows.end - rows.start, cols: cols.end - cols.start, ..self }
    }

    #[inline(always)]
    pub fn row_range(self, rows: Range<usize>) -> Self {
        self.part(rows, 0..self.cols)
    }

    #[inline(always)]
    pub fn col_range(self, cols: Range<usize>) -> Self {
        self.part(0..self.rows, cols)
    }

    #[inline(always)]
    pub fn split_rows(self, at: usize) -> [Self; 2] {
        [self.row_range(0..at), self.row_range(at..self.rows)]
    }

    #[inline(always)]
    pub fn split_cols(self, at: usize) -> [Self; 2] {
        [self.col_range(0..at), self.col_range(at..self.cols)]
    }

    /// The four blocks around the diagonal's element `at`, row by row.
    #[inline(always)]
    pub fn quarters(self, at: usize) -> [[Self; 2]; 2] {
        let [top, bottom] = self.split_rows(at);
        [top.split_cols(at), bottom.split_cols(at)]
    }

    #[inline(always)]
    pub fn col(self, col: usize) -> Vector<T> {
        let Self { matrix, rows: len, conj, .. } = self;
        Vector { start: matrix.at(0, col), len, stride: matrix.row_stride, conj }
    }

    #[inline(always)]
    pub fn row(self, row: usize) -> Vector<T> {
        self.transposed().col(row)
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.rows == 0 || self.cols == 0
    }

    /// Whether it is better walked along its rows.
    #[inline(always)]
    pub fn prefers_rows(self) -> bool {
        self.matrix.col_stride.unsigned_abs() < self.matrix.row_stride.unsigned_abs()
    }

    #[inline(always)]
    pub unsafe fn get(self, row: usize, col: usize) -> T {
        // SAFETY: the caller vouches for the element.
        unsafe { self.matrix.at(row, col).read() }.conj_if(self.conj)
    }

    #[inline(always)]
    pub unsafe fn set(self, row: usize, col: usize, value: T) {
        // SAFETY: the caller vouches for the element.
        unsafe { self.matrix.at(row, col).write(value) }
    }
}

impl<T: Scalar> Vector<T> {
    /// As in BLAS, a negative stride starts at the far end of the array at `lowest`.
    #[inline(always)]
    pub fn new(lowest: *const T, len: usize, stride: isize) -> Self {
        let behind = (len.saturating_sub(1) as isize).wrapping_mul(stride.min(0)).wrapping_neg();
        Self { start: lowest.cast_mut().wrapping_offset(behind), len, stride, conj: false }
    }

    #[inline(always)]
    pub fn conj_if(self, wanted: bool) -> Self {
        Self { conj: self.conj != wanted, ..self }
    }

    #[inline(always)]
    pub fn at(self, index: usize) -> *mut T {
        self.start.wrapping_offset((index as isize).wrapping_mul(self.stride))
    }

    #[inline(always)]
    pub fn part(self, range: Range<usize>) -> Self {
        Self { start: self.at(range.start), len: range.end - range.start, ..self }
    }

    #[inline(always)]
    pub fn as_column(self) -> View<T> {
        let matrix = Matrix { start: self.start, row_stride: self.stride, col_stride: 1 };
        View { matrix, rows: self.len, cols: 1, conj: self.conj }
    }

    #[inline(always)]
    pub unsafe fn get(self, index: usize) -> T {
        // SAFETY: the caller vouches for the element.
        unsafe { self.at(index).read() }.conj_if(self.conj)
    }
}

impl Triangle {
    /// The same elements, seen in the transpose.
    pub fn flipped(self) -> Self {
        if self == Self::Lower { Self::Upper } else { Self::Lower }
    }
}

impl<T: Scalar> Triangular<T> {
    pub fn transposed(self) -> Self {
        Self { view: self.view.transposed(), triangle: self.triangle.flipped(), ..self }
    }

    pub fn conj_if(self, wanted: bool) -> Self {
        Self { view: self.view.conj_if(wanted), ..self }
    }

    pub fn adjoint(self) -> Self {
        self.transposed().conj_if(true)
    }
}

/// Where recursive algorithms halve a size: at a whole number of vectors, where they can.
#[inline]
pub(crate) fn half(size: usize) -> usize {
    let unit = match size {
        ..32 => 8.min(size / 2),
        32..256 => 16,
        _ => 64,
    };
    (size / 2 + unit / 2) / unit * unit
}
