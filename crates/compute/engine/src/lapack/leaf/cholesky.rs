//! Cholesky's leaf. Each group of columns takes in all those before it, and is then solved with its
//! own small triangle.

use num_traits::Float;

use crate::lanes::{Lanes, OnRuns, cover};
use crate::lapack::BadPivot;
use crate::lapack::cholesky::pivot;
use crate::level3::substitution::{GROUP, Group};
use crate::scratch::{self, Purpose};
use crate::simd::{VectorTask, Vectors};
use crate::{Matrix, Run, Scalar, Target, View, pack};

/// Every group reads much of the triangle, which therefore takes a quarter of the L2 cache at most.
pub(crate) fn most_rows<T>(target: &Target) -> usize {
    (target.l2_bytes / 2 / size_of::<T>()).isqrt()
}

/// Factors the lower triangle. `None`, with nothing done, if memory is short.
pub(crate) unsafe fn try_factor<T: Scalar>(run: &Run, a: View<T>) -> Option<Result<(), BadPivot>> {
    let (size, cols) = (a.rows, a.rows.next_multiple_of(GROUP));
    let pitch = super::pitch::<T>(cols);
    // SAFETY: the rule of `View`, and the room holds the copy.
    scratch::with(Purpose::Leaf, pitch * cols, |room: *mut T| unsafe {
        let l = Matrix::column_major(room, pitch);
        run.vectorized(Poison(View::new(l, cols, cols)));
        pack::copy_lower(run.target, a.matrix, l, size);
        let outcome = run.vectorized(Factor { l, size });
        pack::copy_lower(run.target, l, a.matrix, size);
        outcome
    })
}

/// Fills the lanes that share a vector or a group with the triangle with quiet NaN.
struct Poison<T>(View<T>);

impl<T: Scalar> VectorTask for Poison<T> {
    type Output = ();

    #[inline(always)]
    unsafe fn run<S: Vectors>(self, simd: S) {
        let (Self(l), count) = (self, Lanes::<T, S>::COUNT);
        let nan = Lanes::<T, S>::new(simd).splat(T::Real::nan());
        let unit = count.max(GROUP);
        for col in 0..l.cols {
            for first in [col, l.rows - 1].map(|row| row / unit * unit) {
                for row in (first..first + unit).step_by(count) {
                    // SAFETY: columns have room for whole vectors and whole groups.
                    unsafe { Lanes::<T, S>::store(l.matrix.at(0, col).add(row), nan) };
                }
            }
        }
    }
}

struct Factor<T> {
    l: Matrix<T>,
    size: usize,
}

impl<T: Scalar> VectorTask for Factor<T> {
    type Output = Result<(), BadPivot>;

    #[inline(always)]
    unsafe fn run<S: Vectors>(self, simd: S) -> Self::Output {
        let (lanes, count) = (Lanes::<T, S>::new(simd), Lanes::<T, S>::COUNT);
        let l = View::new(Matrix { row_stride: 1, ..self.l }, self.size, self.size);
        for first in (0..self.size).step_by(GROUP) {
            let (own, end) = (first..first + GROUP, self.size.next_multiple_of(count));
            let (place, live) = (l.part(own.clone(), own), GROUP.min(self.size - first));
            // SAFETY: the copy has whole vectors and whole groups.
            unsafe {
                cover(lanes, first / count * count..end, &mut TakeEarlier { l, first });
                let mut block = Block::of(place);
                let outcome = block.factor(live);
                if outcome.is_ok() && first + GROUP < self.size {
                    let below = (first + GROUP) / count * count..end;
                    cover(lanes, below, &mut TakeOwn { l, first, block: &block });
                }
                block.store(place);
                outcome.map_err(|pivot| pivot.after(first))?;
            }
        }
        Ok(())
    }
}

/// A group's own triangle, by columns, and the reciprocals of its diagonal.
struct Block<T> {
    columns: [[T; GROUP]; GROUP],
    reciprocals: [T; GROUP],
}

#[allow(clippy::needless_range_loop, reason = "fixed index loops unroll into registers")]
impl<T: Scalar> Block<T> {
    #[inline(always)]
    unsafe fn of(place: View<T>) -> Self {
        let mut columns = [[T::zero(); GROUP]; GROUP];
        for col in 0..GROUP {
            for row in col..GROUP {
                // SAFETY: the caller vouches for the triangle.
                columns[col][row] = unsafe { place.get(row, col) };
            }
        }
        Self { columns, reciprocals: [T::zero(); GROUP] }
    }

    #[inline(always)]
    unsafe fn store(&self, place: View<T>) {
        for col in 0..GROUP {
            for row in col..GROUP {
                // SAFETY: the caller vouches for the triangle.
                unsafe { place.set(row, col, self.columns[col][row]) };
            }
        }
    }

    #[inline(always)]
    fn factor(&mut self, live: usize) -> Result<(), BadPivot> {
        for col in 0..GROUP {
            if col == live {
                break;
            }
            let (diagonal, reciprocal) = pivot(self.columns[col][col]);
            self.columns[col][col] = diagonal;
            let reciprocal = reciprocal.ok_or(BadPivot(col))?;
            self.reciprocals[col] = T::from_real(reciprocal);
            for row in col + 1..GROUP {
                self.columns[col][row] = self.columns[col][row].times_real(reciprocal);
                for later in col + 1..row + 1 {
                    let term = self.columns[col][row] * self.columns[col][later].conj_if(true);
                    self.columns[later][row] -= term;
                }
            }
        }
        Ok(())
    }
}

// To a `Group`, the columns of L are the rows of an X that solves `conj(L) X = A'`.

struct TakeEarlier<T> {
    l: View<T>,
    first: usize,
}

impl<T: Scalar, S: Vectors> OnRuns<T, S> for TakeEarlier<T> {
    #[inline(always)]
    unsafe fn run<const VECTORS: usize>(&mut self, lanes: Lanes<T, S>, row: usize) {
        let x = self.l.matrix.from(row, 0).transposed();
        // SAFETY: passed on.
        unsafe {
            let mut group = Group::<T, S, VECTORS, GROUP>::load(lanes, x, self.first);
            group.take_earlier::<true>(self.l.conj_if(true));
            group.store();
        }
    }
}

struct TakeOwn<'a, T> {
    l: View<T>,
    first: usize,
    block: &'a Block<T>,
}

impl<T: Scalar, S: Vectors> OnRuns<T, S> for TakeOwn<'_, T> {
    #[inline(always)]
    unsafe fn run<const VECTORS: usize>(&mut self, lanes: Lanes<T, S>, row: usize) {
        let x = self.l.matrix.from(row, 0).transposed();
        let block = View::dense(self.block.columns.as_ptr().cast::<T>(), GROUP, GROUP);
        // SAFETY: passed on.
        unsafe {
            let mut group = Group::<T, S, VECTORS, GROUP>::load(lanes, x, self.first);
            group.take_own::<true>(block.conj_if(true), Some(&self.block.reciprocals));
            group.store();
        }
    }
}
