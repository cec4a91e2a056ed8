//! LU's leaf. A group of columns is factored by itself, and then updates those to its right at once.
#![allow(clippy::needless_range_loop, reason = "fixed index loops unroll into registers")]

use std::hint::black_box;
use std::ops::Range;

use num_traits::{Float, One, ToPrimitive, Zero};
use vitrum_base::lanes::{Lanes, OnRuns, cover, whole};
use vitrum_base::simd::{VectorTask, Vectors};
use vitrum_base::{Real, Scalar};

use super::padded::{Columns, Padded};
use super::substitution::GROUP;
use crate::PivotsMut;

/// Up to this many rows, products are rounded before they are subtracted. A multiplier such as 1/3 is
/// itself rounded, and only a second rounding undoes that. So this finds the exact zero pivot of a
/// matrix like [[1, 2], [3, 6]], as the reference does, where a fused operation leaves 1e-16.
const MAX_UNFUSED_ROWS: usize = 32;

impl<T: Scalar> Padded<'_, T> {
    /// Does LU's steps from `col` on, for a panel that is no wider than high. It stops at a pivot that
    /// has no good reciprocal, and returns its column, or else the number of columns.
    #[doc(alias = "getf2")]
    pub fn lu_steps(&mut self, col: usize, pivots: PivotsMut) -> usize {
        let copy = self.columns;
        assert!(copy.padding + copy.all.cols <= copy.all.rows, "the panel is wider than high");
        // SAFETY: the copy is padded for this call's vectors.
        unsafe { self.run.vectorized(Steps { copy, col, pivots }) }
    }
}

struct Steps<'a, T> {
    copy: Columns<T>,
    col: usize,
    pivots: PivotsMut<'a>,
}

impl<T: Scalar> VectorTask for Steps<'_, T> {
    type Output = usize;

    #[inline(always)]
    unsafe fn run<S: Vectors>(mut self, simd: S) -> usize {
        let (lanes, copy) = (Lanes::<T, S>::new(simd), self.copy);
        let cols = copy.all.cols;
        for first in (self.col..cols).step_by(GROUP) {
            let (group, mut rows, mut done) = (first..cols.min(first + GROUP), [0; GROUP], 0);
            // SAFETY: the columns are whole vectors.
            unsafe {
                while done < group.len() {
                    let Some(row) = self.step(lanes, first + done, group.clone()) else { break };
                    (rows[done], done) = (row, done + 1);
                }
                for (step, &row) in rows[..done].iter().enumerate() {
                    let sides = (0..first).chain(group.end..cols);
                    sides.for_each(|col| copy.exchange(first + step, row, col));
                }
                if done < GROUP {
                    for col in (first..first + done).filter(|_| group.end < cols) {
                        Update::<T, 1>::apply(lanes, &self, col, None, group.end..cols);
                    }
                    return first + done;
                }
                if group.end < cols {
                    solve(copy, first);
                    Update::<T, GROUP>::apply(lanes, &self, first, None, group.end..cols);
                }
            }
        }
        cols
    }
}

impl<T: Scalar> Steps<'_, T> {
    /// Does the step for `col` within its group, if it can. Returns the pivot's row in the copy.
    #[inline(always)]
    unsafe fn step<S: Vectors>(
        &mut self,
        lanes: Lanes<T, S>,
        col: usize,
        group: Range<usize>,
    ) -> Option<usize> {
        let (copy, row) = (self.copy, self.copy.padding + col);
        // SAFETY: the columns are whole vectors.
        unsafe {
            // As in the reference, a NaN is the pivot only if it is there already.
            if copy.at(row, col).read().abs1().is_nan() {
                return None;
            }
            let best = largest(lanes, copy.at(0, col), row, copy.all.rows);
            let reciprocal = copy.at(best, col).read().safe_reciprocal()?;
            self.pivots.set(col, best - copy.padding);
            group.clone().for_each(|other| copy.exchange(col, best, other));
            Update::<T, 1>::apply(lanes, self, col, Some(reciprocal), col + 1..group.end);
            Some(best)
        }
    }
}

impl<T: Scalar> Columns<T> {
    /// In one column, exchanges the row of a step with `row`, which counts the padding.
    #[inline(always)]
    unsafe fn exchange(self, step: usize, row: usize, col: usize) {
        let (x, y) = (self.at(self.padding + step, col), self.at(row, col));
        // SAFETY: the caller vouches for both.
        unsafe { (*x, *y) = (*y, *x) };
    }
}

