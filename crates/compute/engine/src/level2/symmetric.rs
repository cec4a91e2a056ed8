//! The real symmetric product in one pass: each element that is loaded serves both triangles.
#![allow(clippy::needless_range_loop, reason = "fixed index loops unroll into registers")]

use super::Stored;
use crate::lanes::Lanes;
use crate::simd::{VectorTask, Vectors};
use crate::{Element, Scalar, Vector};

/// Columns that share each load of `x`, and each load and store of `y`.
pub(super) const GROUP: usize = 4;

/// Adds the terms of `alpha A x` that the first `groups` of columns hold. A must be a whole real
/// triangle, and its columns and both vectors must be contiguous.
#[derive(Clone, Copy)]
pub(super) struct Groups<T> {
    pub alpha: T,
    pub a: Stored<T>,
    pub x: Vector<T>,
    pub y: Vector<T>,
    pub groups: usize,
}

impl<T: Scalar> VectorTask for Groups<T> {
    type Output = ();

    #[inline(always)]
    unsafe fn run<S: Vectors>(self, simd: S) {
        let (lanes, count) = (Lanes::<T, S>::new(simd), Lanes::<T, S>::COUNT);
        let (Self { alpha, a, .. }, x, y) = (self, self.x.start, self.y.start);
        for first in (0..self.groups).map(|group| group * GROUP) {
            // SAFETY: every element is in the triangle, and every index in the vectors.
            unsafe {
                let (mut columns, mut factors) = ([x; GROUP], [alpha; GROUP]);
                for col in 0..GROUP {
                    columns[col] = a.origin(first + col);
                    factors[col] = alpha * *x.add(first + col);
                }
                let beyond = if a.is_upper() { 0..first } else { first + GROUP..self.x.len };
                let whole_end = beyond.end - beyond.len() % count;
                let mut vectors = [Lanes::<T, S>::zero(); GROUP];
                for row in (beyond.start..whole_end).step_by(count) {
                    let (x, mut sum) =
                        (Lanes::<T, S>::load(x.add(row)), Lanes::<T, S>::load(y.add(row)));
                    for col in 0..GROUP {
                        let a = Lanes::<T, S>::load(columns[col].wrapping_add(row));
                        vectors[col] = simd.multiply_add::<T::Real>(a, x, vectors[col]);
                        sum = lanes.multiply_add(a, factors[col], sum);
                    }
                    Lanes::<T, S>::store(y.add(row), sum);
                }

                let mut mirrored = [T::zero(); GROUP];
                for col in 0..GROUP {
                    mirrored[col] = T::from_real(T::Real::sum_of_lanes(simd, vectors[col]));
                }
                for row in whole_end..beyond.end {
                    let mut sum = *y.add(row);
                    for col in 0..GROUP {
                        let a = *columns[col].wrapping_add(row);
                        mirrored[col] += a * *x.add(row);
                        sum += a * factors[col];
                    }
                    *y.add(row) = sum;
                }
                // The group's own square, through whichever of each pair is stored.
                for col in 0..GROUP {
                    for row in 0..GROUP {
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
