//! vitrum's own views, and the standard library's lists.

use super::{AsMat, AsMatMut, Element, Mat, OwnedMat, zeros};
use crate::{MatMut, MatRef};

impl<T: Element> AsMat for MatRef<'_, T> {
    result_types!(Mat, Vec, Mat<T>, Mat<T>);

    #[inline]
    fn mat_ref(&self) -> MatRef<'_, T> {
        *self
    }
}

impl<T: Element> AsMat for MatMut<'_, T> {
    result_types!(Mat, Vec, Mat<T>, Mat<T>);

    #[inline]
    fn mat_ref(&self) -> MatRef<'_, T> {
        self.view()
    }
}

impl<T: Element> AsMatMut for MatMut<'_, T> {
    #[inline]
    fn mat_mut(&mut self) -> MatMut<'_, T> {
        self.view_mut()
    }
}

macro_rules! lists {
    ($($list:ty $(where const $length:ident)?),*) => {$(
        impl<T: Element $(, const $length: usize)?> AsMat for $list {
            result_types!(Mat, Vec, Vec<T>, Vec<T>);

            #[inline]
            fn mat_ref(&self) -> MatRef<'_, T> {
                MatRef(vitrum_base::MatRef::dense(&self[..], self.len(), 1))
            }
        }

        impl<T: Element $(, const $length: usize)?> AsMatMut for $list {
            #[inline]
            fn mat_mut(&mut self) -> MatMut<'_, T> {
                let rows = self.len();
                MatMut(vitrum_base::MatMut::dense(&mut self[..], rows, 1))
            }
        }
    )*};
}
lists!([T], Vec<T>, [T; N] where const N);

impl<T: Element> OwnedMat for Vec<T> {
    #[inline]
    fn zeroed(rows: usize, cols: usize) -> Self {
        zeros(rows, cols)
    }
}
