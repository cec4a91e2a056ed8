//! A small triangle applied to many columns, with vectors running across the columns.
#![allow(clippy::needless_range_loop, reason = "fixed index loops unroll into registers")]

use std::mem::MaybeUninit;

use num_traits::{Float, One};

use crate::gemm::blocks;
use crate::lanes::Lanes;
use crate::simd::{VectorTask, Vectors};
use crate::{Matrix, Run, Scalar, Triangle, Triangular, View, pack};

pub(super) const MOST_ROWS: usize = 32;

/// Some columns of B, row by row: at most four of the widest vectors.
#[repr(align(64))]
struct Strip([[MaybeUninit<u8>; 256]; MOST_ROWS]);

/// Multiplies or solves in place. False, with B untouched, if a solve has to divide.
pub(super) unsafe fn try_apply<T: Scalar, const SOLVE: bool>(
    run: &Run,
    a: Triangular<T>,
    b: View<T>,
) -> bool {
    // Reversing both axes makes an upper triangle a lower one.
    let (last, reversed) = (b.rows - 1, a.triangle == Triangle::Upper);
    let mut lower = a.view;
    if reversed {
        let Matrix { row_stride, col_stride, .. } = lower.matrix;
        let start = lower.matrix.at(last, last);
        lower.matrix = Matrix {
            start,
            row_stride: row_stride.wrapping_neg(),
            col_stride: col_stride.wrapping_neg(),
        };
    }
    let mut diagonal = [T::one(); MOST_ROWS];
    for row in (0..b.rows).filter(|_| !a.unit) {
        // SAFETY: the rule of `View`.
        let element = unsafe { lower.get(row, row) };
        match if SOLVE { element.safe_reciprocal() } else { Some(element) } {
            Some(factor) => diagonal[row] = factor,
            None => return false,
        }
    }
    let diagonal = (!a.unit).then_some(&diagonal);

    let (lanes, target) = (run.target.lanes::<T>(), run.target);
    let width = lanes * if target.has_32_registers() { 4 } else { 2 };
    let cycles = b.cols * b.rows * (b.rows * T::PARTS / (2 * lanes) + 2);
    run.divide(b.cols, width, cycles, |run, cols| {
        let mut room = Strip([[MaybeUninit::uninit(); 256]; MOST_ROWS]);
        let strip = Matrix::column_major(room.0.as_mut_ptr().cast::<T>(), width).transposed();
        let rows = match reversed {
            true => Matrix { row_stride: -strip.row_stride, ..strip.from(last, 0) },
            false => strip,
        };
        let b = b.col_range(cols);
        for part in blocks(b.cols, width).map(|cols| b.col_range(cols)) {
            let padded = part.cols.next_multiple_of(lanes);
            // SAFETY: the strip holds the part, and its padding, which is quiet NaN so as to raise
            // no flag. Threads have different columns.
            unsafe {
                for row in (0..b.rows).filter(|_| padded > part.cols) {
                    let nan = T::from_parts(T::Real::nan(), T::Real::nan());
                    (part.cols..padded).for_each(|col| strip.at(row, col).write(nan));
                }
                pack::copy(target, part.matrix, strip, part.rows, part.cols);
                let x = View::new(rows, part.rows, padded);
                run.vectorized(Apply::<T, SOLVE> { lower, diagonal, x });
                pack::copy(target, strip, part.matrix, part.rows, part.cols);
            }
        }
    });
    true
}

#[derive(Clone, Copy)]
struct Apply<'a, T, const SOLVE: bool> {
    lower: View<T>,
    /// What each row is multiplied by, unless that is 1.
    diagonal: Option<&'a [T; MOST_ROWS]>,
    /// Contiguous rows of whole vectors.
    x: View<T>,
}

impl<T: Scalar, const SOLVE: bool> VectorTask for Apply<'_, T, SOLVE> {
    type Output = ();

    #[inline(always)]
    unsafe fn run<S: Vectors>(mut self, simd: S) {
        let (lanes, count) = (Lanes::<T, S>::new(simd), Lanes::<T, S>::COUNT);
        while self.x.cols > 0 {
            // SAFETY: each arm takes no more vectors than are left.
            let vectors = unsafe {
                match self.x.cols / count {
                    4.. if S::MANY_REGISTERS => self.all_rows::<S, 4>(lanes),
                    2.. => self.all_rows::<S, 2>(lanes),
                    _ => self.all_rows::<S, 1>(lanes),
                }
            };
            self.x = self.x.col_range(vectors * count..self.x.cols);
        }
    }
}

impl<T: Scalar, const SOLVE: bool> Apply<'_, T, SOLVE> {
    /// A solve goes down, using new rows. A product goes up, using old ones. Returns `VECTORS`.
    #[inline(always)]
    unsafe fn all_rows<S: Vectors, const VECTORS: usize>(self, lanes: Lanes<T, S>) -> usize {
        const GROUP: usize = 4;
        // Single rows are slow, so they go where sums are shortest.
        let singles = self.x.rows % GROUP;
        let steps = singles + self.x.rows / GROUP;
        for step in 0..steps {
            let step = if SOLVE { step } else { steps - 1 - step };
            // SAFETY: the steps cover the rows exactly.
            unsafe {
                match step.checked_sub(singles) {
                    None => self.rows::<S, VECTORS, 1>(lanes, step),
                    Some(group) => self.rows::<S, VECTORS, GROUP>(lanes, singles + GROUP * group),
                }
            }
        }
        VECTORS
    }

    #[inline(always)]
    unsafe fn rows<S: Vectors, const VECTORS: usize, const ROWS: usize>(
        self,
        lanes: Lanes<T, S>,
        first: usize,
    ) {
        let (zero, count) = (Lanes::<T, S>::zero(), Lanes::<T, S>::COUNT);
        let (mut sums, mut x) = ([[zero; VECTORS]; ROWS], [zero; VECTORS]);
        // SAFETY: the caller vouches for these rows, and only the lower triangle is read.
        unsafe {
            for col in 0..first {
                for v in 0..VECTORS {
                    x[v] = Lanes::<T, S>::load(self.x.matrix.at(col, 0).add(v * count));
                }
                for row in 0..ROWS {
                    let factor = self.lower.get(first + row, col);
                    for v in 0..VECTORS {
                        sums[row][v] = lanes.multiply_add(x[v], factor, sums[row][v]);
                    }
                }
            }
            for row in 0..ROWS {
                for v in 0..VECTORS {
                    let place = self.x.matrix.at(first + row, 0).add(v * count);
                    let (old, sum, one) =
                        (Lanes::<T, S>::load(place), sums[row][v], T::Real::one());
                    let scaled = if SOLVE { lanes.multiply_add_real(sum, -one, old) } else { old };
                    let added = if SOLVE { zero } else { sum };
                    let new = match self.diagonal {
                        Some(diagonal) => lanes.multiply_add(scaled, diagonal[first + row], added),
                        None if SOLVE => scaled,
                        None => lanes.multiply_add_real(scaled, one, added),
                    };
                    Lanes::<T, S>::store(place, new);
                    x[v] = if SOLVE { new } else { old };
                }
                for later in row + 1..ROWS {
                    let factor = self.lower.get(first + later, first + row);
                    for v in 0..VECTORS {
                        sums[later][v] = lanes.multiply_add(x[v], factor, sums[later][v]);
                    }
                }
            }
        }
    }
}
