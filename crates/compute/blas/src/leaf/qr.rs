//! QR's leaf: one reflector after another, each applied to all the columns to its right.
//!
//! It takes only elements whose squares cannot overflow. Reflections keep each column's length, so
//! that then holds to the end.
#![allow(clippy::needless_range_loop, reason = "fixed index loops unroll into registers")]

use num_traits::{Float, Zero};
use vitrum_base::lanes::{Lanes, Register};
use vitrum_base::simd::{VectorTask, Vectors};
use vitrum_base::{RawVec, Real, Scalar, VecMut};

use super::padded::{Columns, Padded};

impl<T: Scalar> Padded<'_, T> {
    /// Whether each column is all zeros, or has its largest part within the fourth root of the type's
    /// range. A column with NaN is neither.
    pub fn is_moderate(&self) -> bool {
        // SAFETY: the copy is padded for this call's vectors.
        unsafe { self.run.vectorized(IsModerate(self.columns)) }
    }

    /// Does QR's steps from `col` on, for a panel that [is moderate](Self::is_moderate). It stops at a
    /// column whose squares underflow, and returns it, or else the length of `tau`.
    #[doc(alias = "geqr2")]
    pub fn qr_steps(&mut self, col: usize, tau: VecMut<T>) -> usize {
        let copy = self.columns;
        assert!(
            tau.len() == copy.all.cols.min(copy.all.rows - copy.padding),
            "tau has the wrong length"
        );
        // SAFETY: the copy is padded for this call's vectors, and has a step for each of `tau`.
        unsafe { self.run.vectorized(Steps { copy, col, tau: tau.raw() }) }
    }
}

struct IsModerate<T>(Columns<T>);

impl<T: Scalar> VectorTask for IsModerate<T> {
    type Output = bool;

    #[inline(always)]
    unsafe fn run<S: Vectors>(self, simd: S) -> bool {
        let (Self(copy), lanes) = (self, Lanes::<T, S>::new(simd));
        let most = T::Real::max_value().sqrt().sqrt();
        let (least, bound) = (most.recip(), lanes.splat(most));
        for col in 0..copy.all.cols {
            let mut sizes = Lanes::<T, S>::zero();
            for row in (0..copy.all.rows).step_by(Lanes::<T, S>::COUNT) {
                // SAFETY: the columns are whole vectors.
                let size =
                    T::Real::vector_abs(simd, unsafe { Lanes::<T, S>::load(copy.at(row, col)) });
                let size = T::Real::if_greater(simd, [bound, size, size, bound]);
                sizes = T::Real::if_greater(simd, [size, sizes, size, sizes]);
            }
            let size = T::Real::largest_lane(simd, sizes);
            if size == most || (size < least && !size.is_zero()) {
                return false;
            }
        }
        true
    }
}

struct Steps<T> {
    copy: Columns<T>,
    col: usize,
    tau: RawVec<T>,
}

impl<T: Scalar> VectorTask for Steps<T> {
    type Output = usize;

    #[inline(always)]
    unsafe fn run<S: Vectors>(self, simd: S) -> usize {
        let (lanes, count) = (Lanes::<T, S>::new(simd), Lanes::<T, S>::COUNT);
        let (copy, cols) = (self.copy, self.copy.all.cols);
        for col in self.col..self.tau.len {
            let row = copy.padding + col;
            let head = row / count * count;
            let vectors = (copy.all.rows - head) / count;
            let v = Reflector { lanes, v: copy.at(head, cols), vectors };
            // SAFETY: the columns are whole vectors, and the copy has a spare one.
            unsafe {
                let Some(tau) = v.make(copy.at(head, col), row - head) else { return col };
                self.tau.at(col).write(tau);
                let (mut next, stride) = (col + 1, copy.all.matrix.col_stride);
                while next < cols {
                    let c = copy.at(head, next);
                    next += match cols - next {
                        4.. => v.apply::<4>(tau.conj_if(true), c, stride),
                        2.. => v.apply::<2>(tau.conj_if(true), c, stride),
                        _ => v.apply::<1>(tau.conj_if(true), c, stride),
                    };
                }
            }
        }
        self.tau.len
    }
}

/// A reflector written out in whole vectors, with its leading zeros and its one.
#[derive(Clone, Copy)]
struct Reflector<T: Scalar, S: Vectors> {
    lanes: Lanes<T, S>,
    v: *mut T,
    vectors: usize,
}

