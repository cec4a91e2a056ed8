//! Narrows a band to two diagonals, by chasing bulges.
//!
//! Clearing one column of the band fills in a square further down. Only that square's first column is
//! cleared in turn, and so on to the end; later sweeps meet the rest of each square.

use vitrum_base::lanes::Lanes;
use vitrum_base::simd::{Kernel, Vectors};
use vitrum_base::tuning::spectral::BAND;
use vitrum_base::{MatRef, Run, Scalar, Workspace, WorkspaceSize, real};
use vitrum_blas::Blas;

use super::reflector::{self, Reflector};

/// From one column to the next. The band and its bulges span fewer diagonals than this, so they can be
/// addressed as a dense matrix whose columns overlap.
const PITCH: usize = 3 * BAND;

/// Zeros beyond the matrix let the last squares be whole.
fn len(n: usize) -> usize {
    (n + 2 * BAND) * (PITCH + 1)
}

pub(super) fn workspace<T>(n: usize) -> WorkspaceSize {
    WorkspaceSize::slice::<T>(len(n))
}

/// For the Hermitian matrix whose lower band is in `a`.
pub(super) fn hermitian<T: Blas>(
    run: &Run,
    a: MatRef<T>,
    [d, e]: [&mut [T::Real]; 2],
    mut work: Workspace,
) {
    let (n, band) = (d.len(), work.zeros::<T>(len(d.len())));
    for col in 0..n {
        band[col * PITCH + col] = T::from_real(a.at(col, col).re());
        for row in col + 1..n.min(col + BAND + 1) {
            band[col * PITCH + row] = a.at(row, col);
            band[row * PITCH + col] = a.at(row, col).conj_if(true);
        }
    }
    run.kernel(Chase { run, band, e, is_hermitian: true });
    (0..n).for_each(|at| d[at] = band[at * (PITCH + 1)].re());
}

/// For the upper band of `a`, whose first element is real.
pub(super) fn upper<T: Blas>(
    run: &Run,
    a: MatRef<T>,
    [d, e]: [&mut [T::Real]; 2],
    mut work: Workspace,
) {
    let (n, band) = (d.len(), work.zeros::<T>(len(d.len())));
    for col in 0..n {
        (col.saturating_sub(BAND)..=col).for_each(|row| band[col * PITCH + row] = a.at(row, col));
    }
    run.kernel(Chase { run, band, e, is_hermitian: false });
    (0..n).for_each(|at| d[at] = band[at * (PITCH + 1)].re());
}

struct Chase<'a, T: Blas> {
    run: &'a Run<'a>,
    band: &'a mut [T],
    e: &'a mut [T::Real],
    is_hermitian: bool,
}

impl<T: Blas> Kernel for Chase<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Vectors>(self, simd: S) {
        let Self { run, band, e, is_hermitian } = self;
        let (n, lanes) = (e.len() + 1, Lanes::<T, S>::new(simd));
        for (sweep, e) in e.iter_mut().enumerate() {
            let first = sweep + 1;
            let (place, stride) = if is_hermitian {
                (sweep * PITCH + first, 1)
            } else {
                (first * PITCH + sweep, PITCH)
            };
            let mut h = Reflection::of(run, lanes, &band[place..], stride);
            *e = h.made.beta;
            for at in (first..n).step_by(BAND) {
                let mut square = Square::at(lanes, band, at, at);
                if is_hermitian {
                    square.reflect_both_sides(&h);
                    let mut below = Square::at(lanes, band, at + BAND, at);
                    h = below.reflect_and_clear_column(run, &h);
                } else {
                    let left = square.reflect_and_clear_column(run, &h.conjugated());
                    let mut beside = Square::at(lanes, band, at, at + BAND);
                    h = beside.reflect_and_clear_row(run, &left);
                }
            }
        }
    }
}

struct Reflection<T: Blas> {
    v: [T; BAND],
    made: Reflector<T>,
}

impl<T: Blas> Reflection<T> {
    #[inline(always)]
    fn of<S: Vectors>(run: &Run, lanes: Lanes<T, S>, from: &[T], stride: usize) -> Self {
        let mut v = [T::zero(); BAND];
        for (at, v) in v.iter_mut().enumerate() {
            *v = from[at * stride];
        }
        let made = reflector::make(run, lanes, &mut v, 0);
        Self { v, made }
    }

    #[inline(always)]
    fn conjugated(&self) -> Self {
        let made = Reflector { tau: self.made.tau.conj_if(true), ..self.made };
        Self { v: self.v.map(|it| it.conj_if(true)), made }
    }
}

