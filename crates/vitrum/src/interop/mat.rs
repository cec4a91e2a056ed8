//! Results for callers that use no matrix crate.

use std::ops::{Index, IndexMut};

use super::{AsMat, AsMatMut, Element, OwnedMat, zeros};
use crate::{MatMut, MatRef};

/// A matrix that owns its columns, laid end to end. It only holds results, and has no arithmetic.
///
/// ```
/// use vitrum::{MatRef, linalg};
///
/// let inverse = linalg::inverse(MatRef::row_major(&[0.0, 2.0, 4.0, 0.0], 2, 2)?)?;
/// assert_eq!(inverse[(0, 1)], 0.25);
/// assert_eq!(inverse.into_vec(), [0.0, 0.5, 0.25, 0.0]);
/// # Ok::<(), vitrum::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Mat<T> {
    rows: usize,
    cols: usize,
    elements: Vec<T>,
}

impl<T: Element> Mat<T> {
    /// A matrix of zeros.
    pub fn zeros(rows: usize, cols: usize) -> Self {
        Self { rows, cols, elements: zeros(rows, cols) }
    }

    /// Changes the size and keeps the memory. The elements are left in no order.
    pub(crate) fn reshape(&mut self, rows: usize, cols: usize) {
        self.elements.resize(rows.strict_mul(cols), T::zero());
        (self.rows, self.cols) = (rows, cols);
    }
}

impl<T> Mat<T> {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// A shared view.
    pub fn view(&self) -> MatRef<'_, T> {
        MatRef(vitrum_base::MatRef::dense(&self.elements[..], self.rows, self.cols))
    }

    /// An exclusive view.
    pub fn view_mut(&mut self) -> MatMut<'_, T> {
        MatMut(vitrum_base::MatMut::dense(&mut self.elements[..], self.rows, self.cols))
    }

    /// The elements, column by column.
    pub fn as_slice(&self) -> &[T] {
        &self.elements
    }

    /// The same, to write.
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        &mut self.elements
    }

    /// The same, to keep.
    pub fn into_vec(self) -> Vec<T> {
        self.elements
    }

    #[track_caller]
    fn place(&self, (row, col): (usize, usize)) -> usize {
        let Self { rows, cols, .. } = *self;
        assert!(row < rows && col < cols, "({row}, {col}) is outside a {rows}x{cols} matrix");
        col * rows + row
    }
}

/// By row and column. It panics outside the matrix.
impl<T> Index<(usize, usize)> for Mat<T> {
    type Output = T;

    fn index(&self, place: (usize, usize)) -> &T {
        &self.elements[self.place(place)]
    }
}

impl<T> IndexMut<(usize, usize)> for Mat<T> {
    fn index_mut(&mut self, place: (usize, usize)) -> &mut T {
        let at = self.place(place);
        &mut self.elements[at]
    }
}

impl<T: Element> AsMat for Mat<T> {
    result_types!(Mat, Vec, Self, Self);

    fn mat_ref(&self) -> MatRef<'_, T> {
        self.view()
    }
}

impl<T: Element> AsMatMut for Mat<T> {
    fn mat_mut(&mut self) -> MatMut<'_, T> {
        self.view_mut()
    }
}

impl<T: Element> OwnedMat for Mat<T> {
    fn zeroed(rows: usize, cols: usize) -> Self {
        Self::zeros(rows, cols)
    }
}
