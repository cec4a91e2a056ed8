//! Solves with LU's factors. Each row of B is an array of a fixed width, which the compiler makes vectors of.
#![allow(clippy::needless_range_loop, reason = "the indices are those of the mathematics")]

use std::array::from_fn;

use vitrum_base::simd::{Kernel, Vectors};
use vitrum_base::{MatMut, MatRef, Run, Scalar};
use vitrum_blas::Pivots;

use super::{MAX_ROWS, less, suits, tiny};

/// False, with `b` unchanged, if either does not suit.
#[inline]
pub(crate) fn try_solve<T: Scalar>(
    run: &Run,
    factors: MatRef<T>,
    pivots: Pivots,
    mut b: MatMut<T>,
) -> bool {
    match b.cols() {
        _ if tiny::try_solve(factors, pivots, b.rb_mut()) => {}
        _ if !suits(factors) => return false,
        1 => Solve::<T, 1>(factors, pivots, b).substitute(),
        2..=8 => run.kernel(Solve::<T, 8>(factors, pivots, b)),
        9..=MAX_ROWS => run.kernel(Solve::<T, MAX_ROWS>(factors, pivots, b)),
        _ => return false,
    }
    true
}

struct Solve<'a, 'b, 'c, T, const WIDTH: usize>(MatRef<'a, T>, Pivots<'b>, MatMut<'c, T>);

impl<T: Scalar, const WIDTH: usize> Solve<'_, '_, '_, T, WIDTH> {
    #[inline(always)]
    fn substitute(self) {
        let (Self(a, pivots, mut b), mut rows) = (self, [[T::zero(); WIDTH]; MAX_ROWS]);
        let (n, cols) = (a.rows().min(MAX_ROWS), b.cols().min(WIDTH));
        // Spare lanes repeat the last column, so they raise no flag of their own.
        (0..n).for_each(|row| rows[row] = from_fn(|col| b[(row, col.min(cols - 1))]));
        (0..n).for_each(|step| rows.swap(step, pivots.stored(step) as usize - 1));
        for row in 1..n {
            let mut x = rows[row];
            for col in 0..row {
                x = less(x, a.at(row, col), &rows[col]);
            }
            rows[row] = x;
        }
        for row in (0..n).rev() {
            let mut x = rows[row];
            for col in (row + 1..n).rev() {
                x = less(x, a.at(row, col), &rows[col]);
            }
            let diagonal = a.at(row, row).re();
            rows[row] = from_fn(|col| T::from_real(x[col].re() / diagonal));
        }
        (0..cols).for_each(|col| (0..n).for_each(|row| b[(row, col)] = rows[row][col]));
    }
}

impl<T: Scalar, const WIDTH: usize> Kernel for Solve<'_, '_, '_, T, WIDTH> {
    type Output = ();

    #[inline(always)]
    fn run<S: Vectors>(self, _: S) {
        self.substitute();
    }
}
