//! Factorizations of a few columns, in whole vectors.
//!
//! Each works on a copy with aligned, padded columns. So it needs no partial loads or stores, and
//! takes any strides at one speed.

pub(crate) mod cholesky;
pub(crate) mod lu;
pub(crate) mod qr;

use crate::pack::CACHE_LINE;
use crate::scratch::{self, Purpose};
use crate::{Matrix, Run, Scalar, Target, View, pack};

/// The elements in an odd number of cache lines, at least `rows`. Columns that far apart spread over
/// all the sets of a cache.
pub(super) fn pitch<T>(rows: usize) -> usize {
    let per_line = CACHE_LINE / size_of::<T>();
    (rows.div_ceil(per_line) | 1) * per_line
}

/// The widest leaf of LU or QR with this many rows. Each step passes over all of it, so it should
/// stay in the L1 cache; but narrower than this, products would be slower than those passes.
pub(super) fn most_cols<T>(target: &Target, rows: usize) -> usize {
    let fits = |cols: &usize| rows.saturating_mul(cols * size_of::<T>()) <= target.l1_bytes;
    [32, 16].into_iter().find(fits).unwrap_or(8)
}

/// A copy whose columns end with a whole vector, and begin with `padding` zeros to make that so.
#[derive(Clone, Copy)]
struct Padded<T> {
    all: View<T>,
    padding: usize,
}

impl<T: Scalar> Padded<T> {
    /// Runs `work` on a copy of `a`, which has room for one more column, and copies it back. `None`,
    /// with nothing run, if memory is short or the copy would be too large to keep.
    unsafe fn of<R>(run: &Run, a: View<T>, work: impl FnOnce(Self) -> R) -> Option<R> {
        const MOST_BYTES: usize = 2 << 20;
        let rows = run.target.vectors::<T>(a.rows) * run.target.lanes::<T>();
        let (pitch, padding) = (pitch::<T>(rows), rows - a.rows);
        let room = pitch.checked_mul(a.cols + 1).filter(|&it| it <= MOST_BYTES / size_of::<T>())?;
        // SAFETY: the rule of `View`, and the room holds the copy.
        scratch::with(Purpose::Leaf, room, |room: *mut T| unsafe {
            let all = View::new(Matrix::column_major(room, pitch), rows, a.cols);
            for col in (0..a.cols).filter(|_| padding > 0) {
                all.matrix.at(0, col).cast::<u8>().write_bytes(0, CACHE_LINE);
            }
            let copy = Self { all, padding };
            pack::copy(run.target, a.matrix, copy.live().matrix, a.rows, a.cols);
            let result = work(copy);
            pack::copy(run.target, copy.live().matrix, a.matrix, a.rows, a.cols);
            result
        })
    }

    fn live(self) -> View<T> {
        self.all.row_range(self.padding..self.all.rows)
    }

    /// The address of an element, counting the padding.
    #[inline(always)]
    fn at(self, row: usize, col: usize) -> *mut T {
        self.all.matrix.at(0, col).wrapping_add(row)
    }
}
