//! Block sizes that suit the caches.

use vitrum_base::even_block;
use vitrum_base::tuning::gemm::packed_block_bytes;
use vitrum_base::tuning::matmul::max_encoded_block;

use super::Plan;

/// Block sizes, and the working memory that they need. None of this changes a result's bits.
pub(super) struct Blocks {
    /// The rows that are encoded together, and the columns that they then serve.
    pub rows: usize,
    pub cols: usize,
    /// The columns whose weights stay in the L2 cache while the rows pass by.
    pub resident_cols: usize,
    /// Whether the rows stay there too, so that it is the next weights that need fetching.
    pub src_is_resident: bool,
    /// Whether sums wait outside the destination for further blocks of kc.
    pub spills: bool,
    pub src_pitch: usize,
    /// Words for each of the [`Buffers`].
    sizes: [usize; 6],
}

impl Blocks {
    pub fn new(plan: &Plan, m: usize, n: usize, packs: bool) -> Self {
        let (layout, l2) = (&plan.layout, plan.target.l2_bytes);
        let spills = !plan.sums_in_dst && layout.depth() > layout.kc;
        let [max_rows, max_cols] = max_encoded_block(l2, spills);
        let rows = even_block(m.max(1), max_rows, plan.height);
        let cols = even_block(n.max(1), max_cols, layout.width);
        let line_bytes = 4 * layout.kc;
        let src_is_resident = rows * line_bytes <= l2 / 2;
        let resident_cols = even_block(
            cols,
            (packed_block_bytes(l2, src_is_resident) / line_bytes).min(512),
            layout.width,
        );
        // An odd number of cache lines spreads a tile's rows over the L1 cache's sets.
        let src_pitch = layout.kc.next_multiple_of(16) | 16;
        let (encodes, integer) = (!plan.src_in_place, layout.precision.is_integer());
        let only = |needed: bool, words: usize| if needed { words.next_multiple_of(16) } else { 0 };
        let [all_cols, near_cols] = [cols, resident_cols].map(|it| layout.padded(it));
        let sizes = [
            only(encodes, rows * src_pitch),
            only(packs, near_cols * layout.kc),
            only(encodes || packs, layout.staging_words()),
            only(!plan.sums_in_dst, if spills { rows * all_cols } else { plan.height * near_cols }),
            only(integer, rows),
            only(integer, all_cols),
        ];
        Self { rows, cols, resident_cols, src_is_resident, spills, src_pitch, sizes }
    }

    pub fn words(&self) -> usize {
        self.sizes.iter().sum()
    }

    /// Shares out [`Self::words`] words.
    pub fn divide(&self, mut buffer: *mut u32) -> Buffers {
        let [src, weights, staging, sums, row_totals, col_totals] = self.sizes.map(|words| {
            buffer = buffer.wrapping_add(words);
            buffer.wrapping_sub(words)
        });
        Buffers { src, weights, staging, sums, row_totals, col_totals }
    }
}

/// One thread's working memory. A buffer that is not needed is empty.
pub(super) struct Buffers {
    pub src: *mut u32,
    pub weights: *mut u32,
    pub staging: *mut u32,
    pub sums: *mut u32,
    pub row_totals: *mut u32,
    pub col_totals: *mut u32,
}
