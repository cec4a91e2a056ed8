//! Eigenvectors from the Schur form, by back substitution in blocks.
//!
//! In a real type, a pair's two columns hold the real and the imaginary part of the vector of its first
//! eigenvalue. Near a repeated eigenvalue a solution can grow without bound, so it is scaled down as it goes.

use std::ops::Range;

use num_traits::{Float, One, Zero};
use vitrum_base::tuning::general::{EIGENVECTOR_COLS, SUBSTITUTION_ROWS};
use vitrum_base::{Complex, MatMut, MatRef, Run, Scalar, Triangle, real};
use vitrum_blas::{Blas, inner_gemm, level1, triangular_multiply};

use super::{abs1, block_of, complex, eigenvalue, is_joined, quotient, tiny};
use crate::condensed::rotation::Rotation;
use crate::norms::hypot;
use crate::range::rescale;

/// The most scalars that [`find`] can use. It needs two columns, or one in a complex type.
pub(crate) fn spare_len(n: usize) -> usize {
    n * n.min(EIGENVECTOR_COLS)
}

/// Replaces the Schur vectors in `v` by right or left eigenvectors, of any length.
#[doc(alias = "trevc")]
pub(crate) fn find<T: Blas>(run: &Run, t: MatRef<T>, is_left: bool, v: MatMut<T>, spare: &mut [T]) {
    // With its rows and columns reversed the adjoint is a Schur form too, and has the left vectors on its right.
    let t = if is_left { t.adjoint().mirrored_if(true) } else { t };
    let mut v = if is_left { v.transposed().upside_down().transposed() } else { v };
    let (n, mut end) = (t.cols(), t.cols());
    while end > 0 {
        let first = end.saturating_sub((spare.len() / n).min(EIGENVECTOR_COLS));
        let first = first + usize::from(is_joined(t, first));
        let mut x = MatMut::dense(&mut *spare, end, end - first);
        substitute(run, t.part(..end, ..end), x.rb_mut());
        let ([before, mut own], [above, corner]) =
            (v.rb_mut().part(.., ..end).split_cols(first), x.rb().split_rows(first));
        triangular_multiply(
            run,
            T::one(),
            corner.triangle(Triangle::Upper).transposed(),
            own.rb_mut().transposed(),
        );
        if first > 0 {
            inner_gemm(run, T::one(), before.rb(), above, T::one(), own);
        }
        end = first;
    }
}

/// Fills `x` with the last eigenvectors of `t`, which make an upper triangle.
fn substitute<T: Blas>(run: &Run, t: MatRef<T>, mut x: MatMut<T>) {
    let (n, first) = (t.cols(), t.cols() - x.cols());
    (0..x.cols()).for_each(|col| x.slice_mut(col).fill(T::zero()));
    let mut end = n;
    while end > 0 {
        let start = end.saturating_sub(SUBSTITUTION_ROWS);
        let start = start - usize::from(is_joined(t, start));
        let mut col = first.max(start);
        while col < n {
            let (own, value) = (block_of(t, col), eigenvalue(t, col));
            let mut x = Vector(x.rb_mut().part(.., own.start - first..own.end - first));
            if col < end {
                x.begin(t, &own, value.im);
                x.eliminate(t, start..col, own.clone());
            }
            x.solve(run, t, start..end.min(col), value);
            col = own.end;
        }
        if start > 0 {
            let [above, solved] =
                x.rb_mut().part(..end, start.saturating_sub(first)..).split_rows(start);
            inner_gemm(run, -T::one(), t.part(..start, start..end), solved.rb(), T::one(), above);
        }
        end = start;
    }
}

/// One column, or the real and the imaginary part of one.
struct Vector<'a, T>(MatMut<'a, T>);

