//! The kernels of a QR sweep. A *bulge* of two or three rows is chased down the diagonal by small reflectors.
//!
//! The chase touches only what is near the diagonal. The rest of the matrix then *follows* a whole run of
//! reflectors, in strips that stay in registers from one to the next. That takes under half the arithmetic of
//! gathering them into a matrix and multiplying, and no sum depends on how the strips are cut.
#![allow(clippy::needless_range_loop, reason = "fixed index loops unroll into registers")]

use std::hint::black_box;
use std::ops::Range;

use num_traits::Float;
use vitrum_base::lanes::{Lanes, Register};
use vitrum_base::simd::{Kernel, Vectors};
use vitrum_base::{Complex, MatMut, MatRef, Scalar, unit_scale};

use super::{abs1, complex, tiny};

/// `H = I - tau v v^H` with `v = (1, v1, v2)`, as `v1`, `v2` and the elements of `-tau conj(v)`.
pub(super) type Reflector<T> = [T; 5];

/// The reflector whose adjoint takes `x` to a multiple of its first axis, and that multiple.
#[inline(always)]
fn reflector<T: Scalar>(x: [T; 3]) -> (Reflector<T>, T) {
    let square =
        |x: T| if T::IS_COMPLEX { x.re() * x.re() + x.im() * x.im() } else { x.re() * x.re() };
    let tail = square(x[1]) + square(x[2]);
    if tail < tiny() {
        return tiny_reflector(x[0], x[1], x[2]);
    }
    let beta = -(square(x[0]) + tail).sqrt().copysign(x[0].re());
    let gap = x[0] - T::from_real(beta);
    let (scale, by_beta) = (T::one() / gap, beta.recip());
    let scaled = |x: T| x.conj_if(true).times_real(by_beta);
    let twist = if T::IS_COMPLEX { gap * scale.conj_if(true) } else { T::one() };
    let by = |x: T| if T::IS_COMPLEX { scaled(x) * twist } else { scaled(x) };
    ([x[1] * scale, x[2] * scale, gap.times_real(by_beta), by(x[1]), by(x[2])], T::from_real(beta))
}

#[cold]
#[inline(never)]
fn tiny_reflector<T: Scalar>(head: T, second: T, third: T) -> (Reflector<T>, T) {
    let x = [head, second, third];
    let scale = unit_scale(x[0].larger_part().max(x[1].larger_part()).max(x[2].larger_part()));
    let scaled = x.map(|it| it.times_real(scale));
    if scaled[1].larger_part().max(scaled[2].larger_part())
        < tiny::<T::Real>().sqrt() * vitrum_base::real(2.0)
    {
        return ([T::zero(); 5], x[0]);
    }
    let (reflector, beta) = reflector(scaled);
    (reflector, beta.over(T::from_real(scale)))
}

/// The direction of the first column of `(H - s[0]) (H - s[1])`, for the part of H from `at` on. In a real
/// type the shifts are both real, or conjugates.
#[inline]
pub(super) fn first_column<T: Scalar>(
    h: MatRef<T>,
    at: usize,
    shifts: [Complex<T::Real>; 2],
) -> [T; 3] {
    let element = |row, col| complex(h.at(at + row, at + col));
    let gaps = shifts.map(|shift| element(0, 0) - shift);
    let scale = unit_scale(abs1(gaps[1]) + abs1(element(1, 0)));
    let below = element(1, 0) * scale;
    let column = [
        gaps[0] * (gaps[1] * scale) + element(0, 1) * below,
        (gaps[0] + element(1, 1) - shifts[1]) * below,
        element(2, 1) * below,
    ];
    column.map(|it| T::from_parts(it.re, it.im))
}

/// Moves one bulge through some places.
pub(super) struct Chase<'a, T> {
    /// Its columns end where the chase stops keeping them up to date.
    pub h: MatMut<'a, T>,
    /// The first row that it keeps up to date.
    pub top: usize,
    /// The end of the unreduced block.
    pub end: usize,
    /// The first row of the first reflector.
    pub first: usize,
    /// The column that starts a new bulge. Otherwise the bulge is in H.
    pub start: Option<[T; 3]>,
    /// Whether the bulge has one shift, and so two rows.
    pub is_single: bool,
    /// One for each step.
    pub reflectors: &'a mut [Reflector<T>],
}

