//! The packed path: a block of A stays in the L2 cache while B passes by, a tile's width at a time.
//!
//! Kernels fetch whichever operand comes next while they compute, so little waits for memory.

use std::ops::Range;

use vitrum_base::scratch::{self, Slot};
use vitrum_base::{Matrix, Real, Target, Trace, blocks};
use vitrum_jit::{ALayout, BLayout, Form, Prefetch};

use super::edge::Edge;
use super::{Blocking, b_layout};
use crate::gemm::Product;
use crate::gemm::tiling::{Band, Tile};
use crate::pack::{self, Panel, Panels};

/// `None`, with C untouched, if memory is short.
///
/// # Safety
/// As [`Gemm::gemm`](crate::Gemm::gemm), for a product that is not empty and whose C has contiguous
/// columns.
pub(super) unsafe fn run<T: Real>(
    target: &Target,
    blocking: &Blocking,
    p: &Product<T>,
) -> Option<Trace> {
    let Blocking { mc, nc, kc, packs_b, .. } = *blocking;
    let a_len = target.vectors::<T>(mc) * target.lanes::<T>() * kc;
    let b_len = if packs_b { nc * kc } else { 0 };
    scratch::with(Slot::Operands, a_len + b_len, |buffer: *mut T| {
        let packed_b = packs_b.then(|| buffer.wrapping_add(a_len));
        let driver = Driver { target, blocking, packed_a: buffer, packed_b };
        let mut trace = Trace::PACKED;
        for wide in blocks(p.n, nc).map(|cols| p.cols(cols).trimmed()) {
            for steps in blocks(p.k, kc) {
                // SAFETY: the buffer holds a block of each operand.
                trace |= unsafe { driver.rank_k_update(&wide, steps) };
            }
        }
        trace
    })
}

/// Multiplies with an A that is packed already.
///
/// # Safety
/// As [`run`], and B must have contiguous columns.
pub(in crate::gemm) unsafe fn run_packed<T: Real>(
    target: &Target,
    tile: Tile,
    a: Panels<T>,
    p: &Product<T>,
) -> Trace {
    let form = Form::Outer(ALayout::Packed, BLayout::Columns);
    let band = Band::new(form, tile, p.m, |rows| a.at(rows).to);
    let (mut args, mut trace) = (p.args(p.b.col_stride_bytes()), Trace::PACKED);
    args.prefetch = walk(p.b, p.k, tile.cols, p.k * p.m.div_ceil(tile.rows)).unwrap_or_default();
    for cols in tile.panels(p.n) {
        args.b = p.b.at(0, cols.start);
        args.prefetch.restart_at(p.b.at(0, cols.end).addr());
        // SAFETY: passed on.
        unsafe {
            if p.kept.whole_rows(cols.clone(), p.m).len() == p.m {
                trace |= band.run(target, &mut args, p.c.from(0, cols.start), cols.len());
            } else if !p.kept.rows(cols.clone(), p.m).is_empty() {
                let edge = Edge { target, tile, packed_a: a.start, layout: BLayout::Columns };
                trace |= edge.run(&p.cols(cols), &mut args);
            }
        }
    }
    trace
}

pub(super) struct Driver<'a, T> {
    pub target: &'a Target,
    pub blocking: &'a Blocking,
    pub packed_a: *mut T,
    pub packed_b: Option<*mut T>,
}

