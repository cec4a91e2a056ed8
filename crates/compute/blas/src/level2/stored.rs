//! Dense, banded and packed storage, behind one question: which rows of a column are where?

use std::marker::PhantomData;
use std::ops::Range;

use vitrum_base::{Mat, Matrix, RawMat, RawVec, Scalar, Triangle, VecRef};

/// A matrix of which only a band is stored, borrowed as `B` would borrow it. A triangle is a band too.
#[derive(Clone, Copy)]
pub struct Stored<T, B> {
    /// The storage, turned so that its columns are the way to walk it.
    pub(super) view: RawMat<T>,
    /// How many diagonals are stored below the main one, and above it.
    below: usize,
    above: usize,
    /// Whether the columns of a triangle follow each other with no gap.
    packed: bool,
    /// Whether the matrix that is meant is the transpose of `view`.
    pub(super) transposed: bool,
    borrow: PhantomData<B>,
}

/// A shared [`Stored`] matrix.
pub type StoredRef<'a, T> = Stored<T, &'a [T]>;
/// An exclusive one, which is dense or a whole triangle.
pub type StoredMut<'a, T> = Stored<T, &'a mut [T]>;

impl<T: Scalar> StoredRef<'_, T> {
    /// BLAS's band storage, in which each diagonal is a row of a column-major array.
    ///
    /// # Safety
    /// The band's elements must be readable while the result lives.
    pub unsafe fn band(
        start: *const T,
        leading: usize,
        size: [usize; 2],
        diagonals: [usize; 2],
    ) -> Self {
        let matrix = Matrix::column_major(start.wrapping_add(diagonals[1]), leading - 1);
        Self::by_columns(RawMat::new(matrix, size[0], size[1]), diagonals)
    }

    /// The conjugate if `wanted`.
    #[must_use]
    #[inline(always)]
    pub fn conj_if(self, wanted: bool) -> Self {
        Self { view: self.view.conj_if(wanted), ..self }
    }
}

impl<T: Scalar, B> Stored<T, B> {
    #[inline(always)]
    fn by_columns(view: RawMat<T>, [below, above]: [usize; 2]) -> Self {
        Self { view, below, above, packed: false, transposed: false, borrow: PhantomData }
    }

    #[inline(always)]
    fn new(a: Mat<T, B>, [below, above]: [usize; 2]) -> Self {
        match a.prefers_rows() {
            true => Self::by_columns(a.raw().transposed(), [above, below]).transposed_if(true),
            false => Self::by_columns(a.raw(), [below, above]),
        }
    }

    /// Every element.
    #[inline(always)]
    pub fn dense(a: Mat<T, B>) -> Self {
        let diagonals = [a.rows(), a.cols()];
        Self::new(a, diagonals)
    }

    /// One triangle of a square matrix.
    #[inline(always)]
    pub fn triangle(a: Mat<T, B>, triangle: Triangle) -> Self {
        assert!(a.rows() == a.cols(), "the matrix is not square");
        let diagonals = triangle.diagonals(a.rows());
        Self::new(a, diagonals)
    }

    /// BLAS's packed storage, by columns.
    ///
    /// # Safety
    /// The triangle's elements must be borrowed as `B` says while the result lives.
    pub unsafe fn packed(start: *const T, size: usize, triangle: Triangle) -> Self {
        let view = RawMat::new(Matrix::column_major(start, size), size, size);
        Self { packed: true, ..Self::by_columns(view, triangle.diagonals(size)) }
    }

    /// The transpose if `wanted`.
    #[must_use]
    #[inline(always)]
    pub fn transposed_if(self, wanted: bool) -> Self {
        Self { transposed: self.transposed != wanted, ..self }
    }

    /// Panics unless the matrix that is meant has these rows and columns.
    #[inline(always)]
    pub(super) fn assert_size(&self, [rows, cols]: [usize; 2]) {
        let stored = if self.transposed { (cols, rows) } else { (rows, cols) };
        assert!(stored == (self.view.rows, self.view.cols), "the sizes do not match");
    }

    pub(super) fn is_dense(&self) -> bool {
        self.below >= self.view.rows && self.above >= self.view.cols
    }

    /// For a triangle. One with only a diagonal counts as either.
    #[inline(always)]
    pub(super) fn is_upper(&self) -> bool {
        self.below == 0
    }

    /// The stored elements are those whose row less their column is in this range.
    #[inline(always)]
    pub(super) fn diagonals(&self) -> Range<isize> {
        -(self.above.min(self.view.cols) as isize)..self.below.min(self.view.rows) as isize + 1
    }

    /// The same for a triangle without its main diagonal.
    #[inline(always)]
    pub(super) fn other_diagonals(&self) -> Range<isize> {
        let all = self.diagonals();
        if self.is_upper() { all.start..0 } else { 1..all.end }
    }

    /// The stored rows of a column of the storage, and their elements.
    #[inline(always)]
    pub(super) fn column(&self, col: usize) -> (Range<usize>, VecRef<'_, T>) {
        assert!(col < self.view.cols, "column out of bounds");
        let end = self.view.rows.min(col + 1 + self.below);
        let rows = col.saturating_sub(self.above).min(end)..end;
        let column = RawVec { start: self.origin(col), ..self.view.col(col) };
        // SAFETY: these are the stored elements of one of the columns.
        (rows.clone(), unsafe { VecRef::from_raw(column.part(rows)) })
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

    /// How far the next column's origin is from this one's, and how that changes with each column.
    #[inline(always)]
    pub(super) fn steps(&self, col: usize) -> [isize; 2] {
        match self.packed {
            false => [self.view.matrix.col_stride, 0],
            true if self.is_upper() => [col as isize + 1, 1],
            true => [self.view.rows as isize - col as isize - 1, -1],
        }
    }

    /// For a triangle: a column as its diagonal element alone, and the other rows and elements.
    #[inline(always)]
    pub(super) fn split_column(&self, col: usize) -> (VecRef<'_, T>, Range<usize>, VecRef<'_, T>) {
        assert!(col < self.view.cols && col < self.view.rows, "column out of bounds");
        let column = RawVec { start: self.origin(col), ..self.view.col(col) };
        let rows = match self.is_upper() {
            true => col.saturating_sub(self.above)..col,
            false => col + 1..self.view.rows.min(col + 1 + self.below),
        };
        // SAFETY: these are stored elements of one of the columns.
        let part = |rows| unsafe { VecRef::from_raw(column.part(rows)) };
        (part(col..col + 1), rows.clone(), part(rows))
    }
}