/// `x * y + sum`, fused where that is an instruction.
#[inline(always)]
fn multiply_add<T: Scalar, S: Vectors>(x: T, y: T, sum: T) -> T {
    let real = |x: T::Real, y, sum| if S::HAS_FMA { x.mul_add(y, sum) } else { x * y + sum };
    if !T::IS_COMPLEX {
        return T::from_real(real(x.re(), y.re(), sum.re()));
    }
    T::from_parts(
        real(x.re(), y.re(), real(-x.im(), y.im(), sum.re())),
        real(x.re(), y.im(), real(x.im(), y.re(), sum.im())),
    )
}

impl<T: Scalar> Kernel for Chase<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Vectors>(mut self, simd: S) {
        for step in 0..self.reflectors.len() {
            let k = self.first + step;
            self.reflectors[step] = match T::IS_COMPLEX && self.is_single || k + 2 == self.end {
                true => self.step::<S, 2>(Lanes::new(simd), k),
                false => self.step::<S, 3>(Lanes::new(simd), k),
            };
        }
    }
}

impl<T: Scalar> Chase<'_, T> {
    #[inline(always)]
    fn step<S: Vectors, const ROWS: usize>(
        &mut self,
        lanes: Lanes<T, S>,
        k: usize,
    ) -> Reflector<T> {
        let (h, start) = (&mut self.h, self.start.take());
        // A load that spans two recent stores is slow, so the compiler must not see that rows are neighbours.
        let rows = black_box(h.rb_mut()).part(k..k + ROWS, ..);
        let x = match start {
            Some(x) => x,
            None => [
                rows[(0, k - 1)],
                rows[(1, k - 1)],
                if ROWS == 3 { rows[(2, k - 1)] } else { T::zero() },
            ],
        };
        let (reflector, beta) = reflector(x);
        if start.is_none() {
            h.slice_mut(k - 1)[k..k + ROWS].copy_from_slice(&[beta, T::zero(), T::zero()][..ROWS]);
        } else if k > 0 {
            // A sweep may start below a small element, if what it would put under that is negligible.
            h[(k, k - 1)] *= T::one() + reflector[2].conj_if(true);
        }

        let [v1, v2, by @ ..] = reflector;
        // Below the bulge these columns are zero, so the last vector may run on.
        let count = Lanes::<T, S>::COUNT;
        let bottom = self.end.min(k + ROWS + 1).next_multiple_of(count).min(h.rows());
        let mut first = self.top;
        while first < bottom {
            let mut cols = h.rb_mut().part(first..bottom.min(first + count), k..k + ROWS);
            let mut x = [Lanes::<T, S>::zero(); ROWS];
            for at in 0..ROWS {
                x[at] = lanes.read(cols.slice(at));
            }
            let mut sum = x[0];
            for at in 1..ROWS {
                sum = lanes.multiply_add(x[at], reflector[at - 1], sum);
            }
            for at in 0..ROWS {
                lanes.write(cols.slice_mut(at), lanes.multiply_add(sum, by[at], x[at]));
            }
            first += count;
        }

        // The rows go last. The next step then starts from scalars, and its vectors do not wait for their stores.
        let (v, left_by) = (
            [v1.conj_if(true), v2.conj_if(true)],
            [by[0].conj_if(true), by[1].conj_if(true), by[2].conj_if(true)],
        );
        let [near, far] = h.rb_mut().part(k..k + ROWS, k..).split_cols(ROWS);
        assert!(far.has_slices(), "the columns are not slices");
        reflect::<T, S, ROWS>(black_box(near), v, left_by);
        reflect::<T, S, ROWS>(far, v, left_by);
        reflector
    }
}

