//! Checked vectors.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut, RangeBounds};

use super::slice::{Slice, below, within};
use super::{Mat, Matrix, RawMat, RawVec};
use crate::Scalar;

/// A vector with any stride, whose elements are borrowed as `B` would borrow them.
#[derive(Clone, Copy)]
pub struct Vector<T, B>(RawVec<T>, PhantomData<B>);
/// A shared vector. It may be conjugated, so its elements are read by value, with [`Vector::at`].
pub type VecRef<'a, T> = Vector<T, &'a [T]>;
/// An exclusive vector. It is never conjugated.
pub type VecMut<'a, T> = Vector<T, &'a mut [T]>;

// SAFETY: the view gives only the access that `B` would.
unsafe impl<T, B: Send> Send for Vector<T, B> {}
// SAFETY: as above.
unsafe impl<T, B: Sync> Sync for Vector<T, B> {}

impl<T, B> Vector<T, B> {
    /// # Safety
    /// The elements must be borrowed as `B` says, and an exclusive view must not be conjugated. Level 1
    /// of BLAS asks less: it uses only pointers, so its vectors may overlap or have a stride of zero.
    #[inline(always)]
    pub unsafe fn from_raw(raw: RawVec<T>) -> Self {
        Self(raw, PhantomData)
    }
}

impl<T: Scalar, B> Vector<T, B> {
    #[inline(always)]
    pub fn new(data: B) -> Self
    where
        B: Slice<T>,
    {
        let data = data.into_raw();
        Self(RawVec::new(data.cast::<T>(), data.len(), 1), PhantomData)
    }

    #[inline(always)]
    pub fn raw(&self) -> RawVec<T> {
        self.0
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.0.len
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.len == 0
    }

    /// Reborrows the view for reading.
    #[inline(always)]
    pub fn rb(&self) -> VecRef<'_, T> {
        Vector(self.0, PhantomData)
    }

    #[inline(always)]
    #[track_caller]
    pub fn part(self, range: impl RangeBounds<usize>) -> Self {
        Self(self.0.part(within(range, self.len())), PhantomData)
    }

    /// The elements before `at`, and the rest.
    #[inline(always)]
    #[track_caller]
    pub fn split_at(self, at: usize) -> [Self; 2] {
        [Self(self.0, PhantomData).part(..at), self.part(at..)]
    }

    #[inline(always)]
    pub fn into_column(self) -> Mat<T, B> {
        let RawVec { start, len: rows, stride: row_stride, conj } = self.0;
        let matrix = Matrix { start, row_stride, col_stride: 1 };
        // SAFETY: the same elements, under the same borrow.
        unsafe { Mat::from_raw(RawMat { matrix, rows, cols: 1, conj }) }
    }

    #[inline(always)]
    #[track_caller]
    pub fn at(&self, index: usize) -> T {
        // SAFETY: the element is in the view.
        unsafe { self.0.get(below(index, self.len())) }
    }
}

impl<T: Scalar> VecRef<'_, T> {
    #[inline(always)]
    pub fn conj_if(self, wanted: bool) -> Self {
        Self(self.0.conj_if(wanted), PhantomData)
    }

    #[inline(always)]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = T> {
        (0..self.len()).map(move |index| self.at(index))
    }
}

impl<T: Scalar> VecMut<'_, T> {
    /// Reborrows the view, so that it can be used again once the result is gone.
    #[inline(always)]
    pub fn rb_mut(&mut self) -> VecMut<'_, T> {
        Vector(self.0, PhantomData)
    }
}

impl<'a, T: Scalar> VecRef<'a, T> {
    /// The elements as they are stored, if they are neighbours.
    #[inline(always)]
    pub fn into_slice(self) -> Option<&'a [T]> {
        match self.0 {
            RawVec { len: 0, .. } => Some(&[]),
            RawVec { start, len, stride: 1, .. } => {
                // SAFETY: the slice has just the view's elements, under its borrow.
                Some(unsafe { std::slice::from_raw_parts(start, len) })
            }
            _ => None,
        }
    }
}

impl<'a, T: Scalar> VecMut<'a, T> {
    /// The elements, if they are neighbours.
    #[inline(always)]
    pub fn into_slice(self) -> Option<&'a mut [T]> {
        match self.0 {
            RawVec { len: 0, .. } => Some(&mut []),
            RawVec { start, len, stride: 1, .. } => {
                // SAFETY: the slice has just the view's elements, under its borrow.
                Some(unsafe { std::slice::from_raw_parts_mut(start, len) })
            }
            _ => None,
        }
    }

    /// For the short vectors inside a kernel, where a call would cost more than the copy.
    #[inline(always)]
    pub fn copy_from(mut self, from: &[T]) {
        assert!(from.len() == self.len(), "the sizes do not match");
        from.iter().enumerate().for_each(|(at, &element)| self[at] = element);
    }
}

impl<T: Scalar> Index<usize> for VecMut<'_, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        // SAFETY: the element is in the view.
        unsafe { &*self.0.at(below(index, self.len())) }
    }
}

impl<T: Scalar> IndexMut<usize> for VecMut<'_, T> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut T {
        // SAFETY: the element is in the view, which is exclusive.
        unsafe { &mut *self.0.at(below(index, self.len())) }
    }
}
