//! LU's leaf: one column after another, each step updating all the columns to its right.
#![allow(clippy::needless_range_loop, reason = "fixed index loops unroll into registers")]

use num_traits::{Float, One, ToPrimitive, Zero};

use super::Padded;
use crate::lanes::{Lanes, OnRuns, cover, whole};
use crate::lapack::lu::by_vectors;
use crate::lapack::{BadPivot, Pivots};
use crate::simd::{VectorTask, Vectors};
use crate::{Element, Run, Scalar, View};

/// Factors `a`, whose first row and column are number `first` of the whole. It must be no wider than
/// high. `None`, with nothing done, if it cannot be copied.
pub(crate) unsafe fn try_factor<T: Scalar>(
    run: &Run,
    a: View<T>,
    first: usize,
    pivots: Pivots,
) -> Option<Result<(), BadPivot>> {
    // SAFETY: the rule of `View`.
    unsafe {
        Padded::of(run, a, |copy| {
            let (mut outcome, mut col) = (Ok(()), 0);
            while col < a.cols {
                col = run.vectorized(Steps { copy, col, first, pivots });
                if col < a.cols {
                    outcome = outcome.and(by_vectors(run, copy.live(), col, first, pivots));
                    col += 1;
                }
            }
            outcome
        })
    }
}

/// The steps from `col` on. It stops at a pivot that has no good reciprocal, and returns its column.
struct Steps<T> {
    copy: Padded<T>,
    col: usize,
    first: usize,
    pivots: Pivots,
}

impl<T: Scalar> VectorTask for Steps<T> {
    type Output = usize;

    #[inline(always)]
    unsafe fn run<S: Vectors>(self, simd: S) -> usize {
        let (lanes, count) = (Lanes::<T, S>::new(simd), Lanes::<T, S>::COUNT);
        let (copy, (rows, cols)) = (self.copy, (self.copy.all.rows, self.copy.all.cols));
        for col in self.col..cols {
            let row = copy.padding + col;
            // SAFETY: the columns are whole vectors.
            unsafe {
                // As in the reference, a NaN is the pivot only if it is there already.
                if copy.at(row, col).read().abs1().is_nan() {
                    return col;
                }
                let best = largest(lanes, copy.at(0, col), row, rows);
                let Some(reciprocal) = copy.at(best, col).read().safe_reciprocal() else {
                    return col;
                };
                self.pivots.set(self.first + col, self.first + best - copy.padding);
                for col in 0..if best == row { 0 } else { cols } {
                    let (x, y) = (copy.at(row, col), copy.at(best, col));
                    (*x, *y) = (*y, *x);
                }
                let below = (row + 1) / count * count..rows;
                cover(lanes, below, &mut Eliminate { copy, col, reciprocal });
            }
        }
        cols
    }
}

/// The first of the largest elements of `column` from `row` on. NaN is passed over.
#[inline(always)]
unsafe fn largest<T: Scalar, S: Vectors>(
    lanes: Lanes<T, S>,
    column: *const T,
    row: usize,
    rows: usize,
) -> usize {
    let (simd, count, zero) = (lanes.simd, Lanes::<T, S>::COUNT, Lanes::<T, S>::zero());
    let head = row / count * count;
    // Places are counted from the end, so that the first is the largest.
    let negated_places = T::Real::vector_negate(simd, Lanes::<T, S>::places());
    let mut place = lanes.add(lanes.splat(whole(rows - head)), negated_places);
    let (mut sizes, mut places) = (lanes.splat(-T::Real::one()), zero);
    let mut taken = row - head;
    for first in (head..rows).step_by(count) {
        // SAFETY: the caller vouches for whole vectors.
        let mut size = lanes.sizes(unsafe { Lanes::<T, S>::load(column.add(first)) });
        if taken > 0 {
            (size, taken) = (lanes.join(taken, [sizes, size]), 0);
        }
        places = T::Real::if_greater(simd, [size, sizes, place, places]);
        sizes = T::Real::if_greater(simd, [size, sizes, size, sizes]);
        place = lanes.add(place, lanes.splat(-whole::<T::Real>(count)));
    }
    let most = lanes.splat(T::Real::largest_lane(simd, sizes));
    let from_end =
        T::Real::largest_lane(simd, T::Real::if_greater(simd, [most, sizes, zero, places]));
    debug_assert!(!from_end.is_zero());
    rows - from_end.to_i32().unwrap_or(1) as usize
}

/// Scales a column below its pivot, and takes its multiples from the columns to its right.
struct Eliminate<T> {
    copy: Padded<T>,
    col: usize,
    reciprocal: T,
}

impl<T: Scalar, S: Vectors> OnRuns<T, S> for Eliminate<T> {
    #[inline(always)]
    unsafe fn run<const VECTORS: usize>(&mut self, lanes: Lanes<T, S>, first: usize) {
        let Self { copy, col, reciprocal } = *self;
        let row = copy.padding + col;
        // The first vector may begin with finished rows. They meet only NaN, which raises no flag.
        let finished = (row + 1).saturating_sub(first);
        // SAFETY: the caller vouches for the vectors.
        unsafe {
            let mut l = Lanes::<T, S>::load_run::<VECTORS>(copy.at(first, col));
            let kept = l[0];
            l[0] = lanes.join(finished, [lanes.splat(T::Real::nan()), l[0]]);
            for v in 0..VECTORS {
                l[v] = lanes.times(l[v], reciprocal);
            }
            let mut stored = l;
            stored[0] = lanes.join(finished, [kept, l[0]]);
            Lanes::<T, S>::store_run(copy.at(first, col), stored);

            for col in col + 1..copy.all.cols {
                let u = copy.at(row, col).read();
                let mut x = Lanes::<T, S>::load_run::<VECTORS>(copy.at(first, col));
                x[0] = lanes.join(finished, [x[0], lanes.multiply_sub(l[0], u, x[0])]);
                for v in 1..VECTORS {
                    x[v] = lanes.multiply_sub(l[v], u, x[v]);
                }
                Lanes::<T, S>::store_run(copy.at(first, col), x);
            }
        }
    }
}
