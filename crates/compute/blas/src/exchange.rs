//! The kernel that exchanges rows.

use vitrum_base::tuning::cache::LINE_BYTES;
use vitrum_base::tuning::level1::{EXCHANGE_BATCH, EXCHANGE_COLS};
use vitrum_base::{MatMut, Matrix, Run, Scalar, blocks};

use crate::level1;
use crate::pack::Ahead;

/// Some steps, in one integer type.
pub(crate) struct Exchanges<'a, Integer> {
    /// Counted from 1, and from `first` rows above the matrix.
    pub rows: &'a [Integer],
    pub first: usize,
    pub undo: bool,
}

impl<Integer: Copy + Into<i64>> Exchanges<'_, Integer> {
    /// The row of the matrix that a stored pivot means.
    #[inline(always)]
    fn row(&self, pivot: Integer) -> usize {
        (pivot.into() as usize).wrapping_sub(self.first + 1)
    }

    pub fn apply<T: Scalar>(&self, run: &Run, mut a: MatMut<T>) {
        let (steps, rows, cols) = (self.rows.len(), a.rows(), a.cols());
        if cols == 0 {
            return;
        }
        // Checked once here, so that the loop for each group of columns need not.
        let last = self.rows.iter().map(|&pivot| self.row(pivot)).max();
        assert!(steps <= rows && last.is_none_or(|last| last < rows), "a pivot is out of bounds");
        if !a.raw().matrix.has_contiguous_columns() {
            for step in (0..steps).map(|step| if self.undo { steps - 1 - step } else { step }) {
                if step != self.row(self.rows[step]) {
                    let [x, y] = a.two_rows(step, self.row(self.rows[step]));
                    level1::swap(run, x, y);
                }
            }
            return;
        }
        // With a step for every cache line or two, the next columns are better fetched whole. A
        // matrix that is in cache already is spared the trouble.
        let (a, bytes) = (a.raw(), rows * size_of::<T>());
        let fetches = 2 * LINE_BYTES * steps >= bytes
            && bytes * (self.first + rows) > run.target.l2_bytes / 2;
        let grouped = cols - cols % EXCHANGE_COLS;
        // SAFETY: the columns are contiguous and exclusive, and have every step's rows.
        unsafe {
            for group in blocks(grouped, EXCHANGE_COLS) {
                let end = if fetches { cols.min(group.end + EXCHANGE_COLS) } else { group.end };
                let next =
                    Ahead::new(a.part(0..rows, group.end..end), steps.div_ceil(EXCHANGE_BATCH));
                self.in_columns::<T, EXCHANGE_COLS>(a.matrix.from(0, group.start), next);
            }
            for col in grouped..cols {
                self.in_columns::<T, 1>(a.matrix.from(0, col), Ahead::default());
            }
        }
    }

    /// Not inlined, so that the columns' addresses stay in registers.
    #[inline(never)]
    unsafe fn in_columns<T: Scalar, const COLS: usize>(&self, a: Matrix<T>, mut next: Ahead) {
        let columns: [_; COLS] = std::array::from_fn(|col| a.at(0, col));
        let steps = self.rows.len();
        let (mut x, direction) = if self.undo { (steps.wrapping_sub(1), -1) } else { (0, 1) };
        for batch in blocks(steps, EXCHANGE_BATCH) {
            next.turn();
            for _ in batch {
                // SAFETY: `x` is one of the steps, and the caller vouches for both rows.
                unsafe {
                    let y = self.row(*self.rows.get_unchecked(x));
                    // All loads come first, since one that follows a store waits if they alias in a
                    // page.
                    let old = columns.map(|column| (column.add(x).read(), column.add(y).read()));
                    for (column, (at_x, at_y)) in columns.into_iter().zip(old) {
                        column.add(x).write(at_y);
                        column.add(y).write(at_x);
                    }
                }
                x = x.wrapping_add_signed(direction);
            }
        }
    }
}
