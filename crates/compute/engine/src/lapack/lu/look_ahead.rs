//! LU by panels, each of which updates all that follows it.
//!
//! Factoring a panel is work for one thread. So that thread updates the next panel first and factors
//! it, while the others update the rest.

use std::ops::Range;
use std::sync::OnceLock;

use super::unit_lower;
use crate::lapack::{BadPivot, Pivots};
use crate::level3::leaf::MOST_ROWS;
use crate::level3::{subtract_part, triangular_solve};
use crate::{Run, Scalar, View};

/// Columns are cut at multiples of this: whole strips of the triangle's leaf.
const UNIT: usize = 32;
pub(super) const NARROWEST: usize = 2 * UNIT;

/// As [`super::factor`], for several panels' worth of columns.
pub(super) unsafe fn factor<T: Scalar>(
    run: &Run,
    a: View<T>,
    first: usize,
    pivots: Pivots,
) -> Result<(), BadPivot> {
    // Wide panels make faster products, but leave more to one thread. None is wider than a leaf's
    // triangle, whose bits do not depend on how the columns are shared.
    let width = (a.cols / 8).clamp(NARROWEST, MOST_ROWS) / UNIT * UNIT;
    // SAFETY: the rule of `View`. Tasks write to different columns.
    unsafe {
        let mut outcome = super::factor(run, a.col_range(0..width), first, pivots);
        for done in (0..a.cols - width).step_by(width) {
            let active = a.col_range(done..a.cols);
            outcome = outcome.and(step(run, active, first + done, width, pivots));
        }
        // Left until now, each column's exchanges are a single pass.
        let threads = run.target.threads_for((a.cols * a.cols) as u64);
        run.tasks(threads, (a.cols - 1) / width, &|run, panel| {
            let cols = panel * width..(panel + 1) * width;
            let later = first + cols.end..first + a.cols;
            pivots.exchange(run, a.col_range(cols), later, false);
        });
        outcome
    }
}

/// Given the factored panel of `width` that `a` begins with, updates the rest and factors the next.
unsafe fn step<T: Scalar>(
    run: &Run,
    a: View<T>,
    first: usize,
    width: usize,
    pivots: Pivots,
) -> Result<(), BadPivot> {
    let [[l, _], [below, _]] = a.row_range(first..a.rows).quarters(width);
    let next = width..a.cols.min(2 * width);
    let products = below.rows * (a.cols - width) * width * T::PARTS;
    let threads = run.target.threads_for((products / (2 * run.target.lanes::<T>())) as u64);
    // Parts to spare, so that the thread that looks ahead can take fewer. The last has no sliver.
    let (parts, units) = (if threads == 1 { 1 } else { 2 * threads }, (a.cols - next.end) / UNIT);
    let edge = |part| if part == parts { a.cols } else { next.end + units * part / parts * UNIT };
    let failure = OnceLock::new();
    // SAFETY: the rule of `View`. Tasks write to different columns, and to pivots that none reads.
    unsafe {
        let update = |run: &Run, cols: Range<usize>| {
            let columns = a.col_range(cols);
            pivots.exchange(run, columns, first..first + width, false);
            let [u, rest] = columns.row_range(first..a.rows).split_rows(width);
            triangular_solve(run, T::one(), unit_lower(l), u);
            subtract_part(run, below, u, rest);
        };
        run.tasks(threads, 1 + parts, &|run, task| match task {
            0 => {
                update(run, next.clone());
                let outcome = super::factor(run, a.col_range(next.clone()), first + width, pivots);
                _ = outcome.map_err(|pivot| failure.set(pivot));
            }
            part => update(run, edge(part - 1)..edge(part)),
        });
    }
    failure.into_inner().map_or(Ok(()), Err)
}
