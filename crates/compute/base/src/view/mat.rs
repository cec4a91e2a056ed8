//! Checked matrices.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut, RangeBounds};

use vitrum_service::Result;

use super::slice::{self, Slice, below, within};
use super::{Matrix, RawMat, VecMut, Vector};
use crate::Scalar;

/// A matrix with any strides, whose elements are borrowed as `B` would borrow them.
pub struct Mat<T, B>(RawMat<T>, PhantomData<B>);
/// A shared matrix. It may be conjugated, so its elements are read by value, with [`Mat::at`].
pub type MatRef<'a, T> = Mat<T, &'a [T]>;
/// An exclusive matrix. It is never conjugated, and no two of its elements share memory.
pub type MatMut<'a, T> = Mat<T, &'a mut [T]>;

// SAFETY: the view gives only the access that `B` would.
unsafe impl<T, B: Send> Send for Mat<T, B> {}
// SAFETY: as above.
unsafe impl<T, B: Sync> Sync for Mat<T, B> {}

impl<T> Copy for MatRef<'_, T> {}
impl<T> Clone for MatRef<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> RawMat<T> {
    /// # Safety
    /// The elements must be readable for `'a`, and nothing may write them meanwhile.
    #[inline(always)]
    pub unsafe fn as_ref<'a>(self) -> MatRef<'a, T> {
        Mat(self, PhantomData)
    }

    /// # Safety
    /// The elements must be distinct, and for `'a` the view's alone. It must not be conjugated.
    #[inline(always)]
    pub unsafe fn as_mut<'a>(self) -> MatMut<'a, T> {
        debug_assert!(!self.conj);
        Mat(self, PhantomData)
    }
}

impl<T, B: Slice<T>> Mat<T, B> {
    /// A matrix in `data`, with these strides from one row and one column to the next. As in BLAS, an
    /// axis with a negative stride starts at its far end.
    #[inline]
    pub fn strided(data: B, size: [usize; 2], strides: [isize; 2]) -> Result<Self> {
        let raw = slice::inside(data.into_raw(), size, strides)?;
        Ok(Self(if B::IS_EXCLUSIVE { slice::without_overlap(raw)? } else { raw }, PhantomData))
    }

    /// Columns laid end to end, at the start of `data`.
    #[inline(always)]
    #[track_caller]
    pub fn dense(data: B, rows: usize, cols: usize) -> Self {
        let data = data.into_raw();
        within(..rows.strict_mul(cols), data.len());
        let matrix = Matrix::column_major(data.cast::<T>(), rows);
        Self(RawMat::new(matrix, rows, cols), PhantomData)
    }
}

impl<T, B> Mat<T, B> {
    /// # Safety
    /// As [`RawMat::as_ref`] or [`RawMat::as_mut`], whichever `B` stands for.
    #[inline(always)]
    pub unsafe fn from_raw(raw: RawMat<T>) -> Self {
        Self(raw, PhantomData)
    }

    #[inline(always)]
    pub fn raw(&self) -> RawMat<T> {
        self.0
    }

    #[inline(always)]
    pub fn rows(&self) -> usize {
        self.0.rows
    }

    #[inline(always)]
    pub fn cols(&self) -> usize {
        self.0.cols
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether it is better walked along its rows.
    #[inline(always)]
    pub fn prefers_rows(&self) -> bool {
        self.0.matrix.col_stride.unsigned_abs() < self.0.matrix.row_stride.unsigned_abs()
    }

    /// Reborrows the view for reading.
    #[inline(always)]
    pub fn rb(&self) -> MatRef<'_, T> {
        Mat(self.0, PhantomData)
    }

    #[inline(always)]
    pub fn transposed(self) -> Self {
        Self(self.0.transposed(), PhantomData)
    }

    #[inline(always)]
    pub fn transposed_if(self, wanted: bool) -> Self {
        if wanted { self.transposed() } else { self }
    }

    #[inline(always)]
    #[track_caller]
    pub fn part(self, rows: impl RangeBounds<usize>, cols: impl RangeBounds<usize>) -> Self {
        Self(self.0.part(within(rows, self.rows()), within(cols, self.cols())), PhantomData)
    }

    /// The same rows, with the last first.
    #[inline(always)]
    pub fn upside_down(mut self) -> Self {
        let matrix = &mut self.0.matrix;
        matrix.start = matrix.at(self.0.rows.saturating_sub(1), 0);
        matrix.row_stride = matrix.row_stride.wrapping_neg();
        self
    }

    /// With both axes reversed, which makes an upper triangle a lower one.
    #[inline(always)]
    pub fn mirrored_if(self, wanted: bool) -> Self {
        if wanted { self.upside_down().transposed().upside_down().transposed() } else { self }
    }

    /// Whether the elements of each column are neighbours.
    #[inline(always)]
    pub fn has_slices(&self) -> bool {
        self.0.matrix.row_stride == 1 || self.rows() <= 1 || self.is_empty()
    }

