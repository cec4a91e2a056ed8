//! LU, its solves and its inverse for real matrices of up to 16 rows, where the blocked code takes longer to begin
//! than to finish.
//!
//! Each row or column is an array of a fixed width on the stack, so that the compiler makes vectors of it and no
//! step needs a mask. Nothing is fused, so LU rounds as the reference does.
#![allow(clippy::needless_range_loop, reason = "the indices are those of the mathematics")]

use std::array::from_fn;

use num_traits::Float;
use vitrum_base::simd::{Kernel, Vectors};
use vitrum_base::{MatMut, MatRef, Run, Scalar};
use vitrum_blas::{Pivots, PivotsMut};

const MAX_ROWS: usize = 16;

fn suits<T: Scalar>(a: MatRef<T>) -> bool {
    !T::IS_COMPLEX && a.rows() == a.cols() && (1..=MAX_ROWS).contains(&a.rows())
}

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

#[inline(always)]
fn less<T: Scalar, const WIDTH: usize>(y: [T; WIDTH], factor: T, x: &[T; WIDTH]) -> [T; WIDTH] {
    from_fn(|at| y[at] - factor * x[at])
}

/// False, with `a` unchanged, if it does not suit or a pivot has no good reciprocal.
#[inline]
pub(crate) fn try_factor<T: Scalar>(run: &Run, a: MatMut<T>, pivots: PivotsMut) -> bool {
    match a.rows() {
        _ if !suits(a.rb()) => false,
        ..=8 => run.kernel(Factor::<T, 8>(a, pivots)),
        _ => run.kernel(Factor::<T, MAX_ROWS>(a, pivots)),
    }
}

struct Factor<'a, 'b, T, const WIDTH: usize>(MatMut<'a, T>, PivotsMut<'b>);

impl<T: Scalar, const WIDTH: usize> Kernel for Factor<'_, '_, T, WIDTH> {
    type Output = bool;

    #[inline(always)]
    fn run<S: Vectors>(self, _: S) -> bool {
        let (Self(mut a, mut pivots), mut rows) = (self, [[T::zero(); WIDTH]; WIDTH]);
        let (n, mut reciprocals) = (a.rows().min(WIDTH), [T::zero(); WIDTH]);
        if !read(a.rb().transposed(), &mut rows) {
            return false;
        }
        for step in 0..n {
            let (mut best, mut most) = (step, rows[step][step].abs1());
            for row in step + 1..n {
                let size = rows[row][step].abs1();
                (best, most) = if size > most { (row, size) } else { (best, most) };
            }
            let upper = rows[best];
            let Some(reciprocal) = rows[best][step].safe_reciprocal() else { return false };
            (rows[best], reciprocals[step]) = (rows[step], reciprocal);
            rows[step] = upper;
            pivots.set(step, best);
            // L is scaled at the end, since storing one element would hold up the next load of its row.
            let rest = from_fn(|col| if col > step { upper[col] } else { T::zero() });
            for row in &mut rows[step + 1..n] {
                *row = less(*row, row[step] * reciprocal, &rest);
            }
        }
        for col in 0..n {
            (0..=col).for_each(|row| a[(row, col)] = rows[row][col]);
            (col + 1..n).for_each(|row| a[(row, col)] = rows[row][col] * reciprocals[col]);
        }
        true
    }
}

/// False, with `b` unchanged, if either does not suit.
#[inline]
pub(crate) fn try_solve<T: Scalar>(
    run: &Run,
    factors: MatRef<T>,
    pivots: Pivots,
    b: MatMut<T>,
) -> bool {
    match b.cols() {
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
