//! Work on the diagonal blocks: their standard form, and moving one past its neighbours.
//!
//! Each step is found on a copy of at most four rows. The rest of the matrix then gets one small product.
#![allow(clippy::needless_range_loop, reason = "fixed index loops unroll into registers")]

use std::ops::Range;

use num_traits::{Float, One, Zero};
use vitrum_base::lanes::Lanes;
use vitrum_base::simd::{Kernel, Vectors};
use vitrum_base::{MatMut, MatRef, Run, Scalar, real, unit_scale};
use vitrum_blas::{Blas, level1};

use super::{Form, block_of, sylvester, tiny};
use crate::condensed::rotation::Rotation;

type Square<T> = [[T; 4]; 4];

/// `D = Q^H B Q`, for a few rows and columns B of the matrix.
struct Local<T> {
    d: Square<T>,
    q: Square<T>,
    size: usize,
}

impl<T: Blas> Local<T> {
    fn new(h: MatRef<T>, rows: Range<usize>) -> Self {
        let (mut d, mut q) = ([[T::zero(); 4]; 4], [[T::zero(); 4]; 4]);
        for row in 0..rows.len() {
            (0..rows.len()).for_each(|col| d[row][col] = h.at(rows.start + row, rows.start + col));
            q[row][row] = T::one();
        }
        Self { d, q, size: rows.len() }
    }

    /// Rotates rows `at` and `at + 1`, and their columns. The new first axis is `(c, conj(s))`.
    fn rotate(&mut self, at: usize, c: T::Real, s: T) {
        let turn =
            |x: T, y: T, s: T| (x.times_real(c) + s * y, y.times_real(c) - s.conj_if(true) * x);
        for col in 0..4 {
            (self.d[at][col], self.d[at + 1][col]) = turn(self.d[at][col], self.d[at + 1][col], s);
        }
        for row in self.d.iter_mut().chain(&mut self.q) {
            (row[at], row[at + 1]) = turn(row[at], row[at + 1], s.conj_if(true));
        }
    }

    /// Gives the real block at `at` equal diagonal elements if its eigenvalues are complex, and otherwise makes
    /// it triangular. The rotations turn the way that the reference LAPACK's do.
    #[doc(alias = "lanv2")]
    fn standardize(&mut self, at: usize) {
        let read =
            |d: &Square<T>| [d[at][at], d[at][at + 1], d[at + 1][at], d[at + 1][at + 1]].map(T::re);
        let (zero, one, half) = (T::Real::zero(), T::Real::one(), real::<T::Real>(0.5));
        let is_complex =
            |b: T::Real, c: T::Real| !b.is_zero() && !c.is_zero() && (b < zero) != (c < zero);
        let [mut a, mut b, mut c, mut d] = read(&self.d);
        let discriminant = |p: T::Real, b: T::Real, c: T::Real| {
            let scale = unit_scale(p.abs().max(b.abs().sqrt() * c.abs().sqrt()));
            let product = b.abs().min(c.abs()) * scale * (b.abs().max(c.abs()) * scale);
            ((p * scale).powi(2) + if is_complex(b, c) { -product } else { product }, scale)
        };
        if is_complex(b, c)
            && a != d
            && discriminant((a - d) * half, b, c).0 < T::Real::epsilon() * real(4.0)
        {
            // This rotation has twice the angle that is wanted.
            let (double, _) = Rotation::clearing(b + c, d - a);
            let cosine = ((one + double.c) * half).sqrt();
            self.rotate(at, cosine, T::from_real(double.s * half / cosine));
            [a, b, c, d] = read(&self.d);
            (a, d) = ((a + d) * half, (a + d) * half);
        }
        let is_standard = c.is_zero() || is_complex(b, c) && a == d;
        if !is_standard {
            // The first axis turns to the eigenvector `(z, c)`, whose eigenvalue is `d + z`.
            let (square, scale) = discriminant((a - d) * half, b, c);
            let z = if b.is_zero() {
                zero
            } else {
                (a - d) * half + (square.sqrt() / scale).copysign(a - d)
            };
            let (turn, length) = if b.is_zero() {
                (Rotation { c: zero, s: one }, one)
            } else {
                Rotation::clearing(z, c)
            };
            let sign = one.copysign(length);
            self.rotate(at, turn.c * sign, T::from_real(turn.s * sign));
            let other = if z.is_zero() {
                a
            } else {
                d - b.abs().max(c.abs()).over(z) * b.abs().min(c.abs()) * b.signum() * c.signum()
            };
            [a, b, c, d] = [d + z, b - c, zero, other];
        }
        [self.d[at][at], self.d[at][at + 1], self.d[at + 1][at], self.d[at + 1][at + 1]] =
            [a, b, c, d].map(T::from_real);
    }

    /// Puts it back at row `at`.
    fn store(&self, run: &Run, form: &mut Form<T>, at: usize) {
        let rows = at..at + self.size;
        if form.is_whole {
            let [left, right] = form.h.rb_mut().split_cols(rows.end);
            // What runs on into the block is overwritten, and below that these columns are zero.
            let bottom = left.rows().min(at.next_multiple_of(super::ROW_UNIT));
            let columns = [left.part(..bottom, at..), form.z.rb_mut().part(.., rows.clone())];
            run.kernel(Transform { q: &self.q, rows: right.part(rows, ..), columns });
        }
        for row in 0..self.size {
            (0..self.size).for_each(|col| form.h[(at + row, at + col)] = self.d[row][col]);
        }
    }
}

