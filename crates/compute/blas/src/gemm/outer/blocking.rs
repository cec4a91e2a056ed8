//! Chooses what one thread packs, and its block sizes. None of this changes a result's bits.

use vitrum_base::tuning::gemm::{
    MAX_PACKED_B_BYTES, MAX_UNPACKED_LINES, max_resident_b_bytes, max_unpacked_b_span,
    packed_block_bytes,
};
use vitrum_base::{Target, even_block};
use vitrum_jit::ALayout;

use crate::gemm::Product;
use crate::gemm::plan::{Method, Plan};
use crate::gemm::tiling::Tile;

/// The mc for when nothing is gained by cutting the rows. It keeps a block's rows within 32 bits.
const MAX_ROWS: usize = 1 << 20;

pub(super) struct Blocking {
    pub tile: Tile,
    pub mc: usize,
    pub nc: usize,
    pub kc: usize,
    /// Packed, strided or streamed.
    pub a: ALayout,
    pub packs_b: bool,
    /// Whether B stays in the L2 cache, so that it is the next block of A that needs fetching.
    pub b_is_resident: bool,
}

impl Blocking {
    pub fn new<T>(target: &Target, plan: &Plan, p: &Product<T>) -> Self {
        let (tile, kc) = (Tile::outer::<T>(target, p.m, p.n), plan.kc.min(p.k));
        let (l1, l2, line_bytes) = (target.l1_bytes, target.l2_bytes, kc * size_of::<T>());
        // How much memory a block spans. Far strides waste cache lines, sets and TLB entries.
        let span = |stride_bytes: isize| stride_bytes.unsigned_abs().saturating_mul(kc);

        let b_is_strided = p.b.is_strided();
        let a = if b_is_strided || !p.a.has_contiguous_columns() || !p.kept.is_all() {
            ALayout::Packed
        } else if plan.method == Method::Streamed {
            ALayout::Streamed
        } else if p.n <= tile.cols
            || (span(p.a.col_stride_bytes()) <= l1 && p.n <= MAX_UNPACKED_LINES)
        {
            ALayout::Strided
        } else {
            ALayout::Packed
        };
        let tile = if a == ALayout::Packed { Tile::packed(target, p) } else { tile };
        // A B with contiguous columns is as good as a packed one, and needs no sharing between threads.
        let near = max_unpacked_b_span([l1, l2], target.has_32_registers(), p.m);
        let packs_b = a == ALayout::Packed
            && !p.b.has_contiguous_columns()
            && (b_is_strided || span(p.b.row_stride_bytes()) > near);

        let b_is_resident = p.n.saturating_mul(line_bytes) <= max_resident_b_bytes(l2);
        let mc = match a {
            ALayout::Packed => packed_block_bytes(l2, b_is_resident) / line_bytes,
            _ if p.n > tile.cols => l1 / 2 / line_bytes,
            _ => MAX_ROWS,
        };
        let nc = if packs_b { MAX_PACKED_B_BYTES / line_bytes } else { p.n };
        let (mc, nc) = (even_block(p.m, mc, tile.rows), even_block(p.n, nc, tile.cols));
        Self { tile, mc, nc, kc, a, packs_b, b_is_resident }
    }
}
