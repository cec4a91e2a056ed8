//! The real symmetric product in one pass: each element that is loaded serves both triangles.
#![allow(clippy::needless_range_loop, reason = "fixed index loops unroll into registers")]

use vitrum_base::lanes::Lanes;
use vitrum_base::simd::{VectorTask, Vectors};
use vitrum_base::tuning::level1::FUSED_COLS;
use vitrum_base::{RawVec, Real, Scalar};

use super::StoredRef;

/// Adds the terms of `alpha A x` that the first `groups` of columns hold. A must be a whole real
/// triangle, and its columns and both vectors must be contiguous.
#[derive(Clone, Copy)]
pub(super) struct Groups<'a, T> {
    pub alpha: T,
    pub a: StoredRef<'a, T>,
    pub x: RawVec<T>,
    pub y: RawVec<T>,
    pub groups: usize,
}

impl<T: Scalar> VectorTask for Groups<'_, T> {
    type Output = ();

    #[inline(always)]
    unsafe fn run<S: Vectors>(self, simd: S) {
        let (lanes, count) = (Lanes::<T, S>::new(simd), Lanes::<T, S>::COUNT);
        let (Self { alpha, a, .. }, x, y) = (self, self.x.start, self.y.start);
        for first in (0..self.groups).map(|group| group * FUSED_COLS) {
            // SAFETY: every element is in the triangle, and every index in the vectors.
            unsafe {
                let (mut columns, mut factors) = ([x; FUSED_COLS], [alpha; FUSED_COLS]);
                for col in 0..FUSED_COLS {
                    columns[col] = a.origin(first + col);
                    factors[col] = alpha * *x.add(first + col);
                }
                let beyond = if a.is_upper() { 0..first } else { first + FUSED_COLS..self.x.len };
                let whole_end = beyond.end - beyond.len() % count;
                let mut vectors = [Lanes::<T, S>::zero(); FUSED_COLS];
                for row in (beyond.start..whole_end).step_by(count) {
                    let (x, mut sum) =
                        (Lanes::<T, S>::load(x.add(row)), Lanes::<T, S>::load(y.add(row)));
                    for col in 0..FUSED_COLS {
                        let a = Lanes::<T, S>::load(columns[col].wrapping_add(row));
                        vectors[col] = simd.multiply_add::<T::Real>(a, x, vectors[col]);
                        sum = lanes.multiply_add(a, factors[col], sum);
                    }
                    Lanes::<T, S>::store(y.add(row), sum);
                }

                let mut mirrored = [T::zero(); FUSED_COLS];
                for col in 0..FUSED_COLS {
                    mirrored[col] = T::from_real(T::Real::sum_of_lanes(simd, vectors[col]));
                }
                for row in whole_end..beyond.end {
                    let mut sum = *y.add(row);
                    for col in 0..FUSED_COLS {
                        let a = *columns[col].wrapping_add(row);
                        mirrored[col] += a * *x.add(row);
                        sum += a * factors[col];
                    }
                    *y.add(row) = sum;
                }
                // The group's own square, through whichever of each pair is stored.
                for col in 0..FUSED_COLS {
                    for row in 0..FUSED_COLS {
                        let (down, across) =
                            if (row < col) == a.is_upper() { (row, col) } else { (col, row) };
                        mirrored[col] +=
                            *columns[across].wrapping_add(first + down) * *x.add(first + row);
                    }
                    *y.add(first + col) += alpha * mirrored[col];
                }
            }
        }
    }
}
