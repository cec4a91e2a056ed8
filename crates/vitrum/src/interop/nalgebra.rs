//! nalgebra's matrices, of static or dynamic size and without a copy.

use std::fmt::Debug;

use nalgebra::allocator::Allocator;
use nalgebra::{
    DMatrix, DVector, DefaultAllocator, Dim, Dyn, Matrix, MatrixView, MatrixViewMut, OMatrix,
    RawStorage, RawStorageMut, StorageMut,
};

use super::{AsMat, AsMatMut, Element, OwnedMat};
use crate::{MatMut, MatRef};

/// # Safety
/// The elements must stay borrowed for `'a`.
#[inline]
unsafe fn view<'a, T, R: Dim, C: Dim>(
    matrix: &Matrix<T, R, C, impl RawStorage<T, R, C>>,
) -> MatRef<'a, T> {
    let ((rows, cols), (down, across)) = (matrix.shape(), matrix.strides());
    // SAFETY: a storage guarantees that its elements exist.
    unsafe { MatRef::from_raw_parts(matrix.as_ptr(), rows, cols, down as isize, across as isize) }
}

/// # Safety
/// The elements must stay borrowed exclusively for `'a`.
#[inline]
unsafe fn view_mut<'a, T, R: Dim, C: Dim>(
    matrix: &mut Matrix<T, R, C, impl RawStorageMut<T, R, C>>,
) -> MatMut<'a, T> {
    let ((rows, cols), (down, across)) = (matrix.shape(), matrix.strides());
    // SAFETY: a mutable storage guarantees that its elements exist and are distinct.
    unsafe {
        MatMut::from_raw_parts(matrix.as_mut_ptr(), rows, cols, down as isize, across as isize)
    }
}

impl<'a, T, R: Dim, C: Dim, Down: Dim, Across: Dim> From<MatrixView<'a, T, R, C, Down, Across>>
    for MatRef<'a, T>
{
    #[inline]
    fn from(matrix: MatrixView<'a, T, R, C, Down, Across>) -> Self {
        // SAFETY: the result takes over the view's borrow.
        unsafe { view(&matrix) }
    }
}

impl<'a, T, R: Dim, C: Dim, Down: Dim, Across: Dim> From<MatrixViewMut<'a, T, R, C, Down, Across>>
    for MatMut<'a, T>
{
    #[inline]
    fn from(mut matrix: MatrixViewMut<'a, T, R, C, Down, Across>) -> Self {
        // SAFETY: the result takes over the view's borrow.
        unsafe { view_mut(&mut matrix) }
    }
}

impl<T: Element, R: Dim, C: Dim, S: RawStorage<T, R, C>> AsMat for Matrix<T, R, C, S>
where
    DefaultAllocator: Allocator<R, C>,
{
    result_types!(DMatrix, DVector, OMatrix<T, R, C>, OMatrix<T, Dyn, C>);

    #[inline]
    fn mat_ref(&self) -> MatRef<'_, T> {
        // SAFETY: the result borrows the matrix.
        unsafe { view(self) }
    }
}

impl<T: Element, R: Dim, C: Dim, S: RawStorageMut<T, R, C>> AsMatMut for Matrix<T, R, C, S>
where
    DefaultAllocator: Allocator<R, C>,
{
    #[inline]
    fn mat_mut(&mut self) -> MatMut<'_, T> {
        // SAFETY: the result borrows the matrix.
        unsafe { view_mut(self) }
    }
}

/// The bound on `S` admits just the storage that nalgebra would allocate for these dimensions.
impl<T: Element, R: Dim, C: Dim, S: StorageMut<T, R, C> + Clone + Debug> OwnedMat
    for Matrix<T, R, C, S>
where
    DefaultAllocator: Allocator<R, C, Buffer<T> = S>,
{
    #[inline]
    fn zeroed(rows: usize, cols: usize) -> Self {
        Self::zeros_generic(R::from_usize(rows), C::from_usize(cols))
    }
}
