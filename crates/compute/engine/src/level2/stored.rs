//! Dense, banded and packed storage, behind one question: which rows of a column are where?

use std::ops::Range;

use crate::{Matrix, Scalar, Triangle, Triangular, Vector, View};

/// A matrix of which only a band is stored. A triangle is a band too.
#[derive(Clone, Copy, Debug)]
pub struct Stored<T> {
    /// The storage, turned so that its columns are the way to walk it.
    pub(super) view: View<T>,
    /// How many diagonals are stored below the main one, and above it.
    below: usize,
    above: usize,
    /// Whether the columns of a triangle follow each other with no gap.
    packed: bool,
    /// Whether the matrix that is meant is the transpose of `view`.
    pub(super) transposed: bool,
}

impl<T: Scalar> Stored<T> {
    fn new(view: View<T>, below: usize, above: usize) -> Self {
        if view.prefers_rows() {
            let view = view.transposed();
            return Self { view, below: above, above: below, packed: false, transposed: true };
        }
        Self { view, below, above, packed: false, transposed: false }
    }

    /// Every element.
    pub fn dense(view: View<T>) -> Self {
        Self::new(view, view.rows, view.cols)
    }

    /// One triangle of a square view.
    pub fn triangle(view: View<T>, triangle: Triangle) -> Self {
        let [below, above] = triangle.diagonals(view.rows);
        Self::new(view, below, above)
    }

    /// BLAS's band storage, in which each diagonal is a row of a column-major array.
    pub fn band(start: *const T, leading: usize, size: [usize; 2], diagonals: [usize; 2]) -> Self {
        let [below, above] = diagonals;
        let matrix = Matrix::column_major(start.wrapping_add(above), leading - 1);
        let view = View::new(matrix, size[0], size[1]);
        Self { view, below, above, packed: false, transposed: false }
    }

    /// BLAS's packed storage, by columns.
    pub fn packed(start: *const T, size: usize, triangle: Triangle) -> Self {
        Self { packed: true, ..Self::triangle(View::dense(start, size, size), triangle) }
    }

    /// The transpose if `wanted`.
    #[must_use]
    pub fn transposed_if(self, wanted: bool) -> Self {
        Self { transposed: self.transposed != wanted, ..self }
    }

    /// The conjugate if `wanted`.
    #[must_use]
    pub fn conj_if(self, wanted: bool) -> Self {
        Self { view: self.view.conj_if(wanted), ..self }
    }

    pub(super) fn is_dense(&self) -> bool {
        self.below >= self.view.rows && self.above >= self.view.cols
    }

    /// For a triangle. One with only a diagonal counts as either.
    pub(super) fn is_upper(&self) -> bool {
        self.below == 0
    }

    /// For a triangle: whether it is all stored, with contiguous columns.
    pub(super) fn is_contiguous_triangle(&self) -> bool {
        self.below.max(self.above) + 1 >= self.view.rows
            && self.view.matrix.has_contiguous_columns()
    }

    /// The stored rows of a column of the storage, and their elements.
    #[inline(always)]
    pub(super) fn column(&self, col: usize) -> (Range<usize>, Vector<T>) {
        let end = self.view.rows.min(col + 1 + self.below);
        let rows = col.saturating_sub(self.above).min(end)..end;
        let column = Vector { start: self.origin(col), ..self.view.col(col) };
        (rows.clone(), column.part(rows))
    }

    /// Where row 0 of a column of the storage is, or would be.
    #[inline(always)]
    pub(super) fn origin(&self, col: usize) -> *mut T {
        if !self.packed {
            return self.view.matrix.at(0, col);
        }
        let before = col * if self.is_upper() { col + 1 } else { 2 * self.view.rows - col - 1 } / 2;
        self.view.matrix.start.wrapping_add(before)
    }

    /// For a triangle: a column as its diagonal element alone, and the other rows and elements.
    #[inline(always)]
    pub(super) fn split_column(&self, col: usize) -> (Vector<T>, Range<usize>, Vector<T>) {
        let (rows, column) = self.column(col);
        let last = column.len - 1;
        if self.is_upper() {
            (column.part(last..last + 1), rows.start..col, column.part(0..last))
        } else {
            (column.part(0..1), col + 1..rows.end, column.part(1..last + 1))
        }
    }
}

impl Triangle {
    /// The counts below and above the main diagonal, for a triangle with `count` more diagonals.
    pub fn diagonals(self, count: usize) -> [usize; 2] {
        if self == Self::Lower { [count, 0] } else { [0, count] }
    }
}

impl<T: Scalar> From<Triangular<T>> for Stored<T> {
    fn from(a: Triangular<T>) -> Self {
        Self::triangle(a.view, a.triangle)
    }
}
