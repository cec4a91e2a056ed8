//! Prepares a least-squares problem whose equations differ in size by much of the type's range.
//!
//! A reflector's elements are ratios of rows, which would underflow. And a heavy row below a light one
//! leaves only its own rounding errors there, which can make the solution overflow.

use num_traits::{Float, Zero};

use crate::level1::{scale_real, swap};
use crate::scalar::real;
use crate::{Element, Run, Scalar, Vector, View};

fn exponent<R: Element>(size: R) -> i32 {
    let (mantissa, exponent, _) = size.integer_decode();
    i32::from(exponent) + mantissa.max(1).ilog2() as i32
}

/// Whether the nonzero elements span more than twice the type's digits.
unsafe fn is_graded<T: Scalar>(x: Vector<T>) -> bool {
    // SAFETY: the rule of `View`.
    let sizes = (0..x.len).map(|at| unsafe { x.get(at) }.larger_part()).filter(|it| !it.is_zero());
    let span = (T::Real::infinity(), T::Real::zero());
    let (least, most) = sizes.fold(span, |(least, most), size| (least.min(size), most.max(size)));
    most.is_finite() && most * T::Real::epsilon() * T::Real::epsilon() > least
}

/// Reorders and rescales the rows of `a` and `b` alike, if they are graded, so that the solution and the
/// length of the residual stay the same.
pub(super) unsafe fn even_out<T: Scalar>(run: &Run, a: View<T>, b: View<T>) {
    // SAFETY: passed on. One column of each tells, which keeps the usual case cheap.
    unsafe {
        if !a.is_empty() && (is_graded(a.col(0)) || is_graded(b.col(0))) {
            reweigh(run, a, b);
        }
    }
}

#[cold]
unsafe fn reweigh<T: Scalar>(run: &Run, a: View<T>, b: View<T>) -> Option<()> {
    let size = |row| {
        // SAFETY: the rule of `View`.
        let parts = (0..a.cols).map(|col| unsafe { a.get(row, col) }.larger_part());
        Some(parts.fold(T::Real::zero(), T::Real::max)).filter(|it| !it.is_zero()).map(exponent)
    };
    let mut rows = Vec::new();
    rows.try_reserve_exact(a.rows).ok()?;
    rows.extend((0..a.rows).map(|row| (size(row), row)));
    let scale = |row: usize, by: i32| {
        // A single factor could be out of range.
        for part in [by / 3, by / 3, by - by / 3 * 2] {
            for side in [a, b] {
                // SAFETY: the rule of `View`.
                unsafe { scale_real(run, real::<T::Real>(2.0).powi(part), side.row(row)) };
            }
        }
    };
    if a.rows <= a.cols {
        // Every equation can be met, so their weights mean nothing.
        rows.iter().for_each(|&(size, row)| scale(row, -size.unwrap_or(0)));
        return Some(());
    }

    rows.sort_unstable_by_key(|&(size, row)| (std::cmp::Reverse(size), row));
    // Rows far heavier than the last that is needed are met exactly, and still are when they are lighter.
    let range = 2 * exponent(T::Real::epsilon()) - exponent(T::Real::min_positive_value());
    let (heaviest, bound) = (rows[0].0?, rows[a.cols - 1].0? + range / 2);
    for &(size, row) in
        rows.iter().take_while(|it| it.0 > Some(bound) && heaviest - bound > range / 2)
    {
        let excess = size? - bound;
        scale(row, excess * (range / 2) / (heaviest - bound) - excess);
    }
    for place in 0..rows.len() {
        // Each exchange puts one row of a cycle where it belongs.
        let mut at = place;
        while let from = std::mem::replace(&mut rows[at].1, at)
            && from != place
            && from != at
        {
            for side in [a, b] {
                // SAFETY: the rule of `View`.
                unsafe { swap(run, side.row(at), side.row(from)) };
            }
            at = from;
        }
    }
    Some(())
}
