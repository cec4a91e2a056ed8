//! Views from pointers, and pointers from views.

use vitrum_base::{Matrix, RawMat};

use super::{MatMut, MatRef};

#[inline]
fn raw<T>(
    start: *mut T,
    [rows, cols]: [usize; 2],
    [row_stride, col_stride]: [isize; 2],
) -> RawMat<T> {
    RawMat::new(Matrix { start, row_stride, col_stride }, rows, cols)
}

impl<T> MatRef<'_, T> {
    /// Views the elements at `start + row * row_stride + col * col_stride`. Unlike in [`Self::strided`],
    /// `start` is the element (0, 0) whatever the signs of the strides.
    ///
    /// # Safety
    /// Each of those elements must be aligned, initialised and in one allocation, and nothing may write it
    /// while the view lives. The gaps between them are never touched.
    #[inline]
    pub unsafe fn from_raw_parts(
        start: *const T,
        rows: usize,
        cols: usize,
        row_stride: isize,
        col_stride: isize,
    ) -> Self {
        // SAFETY: passed on.
        Self(unsafe { raw(start.cast_mut(), [rows, cols], [row_stride, col_stride]).as_ref() })
    }

    /// The address of the element (0, 0).
    #[inline]
    pub fn as_ptr(&self) -> *const T {
        self.0.raw().matrix.start
    }

    /// The steps, in elements, from one row and from one column to the next.
    #[inline]
    pub fn strides(&self) -> (isize, isize) {
        let matrix = self.0.raw().matrix;
        (matrix.row_stride, matrix.col_stride)
    }

    /// Whether the view shows the conjugates of what is in memory.
    #[inline]
    pub fn is_conjugated(&self) -> bool {
        self.0.raw().conj
    }
}

impl<T> MatMut<'_, T> {
    /// As [`MatRef::from_raw_parts`].
    ///
    /// # Safety
    /// As there. Also no two of the elements may be the same, and nothing else may read them.
    #[inline]
    pub unsafe fn from_raw_parts(
        start: *mut T,
        rows: usize,
        cols: usize,
        row_stride: isize,
        col_stride: isize,
    ) -> Self {
        // SAFETY: passed on.
        Self(unsafe { raw(start, [rows, cols], [row_stride, col_stride]).as_mut() })
    }

    /// The address of the element (0, 0).
    #[inline]
    pub fn as_mut_ptr(&mut self) -> *mut T {
        self.0.raw().matrix.start
    }

    /// As [`MatRef::strides`].
    #[inline]
    pub fn strides(&self) -> (isize, isize) {
        self.view().strides()
    }
}
