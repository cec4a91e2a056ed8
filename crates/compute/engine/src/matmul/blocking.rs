//! Block sizes that suit the caches.

use super::Plan;
use crate::gemm::even_block;

/// Block sizes, and the working memory that they need. None of this changes a result's bits.
pub(super) struct Blocks {
    /// The rows that are encoded together, and the columns that they then serve.
    pub rows: usize,
    pub cols: usize,
    /// The columns whose weights stay in the L2 cache while the rows pass by.
    pub resident_cols: usize,
    /// Whether the rows stay there too, so that it is the next weights that need fetching.
    pub src_is_resident: bool,
    /// Whether sums wait outside the destination for further slabs.
    pub spills: bool,
    pub src_pitch: usize,
    /// Words for each of the [`Rooms`].
    rooms: [usize; 6],
}

impl Blocks {
    pub fn new(plan: &Plan, m: usize, n: usize, packs: bool) -> Self {
        let (layout, l2) = (&plan.layout, plan.target.l2_bytes);
        let spills = !plan.sums_in_dst && layout.depth() > layout.slab;
        // Large enough that encoding or packing again for each block costs little.
        let (most_rows, most_cols) =
            if spills { (l2 >> 11, l2 >> 10) } else { (l2 >> 10, l2 >> 8) };
        let rows = even_block(m.max(1), most_rows.min(1024), plan.height);
        let cols = even_block(n.max(1), most_cols.min(4096), layout.width);
        let line_bytes = 4 * layout.slab;
        let src_is_resident = rows * line_bytes <= l2 / 2;
        let share = if src_is_resident { 6 } else { 2 };
        let resident_cols = even_block(cols, (l2 / share / line_bytes).min(512), layout.width);
        // An odd number of cache lines spreads a tile's rows over the L1 cache's sets.
        let src_pitch = layout.slab.next_multiple_of(16) | 16;
        let (encodes, integer) = (!plan.src_in_place, layout.precision.is_integer());
        let only = |needed: bool, words: usize| if needed { words.next_multiple_of(16) } else { 0 };
        let [all_cols, near_cols] = [cols, resident_cols].map(|it| layout.padded(it));
        let rooms = [
            only(encodes, rows * src_pitch),
            only(packs, near_cols * layout.slab),
            only(encodes || packs, layout.room()),
            only(!plan.sums_in_dst, if spills { rows * all_cols } else { plan.height * near_cols }),
            only(integer, rows),
            only(integer, all_cols),
        ];
        Self { rows, cols, resident_cols, src_is_resident, spills, src_pitch, rooms }
    }

    pub fn room(&self) -> usize {
        self.rooms.iter().sum()
    }

    /// Shares out [`Self::room`] words.
    pub fn divide(&self, mut room: *mut u32) -> Rooms {
        let [src, weights, staging, sums, row_totals, col_totals] = self.rooms.map(|words| {
            room = room.wrapping_add(words);
            room.wrapping_sub(words)
        });
        Rooms { src, weights, staging, sums, row_totals, col_totals }
    }
}

/// One thread's working memory. A room that is not needed is empty.
pub(super) struct Rooms {
    pub src: *mut u32,
    pub weights: *mut u32,
    pub staging: *mut u32,
    pub sums: *mut u32,
    pub row_totals: *mut u32,
    pub col_totals: *mut u32,
}
