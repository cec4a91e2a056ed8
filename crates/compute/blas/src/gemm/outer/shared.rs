//! The packed path on several threads, for a product that is high and wide.
//!
//! Threads pack B once between them, and then each takes the next block of rows whenever it is free.
//! So a slow or busy core holds the others up by one block at most.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU16, AtomicUsize};

use vitrum_base::scratch::{self, Slot};
use vitrum_base::tuning::gemm::MIN_SHARED_TILES;
use vitrum_base::{Matrix, Real, Target, Trace, blocks, pool};
use vitrum_jit::ALayout;

use super::Blocking;
use super::packed::Driver;
use crate::gemm::plan::{Method, Plan};
use crate::gemm::{Product, plain};
use crate::pack::{self, Panel};

/// What ran, and on how many threads. `None`, with C untouched, if the product does not suit or
/// memory is short.
///
/// # Safety
/// As [`Gemm::gemm`](crate::Gemm::gemm), for a product that is not empty and the plan made for it.
pub(in crate::gemm) unsafe fn try_run<T: Real>(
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
    if blocking.a != ALayout::Packed || blocking.b_is_resident || tiles < MIN_SHARED_TILES * count {
        return None;
    }
    let (trace, took_part) = (AtomicU16::new(Trace::PACKED.0), AtomicUsize::new(1));
    let multiply = |rank_k: Product<T>, packed_b: Option<Matrix<T>>| {
        let block = |index: usize| {
            // The long rows of a triangle go first, so that short ones are left for the end.
            let index = if rank_k.kept.is_lower() { count - 1 - index } else { index };
            let edge = |index: usize| {
                (index * rank_k.m.div_ceil(tile.rows) / count * tile.rows).min(rank_k.m)
            };
            let block: Product<T> = rank_k.rows(edge(index)..edge(index + 1));
            let len = target.vectors::<T>(block.m) * target.lanes::<T>() * block.k;
            // SAFETY: the pool runs each block once, and the buffer holds its A.
            let ran = unsafe {
                let packing = scratch::with(Slot::Operands, len, |packed_a: *mut T| {
                    let packed_b = packed_b.map(|it| it.start);
                    Driver { target, blocking: &blocking, packed_a, packed_b }.block(&block, &block)
                });
                packing.unwrap_or_else(|| plain::multiply(&block))
            };
            trace.fetch_or(ran.0, Relaxed);
        };
        took_part.fetch_max(pool::run(threads, count, &block), Relaxed);
    };
    let rank_k_updates = |packed_b: Option<Matrix<T>>| {
        for wide in blocks(p.n, nc).map(|cols| p.cols(cols).trimmed()) {
            for rank_k in blocks(p.k, kc).map(|steps| wide.depth(steps)) {
                let pack_share = |packed: Matrix<T>, index: usize| {
                    // The last two panels are cut together, and so belong to the last share.
                    let share =
                        rank_k.n.div_ceil(tile.cols).saturating_sub(2) / threads * tile.cols;
                    let end = if index + 1 == threads { rank_k.n } else { (index + 1) * share };
                    let panels = tile.panels_within(rank_k.n, index * share..end);
                    let panels = panels.map(|cols| Panel::packed(packed.start, rank_k.k, cols, 1));
                    // SAFETY: the buffer holds `nc` columns of `kc`, and shares do not overlap.
                    unsafe { pack::pack(target, rank_k.b.transposed(), rank_k.k, panels) };
                };
                if let Some(packed) = packed_b {
                    pool::run(threads, threads, &|index| pack_share(packed, index));
                }
                multiply(rank_k, packed_b);
            }
        }
    };
    if packs_b {
        let with_buffer = |buffer: *mut T| rank_k_updates(Some(Matrix::column_major(buffer, 0)));
        scratch::with(Slot::Output, nc * kc, with_buffer)?;
    } else {
        rank_k_updates(None);
    }
    Some((Trace(trace.into_inner()), took_part.into_inner()))
}
