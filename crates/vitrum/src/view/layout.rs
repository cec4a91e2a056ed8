//! The checked geometry that both kinds of view share.

use std::ops::Range;

use vitrum_engine::{Matrix, View};

use crate::{Error, Result};

/// Elements that all lie within one slice.
pub(crate) struct Layout<T> {
    pub matrix: Matrix<T>,
    pub rows: usize,
    pub cols: usize,
    /// Never set in a `MatMut`.
    pub conj: bool,
}

impl<T> Copy for Layout<T> {}
impl<T> Clone for Layout<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Layout<T> {
    #[inline]
    pub fn new(data: *mut [T], [rows, cols]: [usize; 2], strides: [isize; 2]) -> Result<Self> {
        let [row_stride, col_stride] = strides;
        let mut matrix = Matrix { start: data.cast::<T>(), row_stride, col_stride };
        if rows > 0 && cols > 0 {
            let reach =
                |count: usize, stride: isize| (count as u128 - 1) * stride.unsigned_abs() as u128;
            let (down, across) = (reach(rows, row_stride), reach(cols, col_stride));
            let needed = down + across + 1;
            if needed > data.len() as u128 {
                return Err(Error::invalid_arguments(format!(
                    "the slice has {} elements, but a {rows}x{cols} matrix with strides \
                     ({row_stride}, {col_stride}) needs {needed}",
                    data.len()
                )));
            }
            // A zero stride lets any size fit, and sizes get added together later.
            if rows.max(cols) > MOST_LINES {
                let message = format!("a {rows}x{cols} matrix has a side longer than {MOST_LINES}");
                return Err(Error::invalid_arguments(message));
            }
            let behind = |reach, stride| if stride < 0 { reach as usize } else { 0 };
            let first = behind(down, row_stride) + behind(across, col_stride);
            matrix.start = matrix.start.wrapping_add(first);
        }
        Ok(Self { matrix, rows, cols, conj: false })
    }

    /// Requires one axis to step over the whole of the other, so that no two elements are one.
    #[inline]
    pub fn without_overlap(self) -> Result<Self> {
        let Self { matrix: Matrix { row_stride, col_stride, .. }, rows, cols, .. } = self;
        let (down, across) = (row_stride.unsigned_abs(), col_stride.unsigned_abs());
        let nested = |count: usize, step: usize, lines: usize, line_step: usize| {
            (count == 1 || step > 0) && (lines == 1 || line_step > (count - 1) * step)
        };
        if rows == 0
            || cols == 0
            || nested(rows, down, cols, across)
            || nested(cols, across, rows, down)
        {
            return Ok(self);
        }
        Err(Error::invalid_arguments(format!(
            "strides ({row_stride}, {col_stride}) interleave the rows and columns of a \
             {rows}x{cols} matrix, but in an output one stride must step over the whole other axis"
        )))
    }

    #[inline]
    pub fn view(self) -> View<T> {
        View { matrix: self.matrix, rows: self.rows, cols: self.cols, conj: self.conj }
    }

    #[inline]
    pub fn transposed(self) -> Self {
        Self { matrix: self.matrix.transposed(), rows: self.cols, cols: self.rows, ..self }
    }

    #[inline]
    pub fn part(self, rows: Range<usize>, cols: Range<usize>) -> Result<Self> {
        for (name, range, size) in [("rows", &rows, self.rows), ("cols", &cols, self.cols)] {
            if range.start > range.end || range.end > size {
                let message = format!("{name} is {range:?}, but must lie within 0..{size}");
                return Err(Error::invalid_arguments(message));
            }
        }
        let matrix = self.matrix.from(rows.start, cols.start);
        Ok(Self { matrix, rows: rows.len(), cols: cols.len(), ..self })
    }

    #[inline]
    pub fn element(&self, row: usize, col: usize) -> Option<*mut T> {
        (row < self.rows && col < self.cols).then(|| self.matrix.at(row, col))
    }
}

const MOST_LINES: usize = usize::MAX >> 3;

/// The stride of a dense matrix whose lines have this length. One too long fails the slice check.
#[inline]
pub(super) fn dense_stride(length: usize) -> isize {
    length.try_into().unwrap_or(isize::MAX)
}
