//! Sylvester's equation `A X + sign X B = scale C`, for matrices in Schur form.
#![allow(clippy::needless_range_loop, reason = "rows and columns are exchanged by index")]

use std::ops::Range;

use num_traits::{Float, One};
use vitrum_base::tuning::general::SYLVESTER_LEAF_ROWS;
use vitrum_base::{MatMut, MatRef, Run, Scalar, Triangle, real};
use vitrum_blas::{Blas, inner_gemm};

use super::{block_of, is_joined, tiny};
use crate::range::{largest, rescale};

/// How far a solution had to depart from the equation as given.
#[derive(Clone, Copy, Debug)]
pub struct Departure<R> {
    /// What C was multiplied by to keep X from overflowing. It is 1 for nearly all.
    pub scale: R,
    /// Whether eigenvalues of A and of `-sign B` were so near that they were moved apart.
    pub is_perturbed: bool,
}

pub(super) struct Small<T: Scalar> {
    pub x: [[T; 2]; 2],
    pub scale: T::Real,
    pub is_perturbed: bool,
}

/// Solves `A X + X B = scale C` for up to two rows and columns, as one system with complete pivoting. Pivots
/// are raised to `least`, and X stays within about `limit`.
#[doc(alias = "lasy2")]
#[inline]
pub(super) fn small<T: Scalar>(
    [rows, cols]: [usize; 2],
    a: [[T; 2]; 2],
    b: [[T; 2]; 2],
    c: [[T; 2]; 2],
    least: T::Real,
    limit: T::Real,
) -> Small<T> {
    let place = |at: usize| if rows == 2 { (at % 2, at / 2) } else { (0, at) };
    let n = if T::IS_COMPLEX { 1 } else { rows * cols };
    let (mut system, mut unknowns, mut is_perturbed) = ([[T::zero(); 5]; 4], [0, 1, 2, 3], false);
    for (equation, line) in system[..n].iter_mut().enumerate() {
        let (row, col) = place(equation);
        (0..rows).for_each(|other| line[other + rows * col] += a[row][other]);
        (0..cols).for_each(|other| line[row + rows * other] += b[other][col]);
        line[4] = c[row][col];
    }
    let mut scale = T::Real::one();
    for step in 0..n {
        let (mut most, mut best) = (-T::Real::one(), (step, step));
        for row in step..n {
            for col in step..n {
                if system[row][col].abs1() > most {
                    (most, best) = (system[row][col].abs1(), (row, col));
                }
            }
        }
        system.swap(step, best.0);
        system.iter_mut().for_each(|line| line.swap(step, best.1));
        unknowns.swap(step, best.1);
        if most < least {
            (system[step][step], most, is_perturbed) = (T::from_real(least), least, true);
        }
        let line = system[step];
        if line[4].abs1() * limit.recip() > most && line[4].abs1().is_finite() {
            scale = scale.min((most * limit).min(T::Real::one()).max(most).over(line[4].abs1()));
        }
        for row in step + 1..n {
            let factor = system[row][step].over(line[step]);
            (step + 1..5).for_each(|col| system[row][col] -= factor * line[col]);
        }
    }
    let (mut found, mut x) = ([T::zero(); 4], [[T::zero(); 2]; 2]);
    for step in (0..n).rev() {
        let line = system[step];
        found[step] = (step + 1..n)
            .fold(line[4].times_real(scale), |sum, at| sum - line[at] * found[at])
            .over(line[step]);
        let (row, col) = place(unknowns[step]);
        x[row][col] = found[step];
    }
    Small { x, scale, is_perturbed }
}

/// A matrix in Schur form, or the transpose or adjoint of one, which has the other triangle.
#[derive(Clone, Copy)]
pub struct Quasi<'a, T>(pub MatRef<'a, T>, pub Triangle);

impl<'a, T: Blas> Quasi<'a, T> {
    pub(crate) fn adjoint_if(self, wanted: bool) -> Self {
        if wanted { Self(self.0.adjoint(), self.1.flipped()) } else { self }
    }

    fn upper(self) -> MatRef<'a, T> {
        self.0.transposed_if(self.1 == Triangle::Lower)
    }

    fn largest(self, run: &Run) -> T::Real {
        let (t, n) = (self.upper(), self.0.rows());
        let column = |col| largest(run, t.part(..n.min(col + 3 - T::PARTS), col..=col), None);
        (0..n).map(column).fold(num_traits::zero(), Float::max)
    }

    /// Two halves that split no block. An upper triangle's second comes first.
    fn halves(self, part: &Range<usize>) -> [Range<usize>; 2] {
        let middle = part.start + part.len() / 2;
        let middle = middle + usize::from(is_joined(self.upper(), middle));
        let [first, second] = [part.start..middle, middle..part.end];
        if self.1 == Triangle::Upper { [second, first] } else { [first, second] }
    }

    /// Each block in that order, with the rows of `part` that come before it.
    fn blocks(self, part: Range<usize>) -> impl Iterator<Item = [Range<usize>; 2]> {
        let (t, mut left) = (self.upper(), part.clone());
        std::iter::from_fn(move || {
            let is_upper = self.1 == Triangle::Upper;
            let block =
                block_of(t, if is_upper { left.clone().next_back() } else { left.clone().next() }?);
            let block = block.start.max(left.start)..block.end.min(left.end);
            let block = if block.len() > 2 {
                if is_upper { block.end - 2..block.end } else { block.start..block.start + 2 }
            } else {
                block
            };
            left = if is_upper { left.start..block.start } else { block.end..left.end };
            Some(if is_upper {
                [block.clone(), block.end..part.end]
            } else {
                [block.clone(), part.start..block.start]
            })
        })
    }

    fn corner(self, block: &Range<usize>, factor: T::Real) -> [[T; 2]; 2] {
        let ends = [block.start, block.end - 1];
        ends.map(|row| ends.map(|col| self.0.at(row, col).times_real(factor)))
    }
}

