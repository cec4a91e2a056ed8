//! The packed path on several threads, for a product that is high and wide.
//!
//! Threads pack B once between them, and then each takes the next block of rows whenever it is free.
//! So a slow or busy core holds the others up by one block at most.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU16, AtomicUsize};

use vitrum_jit::ALayout;

use super::Blocking;
use super::packed::Driver;
use crate::execution::Trace;
use crate::gemm::plan::{Method, Plan};
use crate::gemm::tiling::blocks;
use crate::gemm::{Product, plain};
use crate::pack::{self, Panel};
use crate::scratch::{self, Purpose};
use crate::{Element, Matrix, Target, pool};

/// Each block reads all of B, which fewer tiles than this would not repay.
const LEAST_TILES: usize = 3;

/// What ran, and on how many threads. `None`, with C untouched, if the product does not suit or
/// memory is short.
///
/// # Safety
/// As [`Element::gemm`], for a product that is not empty and the plan made for it.
pub(in crate::gemm) unsafe fn try_run<T: Element>(
    target: &Target,
    plan: &Plan,
    p: &Product<T>,
    threads: usize,
) -> Option<(Trace, usize)> {
    if plan.method != Method::Outer || !p.c.has_contiguous_columns() {
        return None;
    }
    let blocking = Blocking::new(target, plan, p);
    let Blocking { tile, mc, nc, kc, packs_b, .. } = blocking;
    let tiles = p.m.div_ceil(tile.rows);
    let count = p.m.div_ceil(mc).max(2 * threads).next_multiple_of(threads);
    if blocking.a != ALayout::Packed || blocking.b_is_resident || tiles < LEAST_TILES * count {
        return None;
    }
    let (trace, took_part) = (AtomicU16::new(Trace::PACKED.0), AtomicUsize::new(1));
    let multiply = |slab: Product<T>, packed_b: Option<Matrix<T>>| {
        let block = |index: usize| {
            // The long rows of a triangle go first, so that short ones are left for the end.
            let index = if slab.kept.is_lower() { count - 1 - index } else { index };
            let edge =
                |index: usize| (index * slab.m.div_ceil(tile.rows) / count * tile.rows).min(slab.m);
            let block: Product<T> = slab.rows(edge(index)..edge(index + 1));
            let room = target.vectors::<T>(block.m) * target.lanes::<T>() * block.k;
            // SAFETY: the pool runs each block once, and the room holds its A.
            let ran = unsafe {
                let packing = scratch::with(Purpose::Operands, room, |packed_a: *mut T| {
                    let packed_b = packed_b.map(|it| it.start);
                    Driver { target, blocking: &blocking, packed_a, packed_b }.block(&block, &block)
                });
                packing.unwrap_or_else(|| plain::multiply(&block))
            };
            trace.fetch_or(ran.0, Relaxed);
        };
        took_part.fetch_max(pool::run(threads, count, &block), Relaxed);
    };
    let slabs = |packed_b: Option<Matrix<T>>| {
        for wide in blocks(p.n, nc).map(|cols| p.cols(cols).trimmed()) {
            for slab in blocks(p.k, kc).map(|steps| wide.depth(steps)) {
                let pack_share = |packed: Matrix<T>, index: usize| {
                    // The last two panels are cut together, and so belong to the last share.
                    let share = slab.n.div_ceil(tile.cols).saturating_sub(2) / threads * tile.cols;
                    let end = if index + 1 == threads { slab.n } else { (index + 1) * share };
                    let panels = tile.panels_within(slab.n, index * share..end);
                    let panels = panels.map(|cols| Panel::packed(packed.start, slab.k, cols, 1));
                    // SAFETY: the room holds `nc` columns of `kc`, and shares do not overlap.
                    unsafe { pack::pack(target, slab.b.transposed(), slab.k, panels) };
                };
                if let Some(packed) = packed_b {
                    pool::run(threads, threads, &|index| pack_share(packed, index));
                }
                multiply(slab, packed_b);
            }
        }
    };
    if packs_b {
        let with_room = |room: *mut T| slabs(Some(Matrix::column_major(room, 0)));
        scratch::with(Purpose::Output, nc * kc, with_room)?;
    } else {
        slabs(None);
    }
    Some((Trace(trace.into_inner()), took_part.into_inner()))
}
