//! A small triangle applied to many columns, with vectors running across the columns.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use vitrum_base::lanes::{Lanes, OnRuns, cover};
use vitrum_base::scratch::{self, Slot};
use vitrum_base::simd::{VectorTask, Vectors};
use vitrum_base::tuning::level3::{MAX_TRIANGLE_ROWS, MAX_TRIANGLE_THREADS};
use vitrum_base::{MatMut, Matrix, RawMat, Run, Scalar, Triangle, Triangular, VecRef, blocks};

use super::substitution::{GROUP, Group};
use crate::pack;

/// Multiplies or solves in place. False, with B untouched, if memory is short or a solve has to
/// divide. `reciprocals` stand in for those of the diagonal.
pub(crate) fn try_apply<T: Scalar, const SOLVE: bool>(
    run: &Run,
    a: Triangular<T>,
    reciprocals: Option<VecRef<T>>,
    b: MatMut<T>,
) -> bool {
    let size = b.rows();
    assert!((1..=MAX_TRIANGLE_ROWS).contains(&size), "the triangle does not suit the leaf");
    assert!([a.matrix.rows(), a.matrix.cols()] == [size; 2], "the sizes do not match");
    // Reversing both axes makes an upper triangle a lower one.
    let (last, reversed) = (size - 1, a.triangle == Triangle::Upper);
    let mut lower = a.matrix.raw();
    if reversed {
        let Matrix { row_stride, col_stride, .. } = lower.matrix;
        let start = lower.matrix.at(last, last);
        lower.matrix = Matrix {
            start,
            row_stride: row_stride.wrapping_neg(),
            col_stride: col_stride.wrapping_neg(),
        };
    }
    let mut diagonal = [T::one(); MAX_TRIANGLE_ROWS];
    for row in (0..size).filter(|_| !a.unit) {
        // SAFETY: reversed or not, the triangle has this row.
        let factor = unsafe {
            match reciprocals {
                Some(given) => Some(given.at(if reversed { last - row } else { row })),
                None if SOLVE => lower.get(row, row).safe_reciprocal(),
                None => Some(lower.get(row, row)),
            }
        };
        match factor {
            Some(factor) => diagonal[row] = factor,
            None => return false,
        }
    }
    let diagonal = (!a.unit).then_some(&diagonal);

    let (lanes, target) = (run.target.lanes::<T>(), run.target);
    let width = lanes * if target.has_32_registers() { 4 } else { 2 };
    let cycles = b.cols() * size * (size * T::PARTS / (2 * lanes) + 2);
    let in_strip = |run: &Run, buffer: *mut T, b: RawMat<T>| {
        let strip = Matrix::column_major(buffer, width).transposed();
        let rows = match reversed {
            true => Matrix { row_stride: -strip.row_stride, ..strip.from(last, 0) },
            false => strip,
        };
        for part in blocks(b.cols, width).map(|cols| b.part(0..size, cols)) {
            let padded = target.vectors::<T>(part.cols) * lanes;
            // SAFETY: the strip holds the part, and its padding. Threads have different columns.
            unsafe {
                if padded > part.cols {
                    // All ones is a quiet NaN, which raises no flag.
                    buffer.write_bytes(0xff, width * size);
                }
                pack::copy(target, part.matrix, strip, part.rows, part.cols);
                let x = RawMat::new(rows, part.rows, padded);
                run.vectorized(Apply::<T, SOLVE> { lower, diagonal, x });
                pack::copy(target, strip, part.matrix, part.rows, part.cols);
            }
        }
    };
    // The caller has a strip for every thread, so that none can fail after another has begun.
    let (threads, strip) =
        (target.threads_for(cycles as u64).min(MAX_TRIANGLE_THREADS), width * size);
    let done = scratch::with(Slot::Leaf, threads * strip, |buffer: *mut T| {
        let (strips, taken) = (Matrix::column_major(buffer, strip), AtomicUsize::new(0));
        run.divide_among(threads, b.cols(), width, |run, cols| {
            in_strip(run, strips.at(0, taken.fetch_add(1, Relaxed)), b.raw().part(0..size, cols));
        });
    });
    done.is_some()
}

#[derive(Clone, Copy)]
struct Apply<'a, T, const SOLVE: bool> {
    lower: RawMat<T>,
    /// What each row is multiplied by, unless that is 1.
    diagonal: Option<&'a [T; MAX_TRIANGLE_ROWS]>,
    /// Contiguous rows of whole vectors.
    x: RawMat<T>,
}

impl<T: Scalar, const SOLVE: bool> VectorTask for Apply<'_, T, SOLVE> {
    type Output = ();

    #[inline(always)]
    unsafe fn run<S: Vectors>(mut self, simd: S) {
        // SAFETY: the rows are whole vectors.
        unsafe { cover(Lanes::new(simd), 0..self.x.cols, &mut self) }
    }
}

impl<T: Scalar, S: Vectors, const SOLVE: bool> OnRuns<T, S> for Apply<'_, T, SOLVE> {
    /// A solve goes down, using new rows. A product goes up, using old ones.
    #[inline(always)]
    unsafe fn run<const VECTORS: usize>(&mut self, lanes: Lanes<T, S>, first: usize) {
        let x = self.x.matrix.from(0, first);
        // Rows that do not fill a group are slow, so they are the top ones, whose sums are shortest.
        let singles = self.x.rows % GROUP;
        let steps = singles + self.x.rows / GROUP;
        for step in 0..steps {
            let step = if SOLVE { step } else { steps - 1 - step };
            // SAFETY: the steps cover the rows exactly.
            unsafe {
                match step.checked_sub(singles) {
                    None => self.rows::<S, VECTORS, 1>(lanes, x, step),
                    Some(at) => self.rows::<S, VECTORS, GROUP>(lanes, x, singles + GROUP * at),
                }
            }
        }
    }
}

impl<T: Scalar, const SOLVE: bool> Apply<'_, T, SOLVE> {
    #[inline(always)]
    unsafe fn rows<S: Vectors, const VECTORS: usize, const ROWS: usize>(
        self,
        lanes: Lanes<T, S>,
        x: Matrix<T>,
        first: usize,
    ) {
        let own = first..first + ROWS;
        let diagonal = self.diagonal.map(|all| &all[own.clone()]);
        // SAFETY: the caller vouches for these rows, and only the lower triangle is read.
        unsafe {
            let mut group = Group::<T, S, VECTORS, ROWS>::load(lanes, x, first);
            if SOLVE {
                group.take_earlier::<true>(self.lower);
            }
            group.take_own::<SOLVE>(self.lower.part(own.clone(), own), diagonal);
            if !SOLVE {
                group.take_earlier::<false>(self.lower);
            }
            group.store();
        }
    }
}
