//! Prepares a least-squares problem whose equations differ in size by much of the type's range.
//!
//! A reflector's elements are ratios of rows, which would underflow. And a heavy row below a light one
//! leaves only its own rounding errors there, which can make the solution overflow.

use num_traits::{Float, Zero};

use vitrum_base::{MatMut, Real, Run, Scalar, VecRef, Workspace, WorkspaceSize, real};
use vitrum_blas::level1::{scale_real, swap};

fn exponent<R: Real>(size: R) -> isize {
    let (mantissa, exponent, _) = size.integer_decode();
    isize::from(exponent) + mantissa.max(1).ilog2() as isize
}

/// Whether the nonzero elements span more than twice the type's digits.
fn is_graded<T: Scalar>(x: VecRef<T>) -> bool {
    let sizes = x.iter().map(T::larger_part).filter(|it| !it.is_zero());
    let span = (T::Real::infinity(), T::Real::zero());
    let (least, most) = sizes.fold(span, |(least, most), size| (least.min(size), most.max(size)));
    most.is_finite() && most * T::Real::epsilon() * T::Real::epsilon() > least
}

/// The exponent of a row's largest element, and its index.
type Row = [isize; 2];
/// Stands for the exponent of a row of zeros.
const BLANK: isize = isize::MIN;

pub(crate) fn workspace(rows: usize) -> WorkspaceSize {
    WorkspaceSize::slice::<Row>(rows)
}

/// Reorders and rescales the rows of `a` and `b` alike, if they are graded, so that the solution
/// and the length of the residual stay the same. If memory is short they are left as they are.
pub(crate) fn even_out<T: Scalar>(run: &Run, a: MatMut<T>, b: MatMut<T>, work: Workspace) {
    // Only the first column of each is examined, which keeps the usual case cheap.
    if !a.is_empty() && (is_graded(a.rb().col(0)) || is_graded(b.rb().col(0))) {
        let count = a.rows();
        work.grown(workspace(count), |mut work| reweigh(run, a, b, work.slice(count)?));
    }
}

#[cold]
fn reweigh<T: Scalar>(
    run: &Run,
    mut a: MatMut<T>,
    mut b: MatMut<T>,
    rows: &mut [Row],
) -> Option<()> {
    let unknowns = a.cols();
    for (index, row) in rows.iter_mut().enumerate() {
        let size = a.rb().row(index).iter().map(T::larger_part).fold(T::Real::zero(), T::Real::max);
        *row = [if size.is_zero() { BLANK } else { exponent(size) }, index as isize];
    }
    let mut scale = |row: isize, by: isize| {
        // A single factor could be out of range.
        for part in [by / 3, by / 3, by - by / 3 * 2] {
            let factor = real::<T::Real>(2.0).powi(part as i32);
            scale_real(run, factor, a.rb_mut().row(row as usize));
            scale_real(run, factor, b.rb_mut().row(row as usize));
        }
    };
    if rows.len() <= unknowns {
        // Every equation can be met, so their weights mean nothing.
        rows.iter().for_each(|&[size, row]| scale(row, if size == BLANK { 0 } else { -size }));
        return Some(());
    }

    rows.sort_unstable_by_key(|&[size, row]| (std::cmp::Reverse(size), row));
    // Rows far heavier than the last that is needed are met exactly, and still are when they are
    // lighter.
    let range = 2 * exponent(T::Real::epsilon()) - exponent(T::Real::min_positive_value());
    let (heaviest, bound) =
        (rows[0][0], Some(rows[unknowns - 1][0]).filter(|&it| it != BLANK)? + range / 2);
    for &[size, row] in rows.iter().take_while(|it| it[0] > bound && heaviest - bound > range / 2) {
        let excess = size - bound;
        scale(row, excess * (range / 2) / (heaviest - bound) - excess);
    }
    for place in 0..rows.len() {
        // Each exchange puts one row of a cycle where it belongs.
        let mut at = place;
        while let from = std::mem::replace(&mut rows[at][1], at as isize) as usize
            && from != place
            && from != at
        {
            for [x, y] in [a.two_rows(at, from), b.two_rows(at, from)] {
                swap(run, x, y);
            }
            at = from;
        }
    }
    Some(())
}
