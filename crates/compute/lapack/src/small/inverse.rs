//! The inverse from LU's factors. Each column is an array of a fixed width, which the compiler makes vectors of.
#![allow(clippy::needless_range_loop, reason = "the indices are those of the mathematics")]

use std::array::from_fn;

use num_traits::Float;
use vitrum_base::simd::{Kernel, Vectors};
use vitrum_base::{MatMut, MatRef, Run, Scalar};
use vitrum_blas::Pivots;

use super::{MAX_ROWS, less, suits};

/// The columns, with zeros after each, unless an element is not finite. Zeros would then raise a flag.
#[inline(always)]
fn read<T: Scalar, const WIDTH: usize>(a: MatRef<T>, lines: &mut [[T; WIDTH]; WIDTH]) -> bool {
    let mut is_finite = true;
    for (col, line) in lines.iter_mut().enumerate().take(a.cols()) {
        for (row, to) in line.iter_mut().enumerate().take(a.rows()) {
            *to = a.at(row, col);
            is_finite &= !to.re().is_nan() & !to.re().is_infinite();
        }
    }
    is_finite
}

/// False, with the factors unchanged, if they do not suit or a pivot has no good reciprocal.
#[inline]
pub(crate) fn try_invert<T: Scalar>(run: &Run, a: MatMut<T>, pivots: Pivots) -> bool {
    match a.rows() {
        _ if !suits(a.rb()) => false,
        2 => unrolled::<T, 2>(a, pivots),
        3 => unrolled::<T, 3>(a, pivots),
        4 => unrolled::<T, 4>(a, pivots),
        5 => unrolled::<T, 5>(a, pivots),
        6 => unrolled::<T, 6>(a, pivots),
        ..=8 => run.kernel(Invert::<T, 8>(a, pivots)),
        _ => run.kernel(Invert::<T, MAX_ROWS>(a, pivots)),
    }
}

/// With the side a constant, the matrix stays in registers.
#[inline(never)]
fn unrolled<T: Scalar, const N: usize>(a: MatMut<T>, pivots: Pivots) -> bool {
    Invert::<T, N>(a.part(..N, ..N), pivots).substitute()
}

struct Invert<'a, 'b, T, const WIDTH: usize>(MatMut<'a, T>, Pivots<'b>);

impl<T: Scalar, const WIDTH: usize> Invert<'_, '_, T, WIDTH> {
    /// Solves `X U = I` and then `X L = U^-1`, since it is `X A - I` that LAPACK's users expect to be small.
    #[inline(always)]
    fn substitute(self) -> bool {
        let (Self(mut a, pivots), [mut factors, mut x]) = (self, [[[T::zero(); WIDTH]; WIDTH]; 2]);
        let n = a.rows().min(WIDTH);
        if !read(a.rb(), &mut factors) {
            return false;
        }
        let mut reciprocals = [T::zero(); WIDTH];
        for col in 0..n {
            let Some(reciprocal) = factors[col][col].safe_reciprocal() else { return false };
            reciprocals[col] = reciprocal;
        }
        for col in 0..n {
            let mut sum = from_fn(|row| if row == col { T::one() } else { T::zero() });
            for at in 0..col {
                sum = less(sum, factors[col][at], &x[at]);
            }
            x[col] = from_fn(|row| sum[row] * reciprocals[col]);
        }
        for col in (0..n).rev() {
            let mut sum = x[col];
            for at in (col + 1..n).rev() {
                sum = less(sum, factors[col][at], &x[at]);
            }
            x[col] = sum;
        }
        let mut order: [usize; WIDTH] = from_fn(|col| col);
        for step in (0..n).rev() {
            order.swap(step, pivots.stored(step) as usize - 1);
        }
        for col in 0..n {
            for row in 0..n {
                a[(row, col)] = x[order[col]][row];
            }
        }
        true
    }
}

impl<T: Scalar, const WIDTH: usize> Kernel for Invert<'_, '_, T, WIDTH> {
    type Output = bool;

    #[inline(always)]
    fn run<S: Vectors>(self, _: S) -> bool {
        self.substitute()
    }
}
