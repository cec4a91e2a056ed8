//! Divides a planned product among threads.
//!
//! Unless it is large enough for [`outer::shared`], each thread has one part of C and packs for itself.

use std::sync::atomic::AtomicU16;
use std::sync::atomic::Ordering::Relaxed;

use vitrum_base::scratch::{self, Slot};
use vitrum_base::tuning::gemm::{A_COST, B_COST, SEAM_COST};
use vitrum_base::{Cuts, Matrix, Real, Target, Trace, pool};

use super::plan::{Method, Plan};
use super::tiling::Tile;
use super::{Product, dot, outer, plain};

/// Returns what ran, and on how many threads.
///
/// # Safety
/// As [`Gemm::gemm`](crate::Gemm::gemm), for a product that is not empty and the plan made for it.
pub(super) unsafe fn run<T: Real>(target: &Target, plan: &Plan, p: &Product<T>) -> (Trace, usize) {
    let threads = target.threads_for(plan.cycles);
    // SAFETY: passed on.
    unsafe {
        if plan.depth_piece < p.k {
            by_depth(target, plan, p, threads).unwrap_or_else(|| (plain::multiply(p), 1))
        } else if threads == 1 {
            (serial(target, plan, p), 1)
        } else if let Some(outcome) = outer::shared::try_run(target, plan, p, threads) {
            outcome
        } else {
            let grid = Grid::new(target, plan, p, threads);
            in_parts(target, plan, threads, grid.parts(), |index| grid.part(p, index))
        }
    }
}

unsafe fn serial<T: Real>(target: &Target, plan: &Plan, p: &Product<T>) -> Trace {
    // SAFETY: passed on.
    unsafe {
        match plan.method {
            Method::Dot => dot::run(target, plan, p),
            Method::Outer | Method::Streamed => outer::run(target, plan, p),
        }
    }
}

/// The parts must be valid products that write to different elements.
unsafe fn in_parts<T: Real>(
    target: &Target,
    plan: &Plan,
    threads: usize,
    count: usize,
    part: impl Fn(usize) -> Product<T> + Sync,
) -> (Trace, usize) {
    let trace = AtomicU16::new(0);
    let threads = pool::run(threads, count, &|index| {
        let part = part(index);
        if part.m > 0 && part.n > 0 {
            // SAFETY: the pool runs each part once.
            trace.fetch_or(unsafe { serial(target, plan, &part) }.0, Relaxed);
        }
    });
    (Trace(trace.into_inner()), threads)
}

/// Each piece of the depth makes a C of its own, and these are added up in order.
unsafe fn by_depth<T: Real>(
    target: &Target,
    plan: &Plan,
    p: &Product<T>,
    threads: usize,
) -> Option<(Trace, usize)> {
    let pieces = p.k.div_ceil(plan.depth_piece);
    // Apart by whole cache lines, so that threads share none.
    let spacing = (p.m * p.n).next_multiple_of(32);
    let grid = Grid::new(target, plan, p, threads.div_ceil(pieces));
    scratch::with(Slot::Output, pieces * spacing, |buffer: *mut T| {
        let results = Matrix::column_major(buffer, spacing);
        let part = |index: usize| {
            let (piece, start) = (index % pieces, index % pieces * plan.depth_piece);
            let c = Matrix::column_major(results.at(0, piece), p.m);
            let steps = start..p.k.min(start + plan.depth_piece);
            let whole = Product { alpha: T::one(), beta: T::zero(), c, ..p.depth(steps) };
            grid.part(&whole, index / pieces)
        };
        // SAFETY: each part writes its own region of the buffer, which is read only once all have
        // finished.
        unsafe {
            if !p.kept.is_all() {
                buffer.write_bytes(0, pieces * spacing);
            }
            let outcome = in_parts(target, plan, threads, pieces * grid.parts(), part);
            let total = std::slice::from_raw_parts_mut(buffer, p.m * p.n);
            for piece in 1..pieces {
                let more = std::slice::from_raw_parts(results.at(0, piece), total.len());
                total.iter_mut().zip(more).for_each(|(total, &more)| *total += more);
            }
            plain::update(p, |row, col| p.alpha * total[row + col * p.m]);
            outcome
        }
    })
}

struct Grid {
    rows: Cuts,
    cols: Cuts,
}

impl Grid {
    fn new<T>(target: &Target, plan: &Plan, p: &Product<T>, threads: usize) -> Self {
        let (row_unit, col_unit) = match plan.method {
            Method::Dot => (Tile::dot(target, p.n).rows, Tile::dot(target, p.n).cols),
            _ => (target.lanes::<T>().max(64 / size_of::<T>()), 4),
        };
        let grids = (1..=threads).map(|down| Self {
            rows: Cuts::at_most(down, p.m, row_unit),
            cols: Cuts::at_most(threads / down, p.n, col_unit),
        });
        let slowest_part = |grid: &Self| {
            // Equal shares of a triangle's columns are far from equal work.
            let uneven = !p.kept.is_all() && grid.cols.parts() > grid.rows.parts();
            let seam =
                if grid.rows.parts() > 1 { SEAM_COST * target.lanes::<T>() / p.k } else { 0 };
            let height = grid.rows.longest() + B_COST + seam;
            (uneven, height.saturating_mul(grid.cols.longest() + A_COST))
        };
        grids.min_by_key(slowest_part).expect("there is at least one thread")
    }

    fn parts(&self) -> usize {
        self.rows.parts() * self.cols.parts()
    }

    fn part<T: Real>(&self, p: &Product<T>, index: usize) -> Product<T> {
        let (down, across) = (index % self.rows.parts(), index / self.rows.parts());
        if p.kept.is_all() {
            return p.rows(self.rows.range(down)).cols(self.cols.range(across));
        }
        // A triangle is cut into bands of equal area, and each band's own columns evenly.
        let (unit, parts) = (self.rows.unit(), self.rows.parts());
        let edge = |part: usize| {
            let from_tip = |share: usize| {
                (p.m as u128 * p.m as u128 * share as u128 / parts as u128).isqrt() as usize
            };
            let row = if p.kept.is_lower() { from_tip(part) } else { p.m - from_tip(parts - part) };
            if part == parts { p.m } else { ((row + unit / 2) / unit * unit).min(p.m) }
        };
        let band = p.rows(edge(down)..edge(down + 1)).trimmed();
        band.cols(self.cols.with_len(band.n).range(across)).trimmed()
    }
}
