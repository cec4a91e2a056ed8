//! A pointer and two strides.

use crate::tuning::cache::WAY_BYTES;

/// Where a matrix's elements are. Its size is kept by whoever holds it.
///
/// It is never turned into a slice of the whole: BLAS allows aliased inputs, uninitialised
/// outputs, and gaps that belong to someone else.
#[derive(Debug)]
pub struct Matrix<T> {
    /// Element (0, 0). Inputs are never written through it.
    pub start: *mut T,
    /// Elements from one row to the next.
    pub row_stride: isize,
    /// Elements from one column to the next.
    pub col_stride: isize,
}

// Deriving these would ask the same of `T`.
impl<T> Copy for Matrix<T> {}
impl<T> Clone for Matrix<T> {
    fn clone(&self) -> Self {
        *self
    }
}

// SAFETY: this is only an address. Using it is unsafe, and threads are given disjoint outputs.
unsafe impl<T: Sync> Sync for Matrix<T> {}

impl<T> Matrix<T> {
    /// A matrix whose columns are contiguous and `leading` elements apart.
    #[inline(always)]
    pub fn column_major(start: *const T, leading: usize) -> Self {
        Self { start: start.cast_mut(), row_stride: 1, col_stride: leading as isize }
    }

    /// The same elements, with rows and columns exchanged.
    #[inline(always)]
    #[must_use]
    pub fn transposed(self) -> Self {
        Self { start: self.start, row_stride: self.col_stride, col_stride: self.row_stride }
    }

    /// The same addresses, as those of another type of the same size.
    #[inline(always)]
    pub fn cast<U>(self) -> Matrix<U> {
        debug_assert_eq!(size_of::<T>(), size_of::<U>());
        Matrix {
            start: self.start.cast(),
            row_stride: self.row_stride,
            col_stride: self.col_stride,
        }
    }

    /// The address of an element. Working it out is safe even for one that does not exist.
    #[inline(always)]
    pub fn at(&self, row: usize, col: usize) -> *mut T {
        let down = (row as isize).wrapping_mul(self.row_stride);
        let across = (col as isize).wrapping_mul(self.col_stride);
        self.start.wrapping_offset(down.wrapping_add(across))
    }

    /// The part that starts at an element.
    #[inline(always)]
    #[must_use]
    pub fn from(self, row: usize, col: usize) -> Self {
        Self { start: self.at(row, col), ..self }
    }

    #[inline(always)]
    pub fn row_stride_bytes(&self) -> isize {
        self.row_stride.wrapping_mul(size_of::<T>() as isize)
    }

    #[inline(always)]
    pub fn col_stride_bytes(&self) -> isize {
        self.col_stride.wrapping_mul(size_of::<T>() as isize)
    }

    #[inline(always)]
    pub fn has_contiguous_columns(&self) -> bool {
        self.row_stride == 1
    }

    #[inline(always)]
    pub fn has_contiguous_rows(&self) -> bool {
        self.col_stride == 1
    }

    /// Whether neither its rows nor its columns are contiguous.
    #[inline(always)]
    pub fn is_strided(&self) -> bool {
        !self.has_contiguous_columns() && !self.has_contiguous_rows()
    }

    /// Whether the elements of a row all fall in one set of the L1 cache.
    #[inline(always)]
    pub fn columns_collide(&self) -> bool {
        self.col_stride_bytes().unsigned_abs().is_multiple_of(WAY_BYTES)
    }
}