/// [`BAND`] rows and columns of the band.
struct Square<'a, T: Scalar, S: Vectors> {
    lanes: Lanes<T, S>,
    elements: &'a mut [T; (BAND - 1) * PITCH + BAND],
}

impl<'a, T: Blas, S: Vectors> Square<'a, T, S> {
    #[inline(always)]
    fn at(lanes: Lanes<T, S>, band: &'a mut [T], row: usize, col: usize) -> Self {
        let elements = band[col * PITCH + row..].first_chunk_mut().expect("the band is padded");
        Self { lanes, elements }
    }

    #[inline(always)]
    fn col(&mut self, col: usize) -> &mut [T] {
        &mut self.elements[col * PITCH..][..BAND]
    }

    /// `factor A v`
    #[inline(always)]
    fn times(&mut self, v: &[T; BAND], factor: T) -> [T; BAND] {
        let (lanes, mut sums) = (self.lanes, [[T::zero(); BAND]; 2]);
        for col in (0..BAND).step_by(2) {
            lanes.add_scaled(v[col], self.col(col), &mut sums[0]);
            lanes.add_scaled(v[col + 1], self.col(col + 1), &mut sums[1]);
        }
        let [mut sum, odd] = sums;
        for (sum, &odd) in lanes.vectors_mut(&mut sum).iter_mut().zip(lanes.vectors(&odd)) {
            *sum = lanes.times(lanes.add(*sum, odd), factor);
        }
        sum
    }

    /// `A = H^H A H`, on the diagonal. The last sweep's square left both triangles of all but the last row.
    #[inline(always)]
    fn reflect_both_sides(&mut self, h: &Reflection<T>) {
        for row in 0..BAND - 1 {
            self.col(BAND - 1)[row] = self.col(row)[BAND - 1].conj_if(true);
        }
        let (lanes, v) = (self.lanes, h.v);
        let mut w = self.times(&v, h.made.tau);
        let along_v = (h.made.tau * lanes.dot(&w, &v)).re() * real(-0.5);
        lanes.add_scaled(T::from_real(along_v), &v, &mut w);
        for col in 0..BAND {
            let factors = [-w[col].conj_if(true), -v[col].conj_if(true)];
            for (at, a) in lanes.vectors_mut(self.col(col)).iter_mut().enumerate() {
                let (v, w) = (lanes.vectors(&v)[at], lanes.vectors(&w)[at]);
                *a = lanes.multiply_add(w, factors[1], lanes.multiply_add(v, factors[0], *a));
            }
        }
    }

    /// `A = G^H A H`, where G is the reflector that then clears the first column. Returns G.
    #[inline(always)]
    fn reflect_and_clear_column(&mut self, run: &Run, h: &Reflection<T>) -> Reflection<T> {
        let (lanes, x) = (self.lanes, self.times(&h.v, h.made.tau));
        lanes.add_scaled(-T::one(), &x, self.col(0));
        let g = Reflection::of(run, lanes, self.col(0), 1);
        self.col(0).fill(T::zero());
        self.col(0)[0] = T::from_real(g.made.beta);
        for col in 1..BAND {
            let mut a = [T::zero(); BAND];
            a.copy_from_slice(self.col(col));
            lanes.add_scaled(-h.v[col].conj_if(true), &x, &mut a);
            lanes.add_scaled(-g.made.tau.conj_if(true) * lanes.dot(&g.v, &a), &g.v, &mut a);
            self.col(col).copy_from_slice(&a);
        }
        g
    }

    /// `A = G^H A conj(H)`, where H is the reflector that then clears the first row. Returns H.
    #[inline(always)]
    fn reflect_and_clear_row(&mut self, run: &Run, g: &Reflection<T>) -> Reflection<T> {
        let (lanes, mut y, mut row) = (self.lanes, [T::zero(); BAND], [T::zero(); BAND]);
        for col in 0..BAND {
            y[col] = g.made.tau.conj_if(true) * lanes.dot(&g.v, self.col(col));
            row[col] = self.col(col)[0] - y[col];
        }
        let h = Reflection::of(run, lanes, &row, 1);
        let right = h.conjugated();
        let mut x = self.times(&right.v, right.made.tau);
        lanes.add_scaled(-right.made.tau * lanes.dot(&h.v, &y), &g.v, &mut x);
        for col in 0..BAND {
            for (at, a) in lanes.vectors_mut(self.col(col)).iter_mut().enumerate() {
                let (u, x) = (lanes.vectors(&g.v)[at], lanes.vectors(&x)[at]);
                *a = lanes.multiply_sub(x, h.v[col], lanes.multiply_sub(u, y[col], *a));
            }
            self.col(col)[0] = T::zero();
        }
        self.col(0)[0] = T::from_real(h.made.beta);
        h
    }
}