    /// The start of a column that is a slice, and is not conjugated.
    #[inline(always)]
    #[track_caller]
    fn slice_start(&self, col: usize) -> *mut T {
        assert!(self.has_slices() && !self.0.conj, "the columns are not slices");
        let start = self.0.matrix.at(0, below(col, self.cols()));
        let start = if self.rows() == 0 { std::ptr::dangling_mut() } else { start };
        // SAFETY: an element's address is not null. Saying so spares kernels a test at each cast to vectors.
        unsafe { std::hint::assert_unchecked(!start.is_null()) };
        start
    }

    /// A column, if the view [has slices](Self::has_slices).
    #[inline(always)]
    #[track_caller]
    pub fn slice(&self, col: usize) -> &[T] {
        // SAFETY: the slice has just the column's elements, under the view's borrow.
        unsafe { std::slice::from_raw_parts(self.slice_start(col), self.rows()) }
    }

    /// The rows before `at`, and the rest.
    #[inline(always)]
    #[track_caller]
    pub fn split_rows(self, at: usize) -> [Self; 2] {
        [Self(self.0, PhantomData).part(..at, ..), self.part(at.., ..)]
    }

    /// The columns before `at`, and the rest.
    #[inline(always)]
    #[track_caller]
    pub fn split_cols(self, at: usize) -> [Self; 2] {
        [Self(self.0, PhantomData).part(.., ..at), self.part(.., at..)]
    }

    /// The four blocks around the diagonal's element `at`, row by row.
    #[inline(always)]
    #[track_caller]
    pub fn quarters(self, at: usize) -> [[Self; 2]; 2] {
        let [top, bottom] = self.split_rows(at);
        [top.split_cols(at), bottom.split_cols(at)]
    }

    #[inline(always)]
    #[track_caller]
    pub fn col(self, col: usize) -> Vector<T, B> {
        // SAFETY: the column is part of this view, whose borrow it takes over.
        unsafe { Vector::from_raw(self.0.col(below(col, self.cols()))) }
    }

    #[inline(always)]
    #[track_caller]
    pub fn row(self, row: usize) -> Vector<T, B> {
        self.transposed().col(row)
    }

    /// Each column in turn.
    #[inline(always)]
    pub fn columns(self) -> impl DoubleEndedIterator<Item = Vector<T, B>> {
        (0..self.cols()).map(move |col| Self(self.0, PhantomData).col(col))
    }
}

impl<T: Scalar, B> Mat<T, B> {
    #[inline(always)]
    #[track_caller]
    pub fn at(&self, row: usize, col: usize) -> T {
        self.rb().col(col).at(row)
    }
}

impl<T> MatRef<'_, T> {
    #[inline(always)]
    pub fn conj_if(self, wanted: bool) -> Self {
        Self(self.0.conj_if(wanted), PhantomData)
    }

    /// The conjugate transpose.
    #[inline(always)]
    pub fn adjoint(self) -> Self {
        self.transposed().conj_if(true)
    }
}

impl<T> MatMut<'_, T> {
    /// Reborrows the view, so that it can be used again once the result is gone.
    #[inline(always)]
    pub fn rb_mut(&mut self) -> MatMut<'_, T> {
        Mat(self.0, PhantomData)
    }

    /// As [`Mat::slice`].
    #[inline(always)]
    #[track_caller]
    pub fn slice_mut(&mut self, col: usize) -> &mut [T] {
        // SAFETY: the slice has just the column's elements, and the view is exclusive.
        unsafe { std::slice::from_raw_parts_mut(self.slice_start(col), self.rows()) }
    }

    /// Two different rows, in the order asked for.
    #[inline(always)]
    #[track_caller]
    pub fn two_rows(&mut self, first: usize, second: usize) -> [VecMut<'_, T>; 2] {
        assert!(first != second, "a row cannot be borrowed twice");
        [Mat(self.0, PhantomData).row(first), self.rb_mut().row(second)]
    }
}

impl<'a, T: Scalar> MatMut<'a, T> {
    /// The real part of each element, which comes first in it.
    #[inline(always)]
    pub fn real_parts(self) -> MatMut<'a, T::Real> {
        let Matrix { start, row_stride, col_stride } = self.0.matrix;
        let [row_stride, col_stride] =
            [row_stride, col_stride].map(|it| it.wrapping_mul(T::PARTS as isize));
        let matrix = Matrix { start: start.cast(), row_stride, col_stride };
        Mat(RawMat::new(matrix, self.rows(), self.cols()), PhantomData)
    }
}

impl<T> Index<(usize, usize)> for MatMut<'_, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, (row, col): (usize, usize)) -> &T {
        // SAFETY: the element is in the view.
        unsafe { &*self.0.matrix.at(below(row, self.rows()), below(col, self.cols())) }
    }
}

impl<T> IndexMut<(usize, usize)> for MatMut<'_, T> {
    #[inline(always)]
    fn index_mut(&mut self, (row, col): (usize, usize)) -> &mut T {
        // SAFETY: the element is in the view, which is exclusive.
        unsafe { &mut *self.0.matrix.at(below(row, self.rows()), below(col, self.cols())) }
    }
}
