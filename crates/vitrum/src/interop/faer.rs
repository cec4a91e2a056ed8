//! faer's matrices and columns, without a copy.

use faer::{Col, Mat};

use super::{AsMat, AsMatMut, Element, OwnedMat};
use crate::{MatMut, MatRef};

impl<'a, T> From<faer::MatRef<'a, T>> for MatRef<'a, T> {
    #[inline]
    fn from(view: faer::MatRef<'a, T>) -> Self {
        let (down, across) = (view.row_stride(), view.col_stride());
        // SAFETY: faer guarantees that the elements exist.
        unsafe { Self::from_raw_parts(view.as_ptr(), view.nrows(), view.ncols(), down, across) }
    }
}

impl<'a, T> From<faer::MatMut<'a, T>> for MatMut<'a, T> {
    #[inline]
    fn from(view: faer::MatMut<'a, T>) -> Self {
        let (down, across) = (view.row_stride(), view.col_stride());
        // SAFETY: faer guarantees that the elements exist and are distinct.
        unsafe { Self::from_raw_parts(view.as_ptr_mut(), view.nrows(), view.ncols(), down, across) }
    }
}

impl<'a, T> From<faer::ColRef<'a, T>> for MatRef<'a, T> {
    #[inline]
    fn from(view: faer::ColRef<'a, T>) -> Self {
        view.as_mat().into()
    }
}

impl<'a, T> From<faer::ColMut<'a, T>> for MatMut<'a, T> {
    #[inline]
    fn from(view: faer::ColMut<'a, T>) -> Self {
        view.as_mat_mut().into()
    }
}

macro_rules! readable {
    ($($type:ty => $owned:ty),*) => {$(
        impl<T: Element> AsMat for $type {
            result_types!(Mat, Col, $owned, $owned);

            #[inline]
            fn mat_ref(&self) -> MatRef<'_, T> {
                self.as_ref().into()
            }
        }
    )*};
}
readable!(Mat<T> => Mat<T>, faer::MatRef<'_, T> => Mat<T>, faer::MatMut<'_, T> => Mat<T>);
readable!(Col<T> => Col<T>, faer::ColRef<'_, T> => Col<T>, faer::ColMut<'_, T> => Col<T>);

macro_rules! writable {
    ($($type:ty),*) => {$(
        impl<T: Element> AsMatMut for $type {
            #[inline]
            fn mat_mut(&mut self) -> MatMut<'_, T> {
                self.as_mut().into()
            }
        }
    )*};
}
writable!(Mat<T>, faer::MatMut<'_, T>, Col<T>, faer::ColMut<'_, T>);

impl<T: Element> OwnedMat for Mat<T> {
    fn zeroed(rows: usize, cols: usize) -> Self {
        Self::full(rows, cols, T::zero())
    }
}

impl<T: Element> OwnedMat for Col<T> {
    fn zeroed(rows: usize, _: usize) -> Self {
        Self::full(rows, T::zero())
    }
}