/// Multiplies some rows by `Q^H`, and two sets of columns by Q.
struct Transform<'a, T> {
    q: &'a Square<T>,
    rows: MatMut<'a, T>,
    columns: [MatMut<'a, T>; 2],
}

impl<T: Scalar> Kernel for Transform<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Vectors>(self, simd: S) {
        match self.rows.rows() {
            4 if const { !T::IS_COMPLEX } => self.apply::<S, 4>(Lanes::new(simd)),
            3 if const { !T::IS_COMPLEX } => self.apply::<S, 3>(Lanes::new(simd)),
            _ => self.apply::<S, 2>(Lanes::new(simd)),
        }
    }
}

impl<T: Scalar> Transform<'_, T> {
    #[inline(always)]
    fn apply<S: Vectors, const N: usize>(self, lanes: Lanes<T, S>) {
        let (q, mut rows) = (*self.q, self.rows.part(..N, ..));
        for col in 0..rows.cols() {
            let (x, mut sums) = (rows.slice_mut(col), [T::zero(); N]);
            for from in 0..N {
                for to in 0..N {
                    sums[to] += q[from][to].conj_if(true) * x[from];
                }
            }
            x.copy_from_slice(&sums);
        }
        for mut columns in self.columns {
            for rows in vitrum_base::blocks(columns.rows(), Lanes::<T, S>::COUNT) {
                let (mut x, mut sums) =
                    (columns.rb_mut().part(rows, ..N), [Lanes::<T, S>::zero(); N]);
                for from in 0..N {
                    let vector = lanes.read(x.slice(from));
                    for to in 0..N {
                        sums[to] = lanes.multiply_add(vector, q[from][to], sums[to]);
                    }
                }
                for to in 0..N {
                    lanes.write(x.slice_mut(to), sums[to]);
                }
            }
        }
    }
}

/// Puts the real block of two rows at `at` in standard form.
pub(super) fn standardize<T: Blas>(run: &Run, form: &mut Form<T>, at: usize) {
    let mut local = Local::new(form.h.rb(), at..at + 2);
    local.standardize(0);
    local.store(run, form, at);
}

/// Moves a block up to row `to`. False if it meets one whose eigenvalues are too near its own to pass, and then
/// it stops there.
#[doc(alias = "trexc")]
pub(crate) fn move_up<T: Blas>(
    run: &Run,
    form: &mut Form<T>,
    mut rows: Range<usize>,
    to: usize,
) -> bool {
    // A pair that rounding makes real on the way still travels as one.
    while rows.start > to {
        let above = block_of(form.h.rb(), rows.start - 1);
        let mut local = Local::new(form.h.rb(), above.start..rows.end);
        if !local.exchange(above.len()) {
            return false;
        }
        local.store(run, form, above.start);
        rows = above.start..above.start + rows.len();
    }
    true
}

impl<T: Blas> Local<T> {
    /// Exchanges the block of its first `upper` rows with the rest.
    #[doc(alias = "laexc")]
    fn exchange(&mut self, upper: usize) -> bool {
        let (old, lower) = (self.d, self.size - upper);
        if T::IS_COMPLEX || self.size == 2 {
            let (along, gap) = (old[0][1], old[1][1] - old[0][0]);
            let (c, s) = match T::IS_COMPLEX {
                true => {
                    let (_, c, s) = level1::givens(along, gap);
                    (c, s)
                }
                false => {
                    let (Rotation { c, s }, _) = Rotation::clearing(along.re(), gap.re());
                    (c, T::from_real(s))
                }
            };
            self.rotate(0, c, s);
            [self.d[0][0], self.d[1][0], self.d[1][1]] = [old[1][1], T::zero(), old[0][0]];
            return true;
        }

        // With `A X - X B = C`, the columns of -X above the identity span the lower block's subspace.
        let size = old.as_flattened().iter().fold(T::Real::zero(), |most, it| most.max(it.abs1()));
        let corner = |row: usize, col: usize| {
            [0, 1].map(|down| [0, 1].map(|across| old[(row + down).min(3)][(col + across).min(3)]))
        };
        let least = (size * T::Real::epsilon()).max(tiny());
        let b = corner(upper, upper).map(|row| row.map(|it| -it));
        let solved =
            sylvester::small([upper, lower], corner(0, 0), b, corner(0, upper), least, real(1e9));
        let mut basis = [[T::Real::zero(); 4]; 2];
        for col in 0..lower {
            (0..upper).for_each(|row| basis[col][row] = -solved.x[row][col].re());
            basis[col][upper + col] = solved.scale;
        }
        for col in 0..lower {
            for row in (col..col + upper).rev() {
                let (turn, _) = Rotation::clearing(basis[col][row], basis[col][row + 1]);
                basis
                    .iter_mut()
                    .for_each(|it| (it[row], it[row + 1]) = turn.apply(it[row], it[row + 1]));
                self.rotate(row, turn.c, T::from_real(turn.s));
            }
        }
        let mut left = T::Real::zero();
        for row in lower..self.size {
            (0..lower).for_each(|col| {
                left = left.max(std::mem::replace(&mut self.d[row][col], T::zero()).abs1())
            });
        }
        // A single eigenvalue keeps its bits.
        for (from, to, rows) in [(upper, 0, lower), (0, lower, upper)] {
            if rows == 2 {
                self.standardize(to);
            } else {
                left = left.max(
                    (std::mem::replace(&mut self.d[to][to], old[from][from]) - old[from][from])
                        .abs1(),
                );
            }
        }
        left <= least * real(20.0)
    }
}
