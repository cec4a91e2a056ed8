//! Copies between layouts: packing operands for the kernels, and staging outputs.

use vitrum_base::simd::{VectorTask, Vectors};
use vitrum_base::tuning::gemm::PACKING_STREAMS;
use vitrum_base::{Matrix, Target, blocks};

mod ahead;
#[cfg(target_arch = "x86_64")]
mod transpose;

pub(crate) use ahead::Ahead;

/// Some rows of a source, and the column-major place that they go to.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "the type's description names them")]
pub struct Panel<T> {
    pub first_row: usize,
    pub rows: usize,
    pub to: Matrix<T>,
}

impl<T> Panel<T> {
    /// Where `rows` go in an operand that is packed at `start`: column after column, each padded to
    /// a multiple of `unit`, a power of two. Only the last panel may need padding.
    #[inline(always)]
    pub fn packed(start: *mut T, cols: usize, rows: std::ops::Range<usize>, unit: usize) -> Self {
        let pitch = (rows.len() + unit - 1) & !(unit - 1);
        let to = Matrix::column_major(start.wrapping_add(rows.start * cols), pitch);
        Self { first_row: rows.start, rows: rows.len(), to }
    }
}

/// A whole packed operand: panels of `height` rows, each padded to a multiple of `lanes`.
#[derive(Clone, Copy)]
pub(crate) struct Panels<T> {
    pub start: *mut T,
    pub rows: usize,
    pub cols: usize,
    pub height: usize,
    pub lanes: usize,
}

impl<T> Panels<T> {
    #[inline(always)]
    pub fn at(&self, rows: std::ops::Range<usize>) -> Panel<T> {
        Panel::packed(self.start, self.cols, rows, self.lanes)
    }

    #[inline(always)]
    pub fn each(&self) -> impl Iterator<Item = Panel<T>> + Clone {
        blocks(self.rows, self.height).map(|rows| self.at(rows))
    }
}

/// Copies `cols` columns of `from` into panels.
///
/// # Safety
/// The panels' rows must be readable in `from`, and writable at their places, which overlap
/// nothing.
#[inline]
pub(crate) unsafe fn pack<T: Copy>(
    target: &Target,
    from: Matrix<T>,
    cols: usize,
    panels: impl Iterator<Item = Panel<T>> + Clone,
) {
    // SAFETY: passed on.
    unsafe {
        if from.has_contiguous_columns() {
            target.level().run(CopyRuns { from, cols, panels });
        } else {
            panels.for_each(|it| gather(target, from.from(it.first_row, 0), it.to, it.rows, cols));
        }
    }
}

/// Copies a matrix between any two layouts.
///
/// # Safety
/// Both must hold `rows` by `cols` elements, and not overlap.
#[inline]
pub unsafe fn copy<T: Copy>(
    target: &Target,
    from: Matrix<T>,
    to: Matrix<T>,
    rows: usize,
    cols: usize,
) {
    let whole = |rows, to| std::iter::once(Panel { first_row: 0, rows, to });
    // SAFETY: passed on.
    unsafe {
        if to.has_contiguous_columns() {
            pack(target, from, cols, whole(rows, to));
        } else if to.has_contiguous_rows() {
            pack(target, from.transposed(), rows, whole(cols, to.transposed()));
        } else {
            copy_elements(from, to, rows, cols);
        }
    }
}

/// Fills the contiguous columns of `to` from a source whose columns are not contiguous.
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
#[inline]
unsafe fn gather<T: Copy>(
    target: &Target,
    from: Matrix<T>,
    to: Matrix<T>,
    rows: usize,
    cols: usize,
) {
    // SAFETY: the caller vouches for both matrices.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        if from.has_contiguous_rows() && transpose::try_copy(target.level(), from, to, rows, cols) {
            return;
        }
        copy_elements(from, to, rows, cols);
    }
}

