//! Updates of rank one and two. Real ones go a few columns at a time where they can.
#![allow(clippy::needless_range_loop, reason = "fixed index loops unroll into registers")]

use std::ops::Range;

use vitrum_base::lanes::Lanes;
use vitrum_base::simd::{VectorTask, Vectors};
use vitrum_base::tuning::level1::FUSED_COLS;
use vitrum_base::{Run, Scalar, VecMut, VecRef};

use super::StoredMut;
use crate::level1::axpy;

/// `alpha`, `x` and `y`
type Term<'a, T> = (T, VecRef<'a, T>, VecRef<'a, T>);

pub(super) fn update<T: Scalar>(run: &Run, terms: &[Term<T>], a: StoredMut<T>, hermitian: bool) {
    terms.iter().for_each(|(_, x, y)| a.assert_size([x.len(), y.len()]));
    if terms.iter().all(|(alpha, ..)| alpha.is_zero()) {
        return;
    }
    let suits_groups = a.view.matrix.has_contiguous_columns()
        && terms.iter().all(|term| as_stored(term, &a).1.raw().stride == 1)
        // Threads can share a single group only by its rows, as `axpy` has them do.
        && a.view.cols > FUSED_COLS;
    let cycles = a.view.rows.saturating_mul(a.view.cols) / (32 / size_of::<T>());
    // SAFETY: the sizes match, A is exclusive, and threads have different columns of it.
    run.divide(a.view.cols, FUSED_COLS, cycles, |run, mut cols| unsafe {
        loop {
            // As a constant, this keeps `Groups` from being compiled for complex types.
            if const { !T::IS_COMPLEX } && suits_groups {
                let (a, left) = (&a, cols.clone());
                cols.start = match terms {
                    [one] => run.vectorized(Groups { terms: [one], a, cols: left }),
                    [one, two] => run.vectorized(Groups { terms: [one, two], a, cols: left }),
                    _ => cols.start,
                };
            }
            let Some(col) = cols.next() else { break };
            update_column(run, terms, &a, col);
            if hermitian {
                let diagonal = a.split_column(col).0;
                *diagonal.raw().start = T::from_real(diagonal.at(0).re());
            }
        }
    });
}

/// The term with `x` as the vector that runs down the columns of the storage.
#[inline(always)]
fn as_stored<'a, T: Scalar>(&(alpha, x, y): &Term<'a, T>, a: &StoredMut<T>) -> Term<'a, T> {
    if a.transposed { (alpha, y, x) } else { (alpha, x, y) }
}

/// As in the reference BLAS, a column is skipped if every `y` has a zero there. Otherwise a zero
/// still spreads a NaN in `x`.
#[inline(always)]
unsafe fn update_column<T: Scalar>(run: &Run, terms: &[Term<T>], a: &StoredMut<T>, col: usize) {
    let ((rows, column), terms) = (a.column(col), terms.iter().map(|term| as_stored(term, a)));
    // SAFETY: the sizes match, and the caller has this column to itself.
    unsafe {
        if terms.clone().any(|(_, _, y)| !y.raw().get(col).is_zero()) {
            for (alpha, x, y) in terms {
                let x = VecRef::from_raw(x.raw().part(rows.clone()));
                axpy(run, alpha * y.raw().get(col), x, VecMut::from_raw(column.raw()));
            }
        }
    }
}

/// Updates `cols` until it meets a zero in `y`, and returns the first that is left. The columns and
/// each `x` must be contiguous.
///
/// It rounds as `axpy` does, so the bits do not depend on which of the two gets a column.
struct Groups<'a, T, const TERMS: usize> {
    terms: [&'a Term<'a, T>; TERMS],
    a: &'a StoredMut<'a, T>,
    cols: Range<usize>,
}

impl<T: Scalar, const TERMS: usize> VectorTask for Groups<'_, T, TERMS> {
    type Output = usize;

    #[inline(always)]
    unsafe fn run<S: Vectors>(self, simd: S) -> usize {
        let (lanes, mut col) = (Lanes::<T, S>::new(simd), self.cols.start);
        // SAFETY: the rule of `RawMat`.
        unsafe {
            while col + FUSED_COLS <= self.cols.end && self.try_update::<S, FUSED_COLS>(lanes, col)
            {
                col += FUSED_COLS;
            }
            while col < self.cols.end && self.try_update::<S, 1>(lanes, col) {
                col += 1;
            }
        }
        col
    }
}

impl<T: Scalar, const TERMS: usize> Groups<'_, T, TERMS> {
    /// Updates the `COLS` columns from `first` on. False, with nothing done, if `y` has a zero there.
    #[inline(always)]
    unsafe fn try_update<S: Vectors, const COLS: usize>(
        &self,
        lanes: Lanes<T, S>,
        first: usize,
    ) -> bool {
        let (a, count, start) = (self.a, Lanes::<T, S>::COUNT, self.a.view.matrix.start);
        let (mut xs, mut factors) = ([start; TERMS], [[T::zero(); TERMS]; COLS]);
        // SAFETY: the caller vouches for the columns, and only their stored rows are touched.
        unsafe {
            for term in 0..TERMS {
                let (alpha, x, y) = as_stored(self.terms[term], a);
                let y = y.raw();
                xs[term] = x.raw().start;
                for col in 0..COLS {
                    if y.get(first + col).is_zero() {
                        return false;
                    }
                    factors[col][term] = alpha * y.get(first + col);
                }
            }
            let mut columns = [start; COLS];
            for col in 0..COLS {
                columns[col] = a.origin(first + col);
            }
            let update = |row: usize, col: usize| {
                for term in 0..TERMS {
                    *columns[col].wrapping_add(row) += factors[col][term] * *xs[term].add(row);
                }
            };

            // The rows that all these columns have. A triangle has a corner besides.
            let mut shared = 0..a.view.rows;
            if !a.is_dense() {
                shared = if a.is_upper() { 0..first } else { first + COLS..shared.end };
                for col in 0..COLS {
                    let corner = if a.is_upper() { 0..col + 1 } else { col..COLS };
                    corner.for_each(|row| update(first + row, col));
                }
            }
            let whole_end = shared.end - shared.len() % count;
            for row in (shared.start..whole_end).step_by(count) {
                // All loads come first, since one that follows a store waits if they alias in a page.
                let mut sums = [Lanes::<T, S>::zero(); COLS];
                for col in 0..COLS {
                    sums[col] = Lanes::<T, S>::load(columns[col].wrapping_add(row));
                    for term in 0..TERMS {
                        let x = Lanes::<T, S>::load(xs[term].add(row));
                        sums[col] = lanes.add(sums[col], lanes.times(x, factors[col][term]));
                    }
                }
                for col in 0..COLS {
                    Lanes::<T, S>::store(columns[col].wrapping_add(row), sums[col]);
                }
            }
            // A fixed bound keeps the compiler from preparing for a long loop.
            for row in (whole_end..whole_end + count - 1).take_while(|&row| row < shared.end) {
                (0..COLS).for_each(|col| update(row, col));
            }
        }
        true
    }
}