pub(crate) fn solve<T: Blas>(
    run: &Run,
    a: Quasi<T>,
    b: Quasi<T>,
    sign: T::Real,
    c: MatMut<T>,
) -> Departure<T::Real> {
    let (m, n) = (c.rows(), c.cols());
    assert!(
        [a.0.rows(), a.0.cols(), b.0.rows(), b.0.cols()] == [m, m, n, n],
        "the sizes do not match"
    );
    let floor = tiny::<T::Real>() * real(m.max(1) as f64 * n.max(1) as f64);
    let size = a.largest(run).max(b.largest(run));
    let least = (size * T::Real::epsilon()).max(floor);
    // X is then small enough to be multiplied by A or B.
    let limit = (floor.recip() / size.max(T::Real::one())).max(T::Real::one());
    let departure = Departure { scale: T::Real::one(), is_perturbed: false };
    let mut equation = Equation {
        run,
        a,
        b: Quasi(b.0.transposed(), b.1.flipped()),
        sign,
        c,
        least,
        limit,
        departure,
    };
    equation.solve(0..m, 0..n);
    equation.departure
}

struct Equation<'a, 'b, 'c, 'd, T: Scalar> {
    run: &'a Run<'a>,
    a: Quasi<'b, T>,
    /// Transposed, so that it acts on the rows of X as A does on the columns.
    b: Quasi<'c, T>,
    sign: T::Real,
    c: MatMut<'d, T>,
    least: T::Real,
    limit: T::Real,
    departure: Departure<T::Real>,
}

impl<T: Blas> Equation<'_, '_, '_, '_, T> {
    fn solve(&mut self, rows: Range<usize>, cols: Range<usize>) {
        if rows.len().max(cols.len()) <= SYLVESTER_LEAF_ROWS || rows.is_empty() || cols.is_empty() {
            return self.by_blocks(rows, cols);
        }
        let by_cols = cols.len() > rows.len();
        let (matrix, own, other) =
            if by_cols { (self.b, cols, rows) } else { (self.a, rows, cols) };
        let [first, second] = matrix.halves(&own);
        let solve = |this: &mut Self, own: &Range<usize>| match by_cols {
            true => this.solve(other.clone(), own.clone()),
            false => this.solve(own.clone(), other.clone()),
        };
        solve(self, &first);
        let c = self.c.rb_mut().transposed_if(by_cols).part(own.clone(), other.clone());
        let [top, bottom] = c.split_rows(first.start.max(second.start) - own.start);
        let (x, c) = if first.start < second.start { (top, bottom) } else { (bottom, top) };
        let factor = T::from_real(if by_cols { -self.sign } else { -T::Real::one() });
        inner_gemm(self.run, factor, matrix.0.part(second.clone(), first), x.rb(), T::one(), c);
        solve(self, &second);
    }

    fn by_blocks(&mut self, rows: Range<usize>, cols: Range<usize>) {
        let (a, b, sign) = (self.a, self.b, self.sign);
        for [across, earlier_cols] in b.blocks(cols) {
            let [[p, q], [r, s]] = b.corner(&across, sign);
            for [down, earlier_rows] in a.blocks(rows.clone()) {
                let mut sides = [[T::zero(); 2]; 2];
                for (row, sides) in down.clone().zip(&mut sides) {
                    for (col, side) in across.clone().zip(sides) {
                        let c = &self.c;
                        let sum = earlier_cols
                            .clone()
                            .fold(T::zero(), |sum, at| sum + b.0.at(col, at) * c[(row, at)]);
                        let rest = c[(row, col)] - sum.times_real(sign);
                        *side = earlier_rows
                            .clone()
                            .fold(rest, |rest, at| rest - a.0.at(row, at) * c[(at, col)]);
                    }
                }
                let (size, corner) = ([down.len(), across.len()], a.corner(&down, T::Real::one()));
                let Small { x, scale, is_perturbed } =
                    small(size, corner, [[p, r], [q, s]], sides, self.least, self.limit);
                rescale(self.run, scale, self.c.rb_mut(), None);
                self.departure.scale *= scale;
                self.departure.is_perturbed |= is_perturbed;
                for (row, x) in down.zip(x) {
                    across.clone().zip(x).for_each(|(col, x)| self.c[(row, col)] = x);
                }
            }
        }
    }
}
