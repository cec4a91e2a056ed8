//! Views from ndarray's, with any strides and without a copy.

use ndarray::{ArrayView2, ArrayViewMut2};
use vitrum_base::{Matrix, RawMat};

use super::{MatMut, MatRef};

fn raw<T>(start: *mut T, (rows, cols): (usize, usize), strides: &[isize]) -> RawMat<T> {
    let matrix = Matrix { start, row_stride: strides[0], col_stride: strides[1] };
    RawMat::new(matrix, rows, cols)
}

/// ```
/// use ndarray::{Array2, array, s};
///
/// let a = array![[1.0, 2.0], [3.0, 4.0]];
/// let mut c = Array2::zeros((2, 2));
/// vitrum::gemm(1.0, a.slice(s![..;-1, ..]), a.t(), 0.0, c.view_mut())?;
/// assert_eq!(c, array![[11.0, 25.0], [5.0, 11.0]]);
/// # Ok::<(), vitrum::Error>(())
/// ```
impl<'a, T> From<ArrayView2<'a, T>> for MatRef<'a, T> {
    fn from(view: ArrayView2<'a, T>) -> Self {
        // SAFETY: ndarray guarantees that the elements exist.
        Self(unsafe { raw(view.as_ptr().cast_mut(), view.dim(), view.strides()).as_ref() })
    }
}

impl<'a, T> From<ArrayViewMut2<'a, T>> for MatMut<'a, T> {
    fn from(mut view: ArrayViewMut2<'a, T>) -> Self {
        // SAFETY: ndarray guarantees that the elements exist and are distinct.
        Self(unsafe { raw(view.as_mut_ptr(), view.dim(), view.strides()).as_mut() })
    }
}