/// Makes the rows of U that lie to the right of the group at `first`.
#[inline(always)]
unsafe fn solve<T: Scalar>(copy: Columns<T>, first: usize) {
    let top = |col| copy.at(copy.padding + first, col).cast::<[T; GROUP]>();
    // SAFETY: the caller vouches for a whole group.
    unsafe {
        let l: [_; GROUP] = std::array::from_fn(|step| top(first + step).read());
        for col in first + GROUP..copy.all.cols {
            let u = &mut *top(col);
            for row in 1..GROUP {
                for step in 0..row {
                    u[row] -= l[step][row] * u[step];
                }
            }
        }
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
    // Places are counted from the end, so that a maximum picks the first of equal elements.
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

/// Takes from `cols` the multiples of the `STEPS` columns of L that start at `col`.
struct Update<T: Scalar, const STEPS: usize> {
    copy: Columns<T>,
    col: usize,
    /// If there is one, it first makes that column of L.
    reciprocal: Option<T>,
    cols: Range<usize>,
    /// Whether the whole matrix has few enough rows to go unfused, and not only what is left of it.
    is_small: bool,
    /// Added to the place of each store. A compiler that saw lanes put back as they were would make a
    /// masked store, which with AVX is microcoded on AMD's processors.
    hidden_zero: usize,
    /// NaN. If the compiler could see that, it would know the result in those lanes, and compute on
    /// what they held before.
    hidden_nan: T::Real,
}

impl<T: Scalar, const STEPS: usize> Update<T, STEPS> {
    #[inline(always)]
    unsafe fn apply<S: Vectors>(
        lanes: Lanes<T, S>,
        steps: &Steps<'_, T>,
        col: usize,
        reciprocal: Option<T>,
        cols: Range<usize>,
    ) {
        let (count, copy) = (Lanes::<T, S>::COUNT, steps.copy);
        let is_small = steps.pivots.first() + copy.all.rows - copy.padding <= MAX_UNFUSED_ROWS;
        let below = (copy.padding + col + STEPS) / count * count..copy.all.rows;
        let (hidden_zero, hidden_nan) = black_box((0, T::Real::nan()));
        // SAFETY: the columns are whole vectors.
        unsafe {
            cover(
                lanes,
                below,
                &mut Self { copy, col, reciprocal, cols, is_small, hidden_zero, hidden_nan },
            )
        };
    }
}

impl<T: Scalar, S: Vectors, const STEPS: usize> OnRuns<T, S> for Update<T, STEPS> {
    #[inline(always)]
    unsafe fn run<const VECTORS: usize>(&mut self, lanes: Lanes<T, S>, first: usize) {
        let Self { copy, col, reciprocal, hidden_zero, hidden_nan, .. } = *self;
        let row = copy.padding + col;
        let is_unfused = VECTORS * Lanes::<T, S>::COUNT <= MAX_UNFUSED_ROWS && self.is_small;
        // The first vector may begin with finished rows. They meet only NaN, which raises no flag.
        let finished = (row + STEPS).saturating_sub(first);
        let mut l = [[Lanes::<T, S>::zero(); VECTORS]; STEPS];
        // SAFETY: the caller vouches for the vectors.
        unsafe {
            for (step, l) in l.iter_mut().enumerate() {
                *l = Lanes::<T, S>::load_run(copy.at(first, col + step));
                let kept = l[0];
                l[0] = lanes.join(finished, [lanes.splat(hidden_nan), l[0]]);
                if let Some(reciprocal) = reciprocal {
                    for v in 0..VECTORS {
                        l[v] = lanes.times_unfused(l[v], reciprocal);
                    }
                    let mut stored = *l;
                    stored[0] = lanes.join(finished, [kept, l[0]]);
                    Lanes::<T, S>::store_run(copy.at(first + hidden_zero, col), stored);
                }
            }
            for col in self.cols.clone() {
                let mut x = Lanes::<T, S>::load_run::<VECTORS>(copy.at(first, col));
                let kept = x[0];
                let u = |step: usize| copy.at(row + step, col).read();
                if is_unfused {
                    for step in 0..STEPS {
                        for v in 0..VECTORS {
                            x[v] = lanes.add(x[v], lanes.times_unfused(l[step][v], -u(step)));
                        }
                    }
                } else {
                    for step in 0..STEPS {
                        for v in 0..VECTORS {
                            x[v] = lanes.multiply_sub(l[step][v], u(step), x[v]);
                        }
                    }
                }
                x[0] = lanes.join(finished, [kept, x[0]]);
                Lanes::<T, S>::store_run(copy.at(first + hidden_zero, col), x);
            }
        }
    }
}
