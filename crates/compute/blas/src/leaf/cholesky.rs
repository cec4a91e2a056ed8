//! Cholesky's leaf. Each group of columns takes in all those before it, and is then solved with its
//! own small triangle.

use num_traits::{Float, Zero};
use vitrum_base::lanes::{Lanes, OnRuns, cover};
use vitrum_base::scratch::{self, Slot};
use vitrum_base::simd::{VectorTask, Vectors};
use vitrum_base::{MatMut, MatRef, Matrix, RawMat, Run, Scalar, pitch};

use super::substitution::{GROUP, Group};
use crate::BadPivot;
use crate::pack;

/// What a reduced diagonal element becomes, and the reciprocal of that if the factorization can go on.
#[inline(always)]
pub fn pivot<T: Scalar>(reduced: T) -> (T, Option<T::Real>) {
    let square = reduced.re();
    if square.is_nan() || square <= T::Real::zero() {
        return (T::from_real(square), None);
    }
    // The root of any positive number has a reciprocal in range. It is hidden from the compiler, which might
    // otherwise take it before the test and raise a flag.
    let root = std::hint::black_box(square).sqrt();
    (T::from_real(root), Some(root.recip()))
}

/// Factors the lower triangle. `None`, with nothing done, if memory is short.
#[doc(alias = "potf2")]
pub fn try_factor<T: Scalar>(run: &Run, a: MatMut<T>) -> Option<Result<(), BadPivot>> {
    assert!(a.rows() == a.cols(), "the matrix is not square");
    let (size, cols, a) = (a.rows(), a.rows().next_multiple_of(GROUP), a.raw());
    let pitch = pitch::<T>(cols);
    // SAFETY: the buffer holds the copy, and `a` is exclusive.
    scratch::with(Slot::Leaf, pitch * cols, |buffer: *mut T| unsafe {
        let l = Matrix::column_major(buffer, pitch);
        run.vectorized(Poison(RawMat::new(l, cols, cols)));
        pack::copy_lower(run.target, a.matrix, l, size);
        let outcome = run.vectorized(Factor { l, size });
        pack::copy_lower(run.target, l, a.matrix, size);
        outcome
    })
}

/// Fills the lanes that share a vector or a group with the triangle with quiet NaN.
struct Poison<T>(RawMat<T>);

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
                    // SAFETY: the columns hold whole vectors and whole groups.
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
        let padded = self.size.next_multiple_of(GROUP);
        let l = RawMat::new(Matrix { row_stride: 1, ..self.l }, padded, padded);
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
    unsafe fn of(place: RawMat<T>) -> Self {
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
    unsafe fn store(&self, place: RawMat<T>) {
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
    l: RawMat<T>,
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
    l: RawMat<T>,
    first: usize,
    block: &'a Block<T>,
}

impl<T: Scalar, S: Vectors> OnRuns<T, S> for TakeOwn<'_, T> {
    #[inline(always)]
    unsafe fn run<const VECTORS: usize>(&mut self, lanes: Lanes<T, S>, row: usize) {
        let x = self.l.matrix.from(row, 0).transposed();
        let block = MatRef::dense(self.block.columns.as_flattened(), GROUP, GROUP).raw();
        // SAFETY: passed on.
        unsafe {
            let mut group = Group::<T, S, VECTORS, GROUP>::load(lanes, x, self.first);
            group.take_own::<true>(block.conj_if(true), Some(&self.block.reciprocals));
            group.store();
        }
    }
}
