//! Balancing: exchanges that expose the eigenvalues of a triangular part, and then powers of two that make each
//! row about as long as its column.
//!
//! The record is LAPACK's. Within the part that is left it has each row's scale, and outside it the row, counted
//! from 1, that was exchanged with that one.

use std::ops::Range;

use num_traits::{Float, One, ToPrimitive, Zero};
use vitrum_base::{MatMut, Run, VecRef, real};
use vitrum_blas::{Blas, level1};

use super::tiny;

/// Which of the two steps are taken.
#[derive(Clone, Copy, Debug)]
pub struct Balance {
    /// The exchanges.
    pub permutes: bool,
    /// The scaling.
    pub scales: bool,
}

/// Returns the rows and columns that are not already triangular.
#[doc(alias = "gebal")]
pub(crate) fn balance<T: Blas>(
    run: &Run,
    mut a: MatMut<T>,
    steps: Balance,
    record: &mut [T::Real],
) -> Range<usize> {
    let mut active = 0..a.cols();
    for by_rows in [true, false].into_iter().filter(|_| steps.permutes) {
        while active.len() > 1 {
            let lines = a.rb().transposed_if(by_rows);
            let is_alone =
                |&line: &usize| active.clone().all(|at| at == line || lines.at(at, line).is_zero());
            let found = if by_rows {
                active.clone().rfind(is_alone)
            } else {
                active.clone().find(is_alone)
            };
            let Some(line) = found else { break };
            let to = if by_rows { active.next_back() } else { active.next() }.unwrap_or(line);
            record[to] = real((line + 1) as f64);
            exchange_rows(run, a.rb_mut(), line, to);
            exchange_rows(run, a.rb_mut().transposed(), line, to);
        }
    }
    record[active.clone()].fill(T::Real::one());
    // Each change shrinks the matrix's norm by a twentieth of one row's, so few passes make any.
    for _ in (0..1000).filter(|_| steps.scales) {
        let changes =
            active.clone().filter(|&at| even_out(run, a.rb_mut(), &active, at, &mut record[at]));
        if changes.count() == 0 {
            break;
        }
    }
    active
}

pub(crate) fn exchange_rows<T: Blas>(run: &Run, mut a: MatMut<T>, x: usize, y: usize) {
    if x != y {
        let [x, y] = a.two_rows(x, y);
        level1::swap(run, x, y);
    }
}

/// Scales one column up and its row down, if that pays. The diagonal counts in both lengths, since otherwise a
/// nearly triangular matrix is scaled so far that its vectors are lost (James, Langou and Lowery).
fn even_out<T: Blas>(
    run: &Run,
    mut a: MatMut<T>,
    active: &Range<usize>,
    at: usize,
    scale: &mut T::Real,
) -> bool {
    let lengths =
        [a.rb().col(at), a.rb().row(at)].map(|line| level1::norm(run, line.part(active.clone())));
    let ([mut col, mut row], two) = (lengths, real::<T::Real>(2.0));
    if col.is_zero() || row.is_zero() || col >= row / two && col / two < row {
        return false;
    }
    let largest = |line: VecRef<T>| line.at(level1::largest(run, line)).abs1();
    let (mut factor, limit) = (T::Real::one(), (tiny::<T::Real>() * two).recip());
    let (col_most, row_most) = (largest(a.rb().col(at)), largest(a.rb().row(at)));
    while col < row / two
        && col_most.max(scale.max(T::Real::one())) < limit / factor
        && row > tiny()
    {
        (factor, col, row) = (factor * two, col * two, row / two);
    }
    while col / two >= row
        && row_most.max(scale.recip().max(T::Real::one())) < limit * factor.min(T::Real::one())
        && col > tiny()
    {
        (factor, col, row) = (factor / two, col / two, row * two);
    }
    if col + row >= (lengths[0] + lengths[1]) * real(0.95) {
        return false;
    }
    let diagonal = std::mem::replace(&mut a[(at, at)], T::zero());
    level1::scale_real(run, factor, a.rb_mut().col(at));
    level1::scale_real(run, factor.recip(), a.rb_mut().row(at));
    (a[(at, at)], *scale) = (diagonal, *scale * factor);
    true
}

/// Turns vectors of the balanced matrix into those of the first.
#[doc(alias = "gebak")]
pub(crate) fn undo<T: Blas>(
    run: &Run,
    record: &[T::Real],
    active: &Range<usize>,
    is_left: bool,
    mut v: MatMut<T>,
) {
    for at in active.clone().filter(|&at| !record[at].is_one()) {
        level1::scale_real(
            run,
            if is_left { record[at].recip() } else { record[at] },
            v.rb_mut().row(at),
        );
    }
    for at in (0..active.start).rev().chain(active.end..record.len()) {
        exchange_rows(run, v.rb_mut(), at, record[at].to_usize().map_or(at, |row| row - 1));
    }
}