#[inline(always)]
fn reflect<T: Scalar, S: Vectors, const ROWS: usize>(rows: MatMut<T>, v: [T; 2], by: [T; 3]) {
    for mut column in rows.part(..ROWS, ..).columns() {
        let mut x = [T::zero(); ROWS];
        for at in 0..ROWS {
            x[at] = column[at];
        }
        let mut sum = x[0];
        for at in 1..ROWS {
            sum = multiply_add::<T, S>(x[at], v[at - 1], sum);
        }
        for at in 0..ROWS {
            column[at] = multiply_add::<T, S>(sum, by[at], x[at]);
        }
    }
}

/// Multiplies `c` on the right by runs of reflectors. Each run has the columns that its reflectors start at.
pub(super) struct Follow<'a, T> {
    pub c: MatMut<'a, T>,
    pub runs: &'a [Range<usize>],
    pub reflectors: &'a [Reflector<T>],
}

impl<T: Scalar> Kernel for Follow<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Vectors>(mut self, simd: S) {
        let (lanes, count, rows) = (Lanes::<T, S>::new(simd), Lanes::<T, S>::COUNT, self.c.rows());
        let mut done = 0;
        while const { S::MANY_REGISTERS && !T::IS_COMPLEX } && rows - done >= 4 * count {
            self.strip::<S, 4>(lanes, done..done + 4 * count);
            done += 4 * count;
        }
        while rows - done >= 2 * count {
            self.strip::<S, 2>(lanes, done..done + 2 * count);
            done += 2 * count;
        }
        while done < rows {
            self.strip::<S, 1>(lanes, done..rows.min(done + count));
            done += count;
        }
    }
}

impl<T: Scalar> Follow<'_, T> {
    #[inline(always)]
    fn strip<S: Vectors, const VECTORS: usize>(&mut self, lanes: Lanes<T, S>, rows: Range<usize>) {
        let (mut c, mut reflectors) = (self.c.rb_mut().part(rows, ..), self.reflectors);
        for run in self.runs {
            let (mut x, mut y) =
                (load::<T, S, VECTORS>(lanes, &c, run.start), load(lanes, &c, run.start + 1));
            assert!(run.end < c.cols(), "a reflector lies outside the matrix");
            let (own, later) = reflectors.split_at(run.len());
            for (col, &[v1, v2, by_x, by_y, by_z]) in (run.start..).zip(own) {
                let mut z = load::<T, S, VECTORS>(lanes, &c, col + 2);
                for at in 0..VECTORS {
                    let sum = lanes.multiply_add(y[at], v1, lanes.multiply_add(z[at], v2, x[at]));
                    let done = lanes.multiply_add(sum, by_x, x[at]);
                    lanes.write(&mut c.slice_mut(col)[at * Lanes::<T, S>::COUNT..], done);
                    x[at] = lanes.multiply_add(sum, by_y, y[at]);
                    z[at] = lanes.multiply_add(sum, by_z, z[at]);
                }
                y = z;
            }
            reflectors = later;
            store(lanes, &mut c, run.end, x);
            store(lanes, &mut c, run.end + 1, y);
        }
    }
}

/// The last reflector of a sweep has two rows, so its third column may not be there.
#[inline(always)]
fn load<T: Scalar, S: Vectors, const VECTORS: usize>(
    lanes: Lanes<T, S>,
    c: &MatMut<T>,
    col: usize,
) -> [Register<T, S>; VECTORS] {
    let mut x = [Lanes::<T, S>::zero(); VECTORS];
    if col < c.cols() {
        for at in 0..VECTORS {
            x[at] = lanes.read(&c.slice(col)[at * Lanes::<T, S>::COUNT..]);
        }
    }
    x
}

#[inline(always)]
fn store<T: Scalar, S: Vectors, const VECTORS: usize>(
    lanes: Lanes<T, S>,
    c: &mut MatMut<T>,
    col: usize,
    x: [Register<T, S>; VECTORS],
) {
    if col < c.cols() {
        for at in 0..VECTORS {
            lanes.write(&mut c.slice_mut(col)[at * Lanes::<T, S>::COUNT..], x[at]);
        }
    }
}
