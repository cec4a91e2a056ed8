//! What views borrow, and the checks that keep them within it.

use std::ops::{Bound, Range, RangeBounds};

use vitrum_service::{Error, Result};

use super::{Matrix, RawMat};

const MAX_SIDE: usize = usize::MAX >> 3;

/// `&[T]` or `&mut [T]`: the borrow that a view stands for. The view itself stays a pointer, since
/// BLAS allows aliased inputs, and gaps that belong to someone else.
///
/// # Safety
/// The elements must be borrowed for as long as the type lives, and exclusively if it says so.
pub unsafe trait Slice<T> {
    const IS_EXCLUSIVE: bool;

    fn into_raw(self) -> *mut [T];
}

// SAFETY: a reference borrows its elements.
unsafe impl<T> Slice<T> for &[T] {
    const IS_EXCLUSIVE: bool = false;

    fn into_raw(self) -> *mut [T] {
        std::ptr::from_ref(self).cast_mut()
    }
}

// SAFETY: a mutable reference borrows them exclusively.
unsafe impl<T> Slice<T> for &mut [T] {
    const IS_EXCLUSIVE: bool = true;

    fn into_raw(self) -> *mut [T] {
        self
    }
}

/// A matrix whose elements all lie within `data`.
#[inline]
pub(super) fn inside<T>(
    data: *mut [T],
    [rows, cols]: [usize; 2],
    strides: [isize; 2],
) -> Result<RawMat<T>> {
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
        if rows.max(cols) > MAX_SIDE {
            let message = format!("a {rows}x{cols} matrix has a side longer than {MAX_SIDE}");
            return Err(Error::invalid_arguments(message));
        }
        let behind = |reach, stride| if stride < 0 { reach as usize } else { 0 };
        let first = behind(down, row_stride) + behind(across, col_stride);
        matrix.start = matrix.start.wrapping_add(first);
    }
    Ok(RawMat::new(matrix, rows, cols))
}

/// Requires one axis to step over the whole of the other, so that no two elements are one.
#[inline]
pub(super) fn without_overlap<T>(view: RawMat<T>) -> Result<RawMat<T>> {
    let RawMat { matrix: Matrix { row_stride, col_stride, .. }, rows, cols, .. } = view;
    let (down, across) = (row_stride.unsigned_abs(), col_stride.unsigned_abs());
    let nested = |count: usize, step: usize, lines: usize, line_step: usize| {
        (count == 1 || step > 0) && (lines == 1 || line_step > (count - 1) * step)
    };
    if rows == 0
        || cols == 0
        || nested(rows, down, cols, across)
        || nested(cols, across, rows, down)
    {
        return Ok(view);
    }
    Err(Error::invalid_arguments(format!(
        "strides ({row_stride}, {col_stride}) interleave the rows and columns of a \
             {rows}x{cols} matrix, but in an output one stride must step over the whole other axis"
    )))
}

/// A range, which must lie within `0..len`.
#[inline(always)]
#[track_caller]
pub(super) fn within(range: impl RangeBounds<usize>, len: usize) -> Range<usize> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(&before) => before.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&last) => last.strict_add(1),
        Bound::Excluded(&end) => end,
        Bound::Unbounded => len,
    };
    if start > end || end > len {
        out_of_bounds(start, end, len);
    }
    start..end
}

/// An index, which must be below `len`.
#[inline(always)]
#[track_caller]
pub(super) fn below(index: usize, len: usize) -> usize {
    if index >= len {
        out_of_bounds(index, index.wrapping_add(1), len);
    }
    index
}

#[cold]
#[track_caller]
fn out_of_bounds(start: usize, end: usize, len: usize) -> ! {
    panic!("{start}..{end} is out of bounds for a view of 0..{len}")
}