/// As [`copy`], one element at a time.
///
/// # Safety
/// As [`copy`].
pub unsafe fn copy_elements<T>(from: Matrix<T>, to: Matrix<T>, rows: usize, cols: usize) {
    // A few rows at a time, so that the cache lines of both sides are used whole.
    const BAND: usize = 8;
    for first in (0..rows).step_by(BAND) {
        for col in 0..cols {
            for row in first..rows.min(first + BAND) {
                // SAFETY: the caller vouches for both matrices.
                unsafe { to.at(row, col).write(from.at(row, col).read()) };
            }
        }
    }
}

/// Packs a source with contiguous columns. Its `run` has the safety rules of [`pack()`].
struct CopyRuns<T, Panels> {
    from: Matrix<T>,
    cols: usize,
    panels: Panels,
}

impl<T: Copy, Panels: Iterator<Item = Panel<T>> + Clone> VectorTask for CopyRuns<T, Panels> {
    type Output = ();

    #[inline(always)]
    unsafe fn run<S: Vectors>(self, _: S) {
        let streams =
            if self.panels.clone().nth(1).is_some() { PACKING_STREAMS } else { self.cols.max(1) };
        for first in (0..self.cols).step_by(streams) {
            let cols = streams.min(self.cols - first);
            for panel in self.panels.clone() {
                let (from, to) = (self.from.from(panel.first_row, first), panel.to.from(0, first));
                // SAFETY: each arm's chunk is no longer than a column.
                unsafe {
                    match panel.rows * size_of::<T>() {
                        bytes @ 64.. => copy_runs::<T, 64>(from, to, bytes, cols),
                        bytes @ 32.. => copy_runs::<T, 32>(from, to, bytes, cols),
                        bytes @ 16.. => copy_runs::<T, 16>(from, to, bytes, cols),
                        _ => copy_elements(from, to, panel.rows, cols),
                    }
                }
            }
        }
    }
}

/// Copies `cols` runs of `bytes` in chunks, the last of which may overlap the one before.
#[inline(always)]
unsafe fn copy_runs<T, const CHUNK: usize>(
    from: Matrix<T>,
    to: Matrix<T>,
    bytes: usize,
    cols: usize,
) {
    let last = bytes - CHUNK;
    for col in 0..cols {
        let (from, to) = (from.at(0, col).cast::<u8>(), to.at(0, col).cast::<u8>());
        // SAFETY: each chunk ends within the run.
        unsafe {
            to.copy_from_nonoverlapping(from, CHUNK);
            // Longer runs take the widest chunks. The clamp keeps this from becoming a call of
            // `memcpy`.
            if CHUNK == 64 {
                for offset in (1..bytes.div_ceil(CHUNK)).map(|chunk| last.min(chunk * CHUNK)) {
                    to.add(offset).copy_from_nonoverlapping(from.add(offset), CHUNK);
                }
            } else {
                to.add(last).copy_from_nonoverlapping(from.add(last), CHUNK);
            }
        }
    }
}

/// Copies the lower triangle of a square matrix, and touches nothing above it in either.
///
/// # Safety
/// As [`copy`].
pub(crate) unsafe fn copy_lower<T: Copy>(
    target: &Target,
    from: Matrix<T>,
    to: Matrix<T>,
    size: usize,
) {
    const BAND: usize = 8;
    for first in (0..size).step_by(BAND) {
        let (from, to, left) = (from.from(first, first), to.from(first, first), size - first);
        // SAFETY: every element is on or below the diagonal.
        unsafe {
            if left < BAND {
                return copy_corner(from, to, left);
            }
            copy_corner(from, to, BAND);
            if left > BAND {
                copy(target, from.from(BAND, 0), to.from(BAND, 0), left - BAND, BAND);
            }
        }
    }
}

#[inline(always)]
unsafe fn copy_corner<T>(from: Matrix<T>, to: Matrix<T>, size: usize) {
    for col in 0..size {
        for row in col..size {
            // SAFETY: the caller vouches for the triangle.
            unsafe { to.at(row, col).write(from.at(row, col).read()) };
        }
    }
}