impl<T: Blas> Vector<'_, T> {
    fn get(&self, row: usize) -> Complex<T::Real> {
        match self.0.cols() {
            2 => Complex::new(self.0[(row, 0)].re(), self.0[(row, 1)].re()),
            _ => complex(self.0[(row, 0)]),
        }
    }

    fn set(&mut self, row: usize, value: Complex<T::Real>) {
        self.0[(row, 0)] = T::from_parts(value.re, value.im);
        if self.0.cols() == 2 {
            self.0[(row, 1)] = T::from_real(value.im);
        }
    }

    /// The vector of its own block, with the reference LAPACK's phase.
    fn begin(&mut self, t: MatRef<T>, own: &Range<usize>, im: T::Real) {
        let (k, last, one) = (own.start, own.end - 1, T::Real::one());
        let (above, below) = (t.at(k, last).re(), t.at(last, k).re());
        let parts = match own.len() {
            1 => [one; 2],
            _ if above.abs() >= below.abs() => [one, im.over(above)],
            _ => [-im.over(below), one],
        };
        own.clone()
            .zip(parts)
            .enumerate()
            .for_each(|(part, (row, it))| self.0[(row, part)] = T::from_real(it));
    }

    /// Takes the terms of the `known` elements from those of `rows`.
    #[inline]
    fn eliminate(&mut self, t: MatRef<T>, rows: Range<usize>, known: Range<usize>) {
        for part in 0..self.0.cols() {
            let x = self.0.slice_mut(part);
            for at in known.clone() {
                let (factor, column, x) =
                    (x[at], t.col(at).part(rows.clone()), &mut x[rows.clone()]);
                match column.into_slice().filter(|_| !T::IS_COMPLEX) {
                    Some(column) => x.iter_mut().zip(column).for_each(|(x, &it)| *x -= it * factor),
                    None => x.iter_mut().zip(column.iter()).for_each(|(x, it)| *x -= it * factor),
                }
            }
        }
    }

    /// Solves with the `rows` of `T - value`, whose pivots are raised to a rounding of the eigenvalue.
    fn solve(&mut self, run: &Run, t: MatRef<T>, rows: Range<usize>, value: Complex<T::Real>) {
        let least = (abs1(value) * T::Real::epsilon()).max(tiny());
        let limit = real::<T::Real>(2f64.powi(if size_of::<T::Real>() == 4 { 32 } else { 256 }));
        let raised =
            |it: Complex<T::Real>| if abs1(it) < least { Complex::from(least) } else { it };
        let mut end = rows.end;
        while end > rows.start {
            let (k, last) = (end - 1 - usize::from(is_joined(t, end - 1)), end - 1);
            let element = |row, col| {
                complex(t.at(row, col)) - if row == col { value } else { Complex::zero() }
            };
            // A block of two rows is eliminated from its largest element.
            let mut pivot = (k, k);
            for place in [(last, k), (k, last), (last, last)].into_iter().filter(|_| k < last) {
                pivot = if abs1(element(place.0, place.1)) > abs1(element(pivot.0, pivot.1)) {
                    place
                } else {
                    pivot
                };
            }
            let ((row, col), lead) = (pivot, raised(element(pivot.0, pivot.1)));
            let (other_row, other_col) = (k + last - row, k + last - col);
            let (mut sides, mut second) = ([self.get(row); 2], lead);
            if k < last {
                let factor = quotient(element(other_row, col), lead);
                second = raised(element(other_row, other_col) - factor * element(row, other_col));
                sides[1] = self.get(other_row) - factor * sides[0];
            }
            let (side, smaller) =
                (abs1(sides[0]).max(abs1(sides[1])), abs1(second).min(abs1(lead)));
            if side > smaller * limit {
                // Their quotient could underflow.
                for scale in [side.recip(), smaller] {
                    rescale(run, scale, self.0.rb_mut(), None);
                    sides = sides.map(|it| it * scale);
                }
            }
            let found = quotient(sides[1], second);
            self.set(other_col, found);
            if k < last {
                self.set(col, quotient(sides[0] - element(row, other_col) * found, lead));
            }
            self.eliminate(t, rows.start..k, k..end);
            end = k;
        }
    }
}

/// Gives each vector a length of 1, and makes its largest element real.
pub(crate) fn normalize<T: Blas>(run: &Run, t: MatRef<T>, mut v: MatMut<T>) {
    let mut col = 0;
    while col < t.cols() {
        let own = block_of(t, col);
        let mut x = Vector(v.rb_mut().part(.., own.clone()));
        let parts = x.0.rb().columns().map(|part| level1::norm(run, part));
        let length = parts.reduce(hypot).unwrap_or(T::Real::one());
        x.0.rb_mut().columns().for_each(|part| level1::divide(run, part, T::from_real(length)));
        if T::IS_COMPLEX || own.len() == 2 {
            let squares = (0..x.0.rows()).map(|row| (row, x.get(row).norm_sqr()));
            let (row, square) = squares
                .fold((0, T::Real::zero()), |best, it| if it.1 > best.1 { it } else { best });
            let largest = x.get(row);
            if T::IS_COMPLEX {
                level1::scale(
                    run,
                    x.0[(row, 0)].conj_if(true).times_real(square.sqrt().recip()),
                    x.0.rb_mut().col(0),
                );
            } else {
                Rotation::clearing(largest.re, largest.im).0.apply_to(run, x.0.rb_mut(), 0, 1);
            }
            x.set(row, Complex::from(x.get(row).re));
        }
        col = own.end;
    }
}
