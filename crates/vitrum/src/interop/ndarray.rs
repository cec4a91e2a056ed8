//! ndarray's arrays, with any strides and without a copy.

use ndarray::{
    Array, Array1, Array2, ArrayBase, ArrayRef, ArrayView, ArrayViewMut, Data, DataMut, Ix1, Ix2,
};

use super::{AsMat, AsMatMut, Element, OwnedMat};
use crate::{MatMut, MatRef};

/// The sizes and the strides of a matrix, or of a vector as a column.
#[inline]
fn layout(shape: &[usize], strides: &[isize]) -> (usize, usize, isize, isize) {
    match *shape {
        [rows, cols] => (rows, cols, strides[0], strides[1]),
        _ => (shape[0], 1, strides[0], strides[0].wrapping_mul(shape[0] as isize)),
    }
}

macro_rules! arrays {
    ($dimension:ty, $array:ty $(, $storage:ident)?) => {
        impl<T: Element $(, $storage: Data<Elem = T>)?> AsMat for $array {
            result_types!(Array2, Array1, Array<T, $dimension>, Array<T, $dimension>);

            #[inline]
            fn mat_ref(&self) -> MatRef<'_, T> {
                self.view().into()
            }
        }

        impl<T: Element $(, $storage: DataMut<Elem = T>)?> AsMatMut for $array {
            #[inline]
            fn mat_mut(&mut self) -> MatMut<'_, T> {
                self.view_mut().into()
            }
        }
    };
}

macro_rules! dimensions {
    ($($(#[$doc:meta])* $dimension:ty),*) => {$(
        $(#[$doc])*
        impl<'a, T> From<ArrayView<'a, T, $dimension>> for MatRef<'a, T> {
            #[inline]
            fn from(view: ArrayView<'a, T, $dimension>) -> Self {
                let (rows, cols, down, across) = layout(view.shape(), view.strides());
                // SAFETY: ndarray guarantees that the elements exist.
                unsafe { Self::from_raw_parts(view.as_ptr(), rows, cols, down, across) }
            }
        }

        impl<'a, T> From<ArrayViewMut<'a, T, $dimension>> for MatMut<'a, T> {
            #[inline]
            fn from(mut view: ArrayViewMut<'a, T, $dimension>) -> Self {
                let (rows, cols, down, across) = layout(view.shape(), view.strides());
                // SAFETY: ndarray guarantees that the elements exist and are distinct.
                unsafe { Self::from_raw_parts(view.as_mut_ptr(), rows, cols, down, across) }
            }
        }

        arrays!($dimension, ArrayRef<T, $dimension>);
        arrays!($dimension, ArrayBase<S, $dimension, T>, S);
    )*};
}
dimensions!(
    Ix1,
    /// ```
    /// use ndarray::{Array2, array, s};
    ///
    /// let a = array![[1.0, 2.0], [3.0, 4.0]];
    /// let mut c = Array2::zeros((2, 2));
    /// vitrum::gemm(1.0, a.slice(s![..;-1, ..]), a.t(), 0.0, c.view_mut())?;
    /// assert_eq!(c, array![[11.0, 25.0], [5.0, 11.0]]);
    /// # Ok::<(), vitrum::Error>(())
    /// ```
    Ix2
);

impl<T: Element> OwnedMat for Array1<T> {
    #[inline]
    fn zeroed(rows: usize, _: usize) -> Self {
        Self::zeros(rows)
    }
}

impl<T: Element> OwnedMat for Array2<T> {
    #[inline]
    fn zeroed(rows: usize, cols: usize) -> Self {
        Self::zeros((rows, cols))
    }
}