// Each unsafe method needs columns of as many vectors as the reflector has.
impl<T: Scalar, S: Vectors> Reflector<T, S> {
    #[inline(always)]
    unsafe fn load(column: *const T, vector: usize) -> Register<T, S> {
        // SAFETY: the caller vouches for the vector.
        unsafe { Lanes::<T, S>::load(column.add(vector * Lanes::<T, S>::COUNT)) }
    }

    #[inline(always)]
    unsafe fn store(column: *mut T, vector: usize, value: Register<T, S>) {
        // SAFETY: the caller vouches for the vector.
        unsafe { Lanes::<T, S>::store(column.add(vector * Lanes::<T, S>::COUNT), value) }
    }

    /// Makes the reflector for `x` from element `at` of its first vector on, and returns its `tau`.
    #[inline(always)]
    unsafe fn make(self, x: *mut T, at: usize) -> Option<T> {
        let (lanes, simd, zero) = (self.lanes, self.lanes.simd, Lanes::<T, S>::zero());
        // SAFETY: the type's rule.
        unsafe {
            let (old, head) = (Self::load(x, 0), x.add(at).read());
            let tail = lanes.join(at + 1, [zero, old]);
            let mut sums = [T::Real::vector_mul(simd, tail, tail), zero];
            for vector in 1..self.vectors {
                let x = Self::load(x, vector);
                sums = [sums[1], simd.multiply_add::<T::Real>(x, x, sums[0])];
            }
            let squares = T::Real::sum_of_lanes(simd, lanes.add(sums[0], sums[1]));
            if squares < T::Real::min_positive_value().sqrt() {
                return None;
            }
            // The opposite sign avoids cancellation.
            let beta = -((head * head.conj_if(true)).re() + squares).sqrt().copysign(head.re());
            let factor = (head - T::from_real(beta)).safe_reciprocal()?;

            let tail = lanes.times(tail, factor);
            for (to, above, head) in [(x, old, T::from_real(beta)), (self.v, zero, T::one())] {
                let rest = lanes.join(at + 1, [Lanes::<T, S>::filled(head), tail]);
                Self::store(to, 0, lanes.join(at, [above, rest]));
            }
            for vector in 1..self.vectors {
                let scaled = lanes.times(Self::load(x, vector), factor);
                Self::store(x, vector, scaled);
                Self::store(self.v, vector, scaled);
            }
            Some((T::from_real(beta) - head).over(T::from_real(beta)))
        }
    }

    /// `C -= tau v v^H C`, for the `COLS` columns from `c` on. Returns `COLS`.
    #[inline(always)]
    unsafe fn apply<const COLS: usize>(self, tau: T, c: *mut T, stride: isize) -> usize {
        let (lanes, simd) = (self.lanes, self.lanes.simd);
        // The real part of `conj(v) c` is the sum of `v c` over the parts, and the other that of
        // `i v c`.
        let mut sums = [[Lanes::<T, S>::zero(); 2]; COLS];
        let mut steps = [T::zero(); COLS];
        // SAFETY: the type's rule.
        unsafe {
            for vector in 0..self.vectors {
                let v = Self::load(self.v, vector);
                for col in 0..COLS {
                    let c = Self::load(c.offset(col as isize * stride), vector);
                    let [first, second] = sums[col];
                    let first = simd.multiply_add::<T::Real>(v, c, first);
                    // A real type has the two sums take turns, to hide their latency.
                    sums[col] = match T::IS_COMPLEX {
                        true => [first, simd.multiply_add::<T::Real>(lanes.times_i(v), c, second)],
                        false => [second, first],
                    };
                }
            }
            for col in 0..COLS {
                let [first, second] = sums[col];
                let re = if T::IS_COMPLEX { first } else { lanes.add(first, second) };
                let (re, im) =
                    (T::Real::sum_of_lanes(simd, re), T::Real::sum_of_lanes(simd, second));
                steps[col] = tau * T::from_parts(re, im);
            }
            for vector in 0..self.vectors {
                let v = Self::load(self.v, vector);
                for col in 0..COLS {
                    let c = c.offset(col as isize * stride);
                    Self::store(
                        c,
                        vector,
                        lanes.multiply_sub(v, steps[col], Self::load(c, vector)),
                    );
                }
            }
        }
        COLS
    }
}