impl<T: Real> Driver<'_, T> {
    /// Adds the terms at `steps` to every sum of `p`.
    unsafe fn rank_k_update(&self, p: &Product<T>, steps: Range<usize>) -> Trace {
        let Blocking { tile, mc, kc, .. } = *self.blocking;
        let next_rank_k = p.depth(steps.end..p.k.min(steps.end + kc));
        let rank_k = p.depth(steps);
        if let Some(packed) = self.packed_b {
            let panels = tile.panels(rank_k.n).map(|cols| Panel::packed(packed, rank_k.k, cols, 1));
            // SAFETY: the buffer holds `nc` columns of `kc`.
            unsafe { pack::pack(self.target, rank_k.b.transposed(), rank_k.k, panels) };
        }
        let mut trace = Trace::default();
        for rows in blocks(p.m, mc) {
            let next = if rows.end < p.m {
                rank_k.rows(rows.end..p.m.min(rows.end + mc))
            } else {
                next_rank_k.rows(0..mc.min(p.m))
            };
            // SAFETY: passed on.
            trace |= unsafe { self.block(&rank_k.rows(rows), &next) };
        }
        trace
    }

    /// Packs the A of `p` and multiplies. `next` is the block that will follow, if its `k` is not 0.
    pub unsafe fn block(&self, p: &Product<T>, next: &Product<T>) -> Trace {
        let (target, tile) = (self.target, self.blocking.tile);
        let b_of = |cols: Range<usize>| match self.packed_b {
            Some(packed) => Panel::packed(packed, p.k, cols, 1).to.transposed(),
            None => p.b.from(0, cols.start),
        };
        let layout = if self.packed_b.is_some() { BLayout::Rows } else { b_layout(p.b).0 };
        let a_panel = |rows| Panel::packed(self.packed_a, p.k, rows, target.lanes::<T>());
        let form = |a| Form::Outer(a, layout);
        let packed = Band::new(form(ALayout::Packed), tile, p.m, |rows| a_panel(rows).to);

        // Where the first kernels can read A in place, they pack it for next to nothing.
        let is_whole = |cols| p.kept.whole_rows(cols, p.m).len() == p.m;
        let packs_in_passing = p.a.has_contiguous_columns() && is_whole(0..tile.cols.min(p.n));
        let mut packing = packs_in_passing.then(|| {
            Band::new(form(ALayout::Packing), tile, p.m, |rows| p.a.from(rows.start, 0))
                .packing_for(&packed)
        });
        if packing.is_none() {
            // SAFETY: the buffer holds `mc` rows of `kc`.
            unsafe { pack::pack(target, p.a, p.k, blocks(p.m, tile.rows).map(a_panel)) };
        }

        let (mut args, mut trace) = (p.args(0), Trace::default());
        args.prefetch = self.prefetch(p, next);
        for cols in tile.panels(p.n) {
            if p.kept.rows(cols.clone(), p.m).is_empty() {
                continue;
            }
            let b = b_of(cols.clone());
            args.b = b.start;
            args.b_stride = match layout {
                BLayout::Columns => b.col_stride_bytes(),
                BLayout::Rows => b.row_stride_bytes(),
            };
            if !self.blocking.b_is_resident {
                args.prefetch.restart_at(b_of(cols.end..cols.end).start.addr());
            }
            if !is_whole(cols.clone()) {
                let edge = Edge { target, tile, packed_a: self.packed_a, layout };
                // SAFETY: A is packed, and B is packed or readable in place.
                trace |= unsafe { edge.run(&p.cols(cols), &mut args) };
                continue;
            }
            let first = packing.take();
            let (band, c) = (first.as_ref().unwrap_or(&packed), p.c.from(0, cols.start));
            // SAFETY: A is packed by now or by this band, and B is packed or readable in place.
            trace |= unsafe { band.run(target, &mut args, c, cols.len()) };
        }
        trace
    }

    /// A walk over the next block of A, spread over this block's kernels; or one over a tile's
    /// width of B, spread over the kernels for the width before it.
    fn prefetch(&self, p: &Product<T>, next: &Product<T>) -> Prefetch {
        let tile = self.blocking.tile;
        let steps = p.k * p.m.div_ceil(tile.rows);
        let walk = match self.packed_b {
            _ if self.blocking.b_is_resident => {
                walk(next.a, next.m, next.k, steps * (p.n.div_ceil(tile.cols) - 1))
            }
            Some(packed) => walk(Matrix::column_major(packed, 0), p.k * tile.cols, 1, steps),
            None if self.target.has_32_registers() && !p.b.has_contiguous_columns() => None,
            None => walk(p.b, p.k, tile.cols, steps),
        };
        // With nothing to fetch, stay on a mapped page: each prefetch of an unmapped one is a page
        // walk.
        walk.unwrap_or_else(|| Prefetch::new(self.packed_a.addr(), 0, 1, 0, 0))
    }
}

/// A walk over a `rows` by `cols` matrix during `steps` steps of depth, if it has contiguous runs.
fn walk<T>(matrix: Matrix<T>, rows: usize, cols: usize, steps: usize) -> Option<Prefetch> {
    let (length, runs, stride) = match (matrix.row_stride, matrix.col_stride) {
        _ if rows == 0 || cols == 0 => return None,
        (1, _) => (rows, cols, matrix.col_stride_bytes()),
        (_, 1) => (cols, rows, matrix.row_stride_bytes()),
        _ => return None,
    };
    Some(Prefetch::new(matrix.start.addr(), length * size_of::<T>(), runs, stride, steps))
}
