//! The copy that the leaves of LU and QR work on.

use vitrum_base::scratch::{self, Slot};
use vitrum_base::tuning::cache::LINE_BYTES;
use vitrum_base::tuning::lapack::MAX_LEAF_BYTES;
use vitrum_base::{MatMut, Matrix, RawMat, Run, Scalar, pitch};

use crate::pack;

/// A copy of a panel, which has methods for the steps of LU and QR.
pub struct Padded<'a, T> {
    /// The call whose vectors the copy is padded for.
    pub(super) run: &'a Run<'a>,
    pub(super) columns: Columns<T>,
}

/// Columns that end with a whole vector, and begin with `padding` zeros to make that so. A spare column
/// follows them.
#[derive(Clone, Copy)]
pub(super) struct Columns<T> {
    pub all: RawMat<T>,
    pub padding: usize,
}

impl<T: Scalar> Padded<'_, T> {
    /// Runs `work` on a copy of `a`, and copies it back. `None`, with nothing run, if memory is
    /// short or the copy would be too large to keep.
    #[inline]
    pub fn with<R>(run: &Run, a: MatMut<T>, work: impl FnOnce(Padded<T>) -> R) -> Option<R> {
        let a = a.raw();
        let rows = run.target.vectors::<T>(a.rows) * run.target.lanes::<T>();
        let (pitch, padding) = (pitch::<T>(rows), rows - a.rows);
        let len =
            pitch.checked_mul(a.cols + 1).filter(|&it| it <= MAX_LEAF_BYTES / size_of::<T>())?;
        // SAFETY: the buffer holds the copy, and `a` is exclusive.
        scratch::with(Slot::Leaf, len, |buffer: *mut T| unsafe {
            let all = RawMat::new(Matrix::column_major(buffer, pitch), rows, a.cols);
            for col in (0..a.cols).filter(|_| padding > 0) {
                all.matrix.at(0, col).cast::<u8>().write_bytes(0, LINE_BYTES);
            }
            let live = all.matrix.from(padding, 0);
            pack::copy(run.target, a.matrix, live, a.rows, a.cols);
            let result = work(Padded { run, columns: Columns { all, padding } });
            pack::copy(run.target, live, a.matrix, a.rows, a.cols);
            result
        })
    }

    /// The panel without its padding.
    pub fn matrix(&mut self) -> MatMut<'_, T> {
        let Columns { all, padding } = self.columns;
        // SAFETY: the copy is filled, and is borrowed with `self`.
        unsafe { all.part(padding..all.rows, 0..all.cols).as_mut() }
    }
}

impl<T> Columns<T> {
    /// The address of an element, counting the padding and the spare column.
    #[inline(always)]
    pub fn at(self, row: usize, col: usize) -> *mut T {
        debug_assert!(row < self.all.rows && col <= self.all.cols, "out of bounds");
        self.all.matrix.at(0, col).wrapping_add(row)
    }
}
