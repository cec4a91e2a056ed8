//! Borrowed matrices with any strides: the stable face of `vitrum-base`'s checked views.

mod raw;
mod split;
mod triangular;

use std::fmt;
use std::ops::{Index, IndexMut, Range};

pub use triangular::{Triangle, Triangular};

use vitrum_base::{Run, Target};

use crate::call::wrong_size;
use crate::{Error, Result, Scalar};

/// A shared view of a matrix. It is `Send` and `Sync` as `&[T]` is.
pub struct MatRef<'a, T>(pub(crate) vitrum_base::MatRef<'a, T>);

/// An exclusive view of a matrix. It is `Send` and `Sync` as `&mut [T]` is. No two of its elements share memory.
pub struct MatMut<'a, T>(pub(crate) vitrum_base::MatMut<'a, T>);

impl<T> Copy for MatRef<'_, T> {}
impl<T> Clone for MatRef<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

/// The stride of a dense matrix whose lines have this length. One too long fails the slice check.
#[inline]
fn dense_stride(length: usize) -> isize {
    length.try_into().unwrap_or(isize::MAX)
}

#[inline]
fn check_range(name: &str, range: &Range<usize>, size: usize) -> Result<()> {
    if range.start <= range.end && range.end <= size {
        return Ok(());
    }
    Err(Error::invalid_arguments(format!("{name} is {range:?}, but must lie within 0..{size}")))
}

/// The methods that read the same for both views.
macro_rules! common_methods {
    ($data:ty) => {
        /// Views the start of `data` as rows laid end to end, as in C and NumPy.
        ///
        /// # Errors
        /// `InvalidArguments` if `data` is too short.
        #[inline]
        pub fn row_major(data: $data, rows: usize, cols: usize) -> Result<Self> {
            Self::strided(data, rows, cols, dense_stride(cols), 1)
        }

        /// Views the start of `data` as columns laid end to end, as in Fortran.
        ///
        /// # Errors
        /// `InvalidArguments` if `data` is too short.
        #[inline]
        pub fn col_major(data: $data, rows: usize, cols: usize) -> Result<Self> {
            Self::strided(data, rows, cols, 1, dense_stride(rows))
        }

        /// The transpose, without a copy.
        #[inline]
        #[must_use]
        pub fn t(self) -> Self {
            Self(self.0.transposed())
        }

        /// A block of the matrix, without a copy.
        ///
        /// # Errors
        /// `InvalidArguments` if a range is not within the matrix.
        #[inline]
        pub fn submatrix(self, rows: Range<usize>, cols: Range<usize>) -> Result<Self> {
            check_range("rows", &rows, self.rows())?;
            check_range("cols", &cols, self.cols())?;
            Ok(Self(self.0.part(rows, cols)))
        }

        /// The number of rows.
        #[inline]
        pub fn rows(&self) -> usize {
            self.0.rows()
        }

        /// The number of columns.
        #[inline]
        pub fn cols(&self) -> usize {
            self.0.cols()
        }
    };
}

impl<'a, T> MatRef<'a, T> {
    common_methods!(&'a [T]);

    /// Views `data` with the given steps, in elements, from one row and one column to the next.
    ///
    /// As in BLAS, an axis with a negative stride starts at its far end, so that the lowest element
    /// is always `data[0]`. A zero stride repeats a row or column.
    ///
    /// # Errors
    /// `InvalidArguments` if `data` is too short.
    #[inline]
    pub fn strided(
        data: &'a [T],
        rows: usize,
        cols: usize,
        row_stride: isize,
        col_stride: isize,
    ) -> Result<Self> {
        vitrum_base::Mat::strided(data, [rows, cols], [row_stride, col_stride]).map(Self)
    }
}

impl<'a, T: Scalar> MatRef<'a, T> {
    /// An element, if it is within the matrix.
    #[inline]
    pub fn get(&self, row: usize, col: usize) -> Option<T> {
        (row < self.rows() && col < self.cols()).then(|| self.0.at(row, col))
    }

    /// The complex conjugate, without a copy.
    #[inline]
    #[must_use]
    pub fn conj(self) -> Self {
        Self(self.0.conj_if(true))
    }

    /// The conjugate transpose, without a copy.
    #[inline]
    #[must_use]
    pub fn h(self) -> Self {
        self.t().conj()
    }

    /// One triangle of the matrix, with the diagonal. The other is never read.
    #[inline]
    pub fn triangle(self, triangle: Triangle) -> Triangular<'a, T> {
        Triangular { matrix: self, triangle, unit: false }
    }
}

impl<'a, T> MatMut<'a, T> {
    common_methods!(&'a mut [T]);

    /// Views `data` with strides as in [`MatRef::strided`].
    ///
    /// # Errors
    /// `InvalidArguments` if `data` is too short, or neither stride steps over the whole other axis.
    #[inline]
    pub fn strided(
        data: &'a mut [T],
        rows: usize,
        cols: usize,
        row_stride: isize,
        col_stride: isize,
    ) -> Result<Self> {
        vitrum_base::Mat::strided(data, [rows, cols], [row_stride, col_stride]).map(Self)
    }

    /// A shared view of the same elements.
    #[inline]
    pub fn view(&self) -> MatRef<'_, T> {
        MatRef(self.0.rb())
    }

    /// A shorter borrow, to pass to a call and then go on using this view.
    #[inline]
    pub fn view_mut(&mut self) -> MatMut<'_, T> {
        MatMut(self.0.rb_mut())
    }

    /// An element, if it is within the matrix.
    #[inline]
    pub fn get_mut(&mut self, row: usize, col: usize) -> Option<&mut T> {
        (row < self.rows() && col < self.cols()).then(|| &mut self.0[(row, col)])
    }
}

impl<T: Scalar> MatMut<'_, T> {
    /// Copies a matrix of any layout into this one.
    ///
    /// # Errors
    /// `InvalidArguments`, with nothing copied, if the sizes differ.
    pub fn copy_from<'b>(&mut self, source: impl Into<MatRef<'b, T>>) -> Result<()> {
        let source = source.into();
        let (given, wanted) = ([source.rows(), source.cols()], [self.rows(), self.cols()]);
        if given != wanted {
            return Err(wrong_size("source", given, wanted));
        }
        copy(source.0, self.0.rb_mut());
        Ok(())
    }
}

/// The sizes must match. A copy is not logged.
#[inline]
pub(crate) fn copy<T: Scalar>(from: vitrum_base::MatRef<T>, to: vitrum_base::MatMut<T>) {
    vitrum_blas::copy(&Run::new(Target::current()), T::one(), from, to);
}

/// By row and column. It panics outside the matrix.
impl<T> Index<(usize, usize)> for MatMut<'_, T> {
    type Output = T;

    #[inline]
    fn index(&self, place: (usize, usize)) -> &T {
        &self.0[place]
    }
}

impl<T> IndexMut<(usize, usize)> for MatMut<'_, T> {
    #[inline]
    fn index_mut(&mut self, place: (usize, usize)) -> &mut T {
        &mut self.0[place]
    }
}

/// Prints a list of rows.
impl<T: Scalar> fmt::Debug for MatRef<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = |row| (0..self.cols()).filter_map(|col| self.get(row, col)).collect::<Vec<_>>();
        f.debug_list().entries((0..self.rows()).map(row)).finish()
    }
}

impl<T: Scalar> fmt::Debug for MatMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}
