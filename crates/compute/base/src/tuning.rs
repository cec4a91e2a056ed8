//! The tuning table: the numbers that suit a processor, as opposed to the facts of an algorithm.
//!
//! Each entry gives its reason, and then in brackets the CPU that it was measured on. *Not recorded*
//! means that neither the history nor the documentation names one, so take the number as an estimate.
//! A *bound* limits memory or a table's size, and no CPU chose it.
//!
//! Block sizes and thresholds decide where sums are cut, so changing one can change a result's bits.

/// The geometry of the caches.
pub mod cache {
    /// The length of a cache line. (Every x86-64 CPU.)
    pub const LINE_BYTES: usize = 64;
    /// Addresses this far apart fall in one set of the L1 cache. It is not the page size. (The L1
    /// caches of Skylake-SP, Ice Lake, Zen 3 and Zen 4; an estimate elsewhere.)
    pub const WAY_BYTES: usize = 4096;
    /// The fewest lines in such a set. (The same CPUs.)
    pub const MIN_WAYS: usize = 8;

    /// The sizes of the L1 and L2 caches that blocks are made for, given those that the CPU reports.
    /// Emulators and some hypervisors report nothing, or nonsense. (Estimates.)
    pub fn bytes(l1: Option<usize>, l2: Option<usize>) -> [usize; 2] {
        [
            l1.unwrap_or(32 << 10).clamp(16 << 10, 64 << 10),
            l2.unwrap_or(512 << 10).clamp(128 << 10, 2 << 20),
        ]
    }
}

/// The pool.
pub mod threads {
    use std::time::Duration;

    /// The work that is worth one more thread: several times the cost of handing it over. (Not
    /// recorded.)
    pub const CYCLES_EACH: u64 = 9_000;
    /// A waiting thread spins for about what a wake-up costs. (Not recorded.)
    pub const SPIN: Duration = Duration::from_micros(30);
    /// It then yields until here, so that back-to-back calls find it awake. (Not recorded.)
    pub const YIELD: Duration = Duration::from_micros(500);
}

/// The buffers that threads keep.
pub mod memory {
    /// Threads that only ever multiply small matrices stay with buffers of this size. (A bound.)
    pub const SMALL_BUFFER_BYTES: usize = 128 << 10;
    /// Larger buffers are multiples of this, which is whole pages of any usual size. In a huge page a
    /// packed block has no TLB misses, and spreads evenly over the L2 cache's sets. (x86-64's.)
    pub const HUGE_PAGE_BYTES: usize = 2 << 20;
    /// A call takes this much from the stack, in place of its thread's buffer. (A bound.)
    pub const MAX_STACK_BYTES: usize = 3 << 10;
    /// A larger workspace is freed after its call. This holds any block of reflectors. (A bound.)
    pub const MAX_KEPT_WORKSPACE_BYTES: usize = 2 << 20;
    /// A larger buffer for a Fourier transform is freed after its call. (A bound.)
    pub const MAX_KEPT_FFT_BYTES: usize = 64 << 20;
}

/// The real product.
pub mod gemm {
    /// The most vectors (outer form) or rows (dot form) in a tile. (A bound on the table of kernels.)
    pub const MAX_TILE_VECTORS: usize = 8;
    /// The most columns in a tile. (A bound on the table of kernels.)
    pub const MAX_TILE_COLS: usize = 16;
    /// The most of B that is packed at once. It is wide enough that packing A again for each such block
    /// costs little. (A bound.)
    pub const MAX_PACKED_B_BYTES: usize = 11 << 18;
    /// An operand that serves more rows or columns than this repays packing, even if it is in cache.
    /// (Not recorded.)
    pub const MAX_UNPACKED_LINES: usize = 128;
    /// The fewest tiles in a block of rows that a thread takes. Each block reads all of B, which fewer
    /// would not repay. (Not recorded.)
    pub const MIN_SHARED_TILES: usize = 3;
    /// The most pieces that a long sum is cut into for threads. (A bound.)
    pub const MAX_DEPTH_PIECES: usize = 16;
    /// The most memory for their results. (A bound.)
    pub const MAX_PIECE_BYTES: usize = 1 << 20;
    /// The cost of adding up the lanes of one sum, and storing it. (An estimate.)
    pub const REDUCTION_CYCLES: usize = 6;
    /// For a thread, bringing in one row of A costs as much as multiplying it with this many columns.
    /// (Not recorded.)
    pub const A_COST: usize = 24;
    /// The same for a column of B, which is cheaper as it is seldom packed. (Not recorded.)
    pub const B_COST: usize = 12;
    /// The multiply-adds that are lost in each column of C that threads share, as they contend for the
    /// cache lines near the cut. (Not recorded.)
    pub const SEAM_COST: usize = 300;
    /// Packing reads this many columns from top to bottom, which gives the hardware prefetcher long
    /// streams. (Not recorded.)
    pub const PACKING_STREAMS: usize = 16;
    /// The kc of a streamed A that the hardware fetches unaided. It is deep enough that passing over C
    /// costs little, and each column of A keeps a TLB entry. (A CPU with AVX-512; which one is not
    /// recorded.)
    pub const UNAIDED_KC: usize = 128;

    /// The outer form's kc. Half of the L2 cache holds a block of A. Twice as deep as high, it makes
    /// the least traffic for B, which is read, and C, which is also written. A B that passes by
    /// unpacked, with `passing_cols`, is fetched better in longer runs; but a tile's columns of B must
    /// stay in the L1 cache, and with 32 registers a tile is wider. (Not recorded.)
    #[inline]
    pub fn outer_kc<T>([l1, l2]: [usize; 2], has_32_registers: bool, passing_cols: usize) -> usize {
        let kc = (l2 / size_of::<T>()).isqrt();
        (if passing_cols > kc && !has_32_registers { 2 * kc } else { kc })
            .min(l1 / 8 / size_of::<T>())
    }

    /// The kc at which `steps` of unpacked operands stay in the L1 cache, unless passing over C that
    /// often would cost more than packing. A triangle's edge makes each pass dearer. (Not recorded.)
    #[inline]
    pub fn unpacked_kc(steps: usize, is_triangle: bool) -> Option<usize> {
        (steps >= if is_triangle { 96 } else { 40 }).then_some(steps.max(64))
    }

    /// The kc of a streamed A. Each column is a stream, and hardware prefetchers follow only so many
    /// (not recorded). Columns that collide in one set of the L1 cache need a way each, unless C is too
    /// wide to pass over so often (Zen 3).
    #[inline]
    pub fn streamed_kc(l1: usize, n: usize, collides: bool) -> usize {
        if collides && n <= 2 {
            (l1 / super::cache::WAY_BYTES).clamp(8, 12)
        } else {
            (4 * n).clamp(12, 16)
        }
    }

    /// The dot form's kc. Long sums spread the cost of their reduction, and B stays in a quarter of the
    /// L2 cache. (Not recorded.)
    #[inline]
    pub fn dot_kc<T>([l1, l2]: [usize; 2], n: usize) -> usize {
        (l2 / 4 / n.min(64)).min(l1) / size_of::<T>()
    }

    /// Whether A is tall, little reused, and too large to be in the L2 cache. (Not recorded.)
    #[inline]
    pub fn is_worth_streaming<T>(l2: usize, [m, n, k]: [usize; 3], [mr, nr]: [usize; 2]) -> bool {
        n <= 3 * nr && m >= 4 * mr && m.saturating_mul(k) > l2 / n.min(4) / size_of::<T>()
    }

    /// The shortest piece of a sum for a thread. Dividing k is better than dividing C only where k is
    /// much the longest axis. (Not recorded.)
    #[inline]
    pub fn min_depth_piece(longer_side: usize, kc: usize) -> usize {
        longer_side.saturating_mul(8).max(2 * kc).max(1024)
    }

    /// A B of this size stays in the L2 cache beside the blocks of A. (Not recorded.)
    #[inline]
    pub fn max_resident_b_bytes(l2: usize) -> usize {
        l2 * 3 / 8
    }

    /// The size of a packed block. If the other operand stays in the L2 cache too, so must this block's
    /// source and the next one's. (Not recorded.)
    #[inline]
    pub fn packed_block_bytes(l2: usize, other_is_resident: bool) -> usize {
        l2 / if other_is_resident { 6 } else { 2 }
    }

    /// A B with contiguous rows is packed if a block of it spans more memory than this. For a short A,
    /// kernels with 32 registers fetch ahead along its rows instead. (That rule is from a CPU with
    /// AVX-512; no CPU is recorded.)
    #[inline]
    pub fn max_unpacked_b_span([l1, l2]: [usize; 2], has_32_registers: bool, m: usize) -> usize {
        match m <= MAX_UNPACKED_LINES {
            true if has_32_registers => usize::MAX,
            true => l2 / 2,
            false => 2 * l1,
        }
    }

    /// A block of each operand in the dot form, and of a C that is staged, takes a quarter of the L2
    /// cache. (Not recorded.)
    #[inline]
    pub fn copied_block_bytes(l2: usize) -> usize {
        l2 / 4
    }
}

/// Vector and matrix-vector operations.
pub mod level1 {
    /// Roughly the least of each vector in a dot product that is worth a thread. (Not recorded; that
    /// the pieces are a power of two was measured on Zen 3.)
    pub const DOT_PIECE_BYTES: usize = 64 << 10;
    /// Their sums are kept on the stack. (A bound.)
    pub const MAX_DOT_PIECES: usize = 64;
    /// The columns of a matrix-vector operation that share each load of a vector. (Zen 3, for `dger` and
    /// `dsyr2` at sizes from 8 to 2048.)
    pub const FUSED_COLS: usize = 4;
    /// Up to this many real elements, plain loops finish a matrix-vector operation before its copies would be
    /// made. (Zen 5.)
    pub const MAX_PLAIN_ELEMENTS: usize = 100;
    /// From this many vectors on, a loop first moves up to a cache line's start. (Zen 5.)
    pub const MIN_ALIGNED_VECTORS: usize = 32;
    /// The rows of a triangle that one column is solved with at once. Beyond them, products share the work
    /// among threads. (An estimate.)
    pub const MAX_COLUMN_SOLVE_ROWS: usize = 768;
    /// The columns that share each pivot of a row exchange, and overlap their cache misses. (Not
    /// recorded.)
    pub const EXCHANGE_COLS: usize = 4;
    /// The exchanges between turns of the prefetch. (Not recorded.)
    pub const EXCHANGE_BATCH: usize = 8;

    /// The parts of a matrix-vector product on this many bytes. Each must be worth a thread, and costs one
    /// more vector to add. (Estimated for Zen 5.)
    #[inline]
    pub fn product_parts(bytes: usize) -> usize {
        1 << ((bytes >> 16).max(1).ilog2() / 2).min(4)
    }
}

/// The other matrix-matrix operations.
pub mod level3 {
    /// Bounds the copy of a complex B whose columns are not contiguous. (A bound.)
    pub const MAX_COMPLEX_B_BYTES: usize = 768 << 10;
    /// Up to this size, a complex product with one row or column adds in the order of any other. Level 2 would
    /// be little faster. (An estimate.)
    pub const MAX_UNIFORM_COMPLEX: usize = 16;
    /// A symmetric block of this size is deep enough for the product to run at full speed. (Not
    /// recorded.)
    pub const MAX_SYMMETRIC_BLOCK: usize = 128;
    /// The most rows of a triangle that its leaf takes. Beyond this, products are faster. (Not
    /// recorded.)
    pub const MAX_TRIANGLE_ROWS: usize = 128;
    /// The same for multiplying by a complex triangle, whose leaf is short of registers if there are 16.
    /// (Zen 3.)
    pub const MAX_COMPLEX_PRODUCT_ROWS: usize = 32;
    /// Each thread of that leaf has a strip of memory. (A bound.)
    pub const MAX_TRIANGLE_THREADS: usize = 64;
    /// A complex A is expanded this many columns at a time, which gives the hardware prefetcher long
    /// streams. (Not recorded.)
    pub const EXPANSION_STREAMS: usize = 8;

    /// Recursive algorithms cut a size at a multiple of this, so that parts are whole vectors and
    /// tiles. (Not recorded.)
    #[inline]
    pub fn halving_unit(size: usize) -> usize {
        match size {
            ..32 => 8.min(size / 2),
            32..256 => 16,
            _ => 64,
        }
    }

    /// How far a triangle is halved. Products beat the leaf, but not by enough to pay for cutting a
    /// triangle that the leaf can take whole. (Not recorded.)
    #[inline]
    pub fn triangle_leaf_rows(rows: usize) -> usize {
        MAX_TRIANGLE_ROWS / if rows <= MAX_TRIANGLE_ROWS { 1 } else { 2 }
    }

    /// The largest diagonal block of a triangle that is computed as a square. Half of that work is
    /// wasted, but smaller products run slower. (Not recorded.)
    #[inline]
    pub fn max_diagonal_block(lanes: usize) -> usize {
        (8 * lanes).max(32)
    }

    /// Up to this size a real product's whole square costs less than keeping to a triangle's edge. It
    /// is larger if A needs no packing. (Not recorded.)
    #[inline]
    pub fn max_whole_square(lanes: usize, k: usize, a_is_contiguous: bool) -> usize {
        (3 * lanes).max(if k <= 32 || a_is_contiguous { 28 } else { 0 })
    }
}

/// The factorizations.
pub mod lapack {
    /// The widest leaf of LU or QR. (Not recorded.)
    pub const MAX_LEAF_COLS: usize = 32;
    /// The largest copy that such a leaf makes. (A bound.)
    pub const MAX_LEAF_BYTES: usize = 2 << 20;
    /// LU's threads cut columns at multiples of this: whole strips of the triangle's leaf. (Not
    /// recorded.)
    pub const LU_UNIT: usize = 32;
    /// Fewer reflectors than this are faster one at a time. (Not recorded.)
    pub const MIN_BLOCK_REFLECTORS: usize = 5;
    /// The most of a block of reflectors that is copied. (A bound.)
    pub const MAX_REFLECTOR_BYTES: usize = 768 << 10;
    /// The most columns that a block reflects at once. (A bound.)
    pub const MAX_REFLECTED_COLS: usize = 1024;

    /// The widest leaf of LU or QR with this many rows. Each step passes over all of it, so it should
    /// stay in the L1 cache; but below 8 columns, products would be slower than those passes. (Not
    /// recorded.)
    #[inline]
    pub fn leaf_cols<T>(l1_bytes: usize, rows: usize) -> usize {
        let fits = |cols: &usize| rows.saturating_mul(cols * size_of::<T>()) <= l1_bytes;
        [MAX_LEAF_COLS, 16].into_iter().find(fits).unwrap_or(8)
    }

    /// Each group of Cholesky's leaf reads much of the triangle, which therefore takes a quarter of
    /// the L2 cache at most. (Not recorded.)
    #[inline]
    pub fn cholesky_leaf_rows<T>(l2_bytes: usize) -> usize {
        (l2_bytes / 2 / size_of::<T>()).isqrt()
    }

    /// Whether LU goes by panels, of which it needs three. Halving is better for a large matrix, as its
    /// products are deeper, and for a tall one, as threads can share its panels. (Not recorded.)
    #[inline]
    pub fn lu_looks_ahead<T>(l2_bytes: usize, rows: usize, cols: usize) -> bool {
        cols >= 6 * LU_UNIT && rows <= 4 * cols && cols * cols * size_of::<T>() <= 6 * l2_bytes
    }

    /// Wide panels make faster products, but leave more to one thread. None is wider than a leaf's
    /// triangle, whose bits do not depend on how the columns are shared. (Not recorded.)
    #[inline]
    pub fn lu_panel_cols(cols: usize) -> usize {
        (cols / 8).clamp(2 * LU_UNIT, super::level3::MAX_TRIANGLE_ROWS) / LU_UNIT * LU_UNIT
    }

    /// Reflectors in a block, for a matrix with this many columns to update. Wider blocks make faster
    /// products, but their triangular factors are extra work. (Not recorded.)
    #[inline]
    pub fn qr_block_cols(cols: usize) -> usize {
        match cols {
            ..=8 => 1,
            9..=64 => 8,
            65..=256 => 16,
            257..=1024 => 32,
            _ => 64,
        }
    }

    /// The same for factoring. A narrow matrix goes by whole leaves, and one that the leaf has
    /// refused by single reflectors. (Not recorded.)
    #[inline]
    pub fn qr_panel_cols(cols: usize, leaf_cols: usize) -> usize {
        match cols {
            _ if cols <= leaf_cols => 1,
            ..=64 => leaf_cols,
            _ => qr_block_cols(cols),
        }
    }

    /// The same for applying Q, where a block can pay even on a few columns. (Not recorded.)
    #[inline]
    pub fn apply_q_block_cols(cols: usize) -> usize {
        qr_block_cols(cols).max(8)
    }

    /// Whether reflectors are applied as a block. Their overlaps cost as much as reflecting one
    /// column for every eight of them. (Not recorded.)
    #[inline]
    pub fn is_worth_a_block(reflectors: usize, cols: usize) -> bool {
        reflectors >= MIN_BLOCK_REFLECTORS && cols > reflectors / 8
    }
}

/// Fourier transforms.
pub mod fft {
    /// Short transforms cannot afford to look up their thread's buffer, and use the stack. (A bound.)
    pub const MAX_STACK_BYTES: usize = 3 << 10;
    /// The cost of calling a kernel, and waiting for its first results. (Skylake-SP, from timings of
    /// many factorizations of 34 lengths.)
    pub const CYCLES_PER_STAGE: f64 = 30.0;
    /// The cost of going round a kernel's outer loop. (Skylake-SP, likewise.)
    pub const CYCLES_PER_RUN: f64 = 8.0;
    /// The cost of a point that leaves the L1 cache between its load and its store. (Skylake-SP,
    /// likewise.)
    pub const CYCLES_PER_EVICTION: f64 = 2.5;
    /// With less of a line than this for each thread, moving it between cores takes all that is gained.
    /// (Not recorded.)
    pub const BYTES_PER_THREAD: usize = 64 << 10;
    /// Fewer elements than this are done before a sleeping worker wakes. (Not recorded.)
    pub const ELEMENTS_PER_THREAD: usize = 16 << 10;
    /// Spare tasks let the others make up for a thread that starts late. (Not recorded.)
    pub const TASKS_PER_THREAD: usize = 4;
    /// Short lines go in blocks of about this many elements, which stay in the L1 cache. (Not
    /// recorded.)
    pub const BLOCK_ELEMENTS: usize = 512;
    /// Strided lines are copied at least this many at a time, so as to use whole cache lines. (Not
    /// recorded.)
    pub const STRIDED_LINES: usize = 8;
    /// More of them make longer runs in memory, up to this many. (Zen 5, on arrays from 64x64 to
    /// 4000x500.)
    pub const MAX_STRIDED_LINES: usize = 32;
    /// A tile gets more lines only within this size. (A bound.)
    pub const MAX_TILE_BYTES: usize = 1 << 20;
    /// And only while this many blocks are left for threads to share. (A bound.)
    pub const MIN_STRIDED_BLOCKS: usize = 16;
    /// How many elements ahead strided lines are fetched. (Zen 5, as above.)
    pub const STRIDED_PREFETCH: usize = 4;
    /// The largest prime that is transformed by the definition, whose cost and error grow with it. (Not
    /// recorded.)
    pub const MAX_PRIME: usize = 127;

    /// The cost of a butterfly, with its loads, its stores and the registers that it spills. (Skylake-
    /// SP, as above.)
    #[inline]
    pub fn butterfly_cycles(
        has_fma: bool,
        instructions: usize,
        radix: usize,
        spilled: usize,
    ) -> f64 {
        let per_instruction = if has_fma { 0.5 } else { 0.65 };
        per_instruction * instructions as f64 + 0.3 * radix as f64 + 0.7 * spilled as f64 + 2.0
    }

    /// What each cache line adds to that, in a stage that ranges over `bytes`. (Skylake-SP, as above.)
    #[inline]
    pub fn line_cycles([l1, l2]: [usize; 2], bytes: usize) -> f64 {
        match bytes {
            _ if bytes <= l1 => 0.0,
            _ if bytes <= l2 => 2.0,
            _ => 8.0,
        }
    }
}

/// The matmul primitive, and products in bf16. A word is four bytes.
pub mod matmul {
    /// The most lines that are transposed through the staging buffer at a time. (A bound.)
    pub const STAGED_LINES: usize = 64;
    /// The rows and columns of the sums that plain f32 operands form at a time. They are fixed, since
    /// the bits of a product depend on its size. (A bound.)
    pub const PLAIN_BLOCK: [usize; 2] = [512, 1024];
    /// For a thread, bringing in a row or a column costs about as much as this many products with it.
    /// (An estimate.)
    pub const LINE_COST: usize = 16;

    /// Whether rounding both operands to bf16 is repaid by the products, if they run twice as fast.
    /// (Not recorded.)
    #[inline]
    pub fn is_worth_narrowing(m: usize, n: usize, k: usize) -> bool {
        m.min(n) >= 96 && k >= 32
    }

    /// At this kc a panel of weights takes a quarter of the L2 cache at the most. (Not recorded.)
    #[inline]
    pub fn max_kc_words(l2: usize) -> usize {
        (l2 >> 10).clamp(4, 1024)
    }

    /// The rows and columns of a block: enough that encoding or packing again for each costs little,
    /// and fewer if its sums wait outside the destination. (Not recorded.)
    #[inline]
    pub fn max_encoded_block(l2: usize, spills: bool) -> [usize; 2] {
        let [rows, cols] = if spills { [l2 >> 11, l2 >> 10] } else { [l2 >> 10, l2 >> 8] };
        [rows.min(1024), cols.min(4096)]
    }
}

/// Generated code.
pub mod jit {
    /// A shape gets an exact kernel after this many calls. Making one takes as long as it saves in some
    /// thousands. (Not recorded.)
    pub const CALLS_BEFORE_EXACT: u32 = 1000;
    /// The most memory for all the exact kernels. (A bound.)
    pub const MAX_EXACT_BYTES: usize = 4 << 20;
    /// An exact kernel's tile with more instructions than this loops over k, to stay in the cache of
    /// decoded instructions. (Not recorded.)
    pub const MAX_UNROLLED: usize = 600;
    /// How far ahead of its use a packed A is fetched from the L2 cache: at least 50 cycles of work.
    /// (Not recorded.)
    pub const PACKED_LEAD_BYTES: usize = 1024;
    /// How far down its column a streamed A is fetched. (Not recorded.)
    pub const STREAMED_LEAD_BYTES: usize = 256;
    /// How far along its row a B with contiguous rows is fetched: a few tiles on. (A CPU with AVX-512;
    /// which one is not recorded.)
    pub const ROW_LEAD_BYTES: usize = 128;
}

/// Eigenvalues and singular values.
pub mod spectral {
    /// The largest problem that iteration solves whole. (The reference LAPACK's, whose signs depend on it.)
    pub const MAX_LEAF: usize = 25;
    /// Without vectors a merge is cheap, so leaves are smaller. (Estimated for Skylake-SP.)
    pub const MAX_VALUES_LEAF: usize = 16;
    /// The diagonals that the first of two stages leaves. More make its products faster, and the second
    /// stage longer. (Estimated for Skylake-SP.)
    pub const BAND: usize = 32;
    /// Up to this many real rows, a strip of vectors stays in the L1 cache, and reflectors are fastest one
    /// at a time. (Estimated for Skylake-SP.)
    pub const MAX_UNBLOCKED_ROWS: usize = 160;
    /// The width of such a strip: four of the widest vectors. (A bound.)
    pub const STRIP_BYTES: usize = 256;
    /// The most threads that share a reduction's pass. (A bound.)
    pub const MAX_PASS_PARTS: usize = 64;

    /// The parts of a reduction's pass over this many real numbers. Each must be worth a thread, and costs
    /// one more vector to add. (Estimated for Skylake-SP.)
    #[inline]
    pub fn pass_parts(numbers: usize) -> usize {
        (1 << (numbers / 8192).max(1).ilog2().div_ceil(2)).min(MAX_PASS_PARTS)
    }

    /// Whether values alone are found through a band, given the matrix's sides or their like for a triangle.
    /// One stage is faster for as long as the L2 cache holds most of it. (Estimated for Skylake-SP.)
    #[inline]
    pub fn has_two_stages<T>(rows: usize, cols: usize) -> bool {
        rows.saturating_mul(cols).saturating_mul(size_of::<T>()) > 2 << 20
    }

    /// Whether finding this many values one by one beats finding all `n`. (An estimate.)
    #[inline]
    pub fn are_few(wanted: usize, n: usize) -> bool {
        wanted <= n / 8
    }

    /// The vectors that a merge of `n` columns multiplies by at once. Half of them keeps its memory within
    /// that of LAPACK's. (A bound.)
    #[inline]
    pub fn secular_strip(n: usize, has_vectors: bool) -> usize {
        match n {
            _ if !has_vectors => 32,
            ..=128 => n,
            _ => n.div_ceil(2).min(384),
        }
    }

    /// The least work in solving a condensed problem. (Estimated for Skylake-SP.)
    #[inline]
    pub fn subtree_cycles(n: usize) -> usize {
        800 * n
    }
}

/// Inverses, symmetric indefinite and pivoted factors, and general eigenvalues.
pub mod general {
    /// Up to this many rows, plain loops invert a triangle sooner than a solve starts. (Estimated for Zen 5.)
    pub const MAX_SCALAR_ROWS: usize = 6;
    /// The largest triangle that is inverted by one solve, on the stack. (A bound.)
    pub const INVERSE_LEAF_ROWS: usize = 24;
    /// The columns of L that `getri` sets aside at once, which is the width of its products. (Zen 5.)
    pub const INVERSE_PANEL_COLS: usize = 128;
    /// Up to this many rows, symmetric indefinite factors come from plain loops. (Estimated for Zen 5.)
    pub const MAX_SCALAR_INDEFINITE_ROWS: usize = 12;
    /// From this many right-hand sides, it pays to copy those factors into a plain triangle. (An estimate.)
    pub const MIN_BLOCKED_SIDES: usize = 8;
    /// A product with a vector reads up to this many rows of every column before it moves down. (Zen 5.)
    pub const STRIP_ROWS: usize = 128;
    /// With more rows it reads this many columns at a time, all the way down. (Zen 5.)
    pub const STREAMED_COLS: usize = 8;
    /// The reflectors in a panel of the reduction to Hessenberg form. (Zen 5.)
    pub const HESSENBERG_PANEL_COLS: usize = 32;
    /// The largest block that is solved by single bulges. (The reference LAPACK's, whose order depends on it.)
    pub const MAX_FRANCIS_ROWS: usize = 75;
    /// The bulges in a chain. More save copying, but widen the part that scalar code updates. (Zen 5.)
    pub const CHAIN_BULGES: usize = 10;
    /// How far a chain moves before the rest of the matrix follows, with the same trade. (Zen 5.)
    pub const CHAIN_STEPS: usize = 32;
    /// Early deflation gives up after this many rows in a row have not converged. (Zen 5.)
    pub const MAX_FAILED_ROWS: usize = 8;
    /// The rows that are multiplied by a window's vectors at once. (A bound.)
    pub const WINDOW_PRODUCT_ROWS: usize = 512;
    /// The eigenvectors that are found together. (Estimated for Zen 5.)
    pub const EIGENVECTOR_COLS: usize = 128;
    /// The rows that back substitution solves between its products. (Zen 5.)
    pub const SUBSTITUTION_ROWS: usize = 16;
    /// The largest Sylvester equation that is solved by plain loops. (An estimate.)
    pub const SYLVESTER_LEAF_ROWS: usize = 12;

    /// The columns in a panel of symmetric indefinite factors. Each step reads the whole panel. (Zen 5.)
    #[inline]
    pub fn indefinite_panel_cols(n: usize) -> usize {
        if n <= 96 { n } else { 32 }
    }

    /// The steps of a pivoted QR between its products. With more, more columns wake. (Zen 5.)
    #[inline]
    pub fn pivoted_block_cols(cols: usize) -> usize {
        if cols <= 256 { 8 } else { 16 }
    }

    /// Whether it works on an aligned copy, which makes its passes half as fast again. A very large matrix is
    /// bound by memory instead. (Zen 5.)
    #[inline]
    pub fn is_worth_aligning<T>(rows: usize, cols: usize) -> bool {
        rows >= 64 && cols >= 8 && rows.saturating_mul(cols * size_of::<T>()) <= 64 << 20
    }

    /// Whether a pivoted QR of this size gains by leaving columns to products. (Zen 5.)
    #[inline]
    pub fn are_lazy(rows: usize, cols: usize) -> bool {
        cols > 16 && rows * cols > 8192
    }

    /// Up to this side the L2 cache holds the matrix, and single reflectors reduce it fastest. (Zen 5.)
    #[inline]
    pub fn max_unblocked_hessenberg<T>() -> usize {
        if size_of::<T>() > 8 { 96 } else { 128 }
    }

    /// The shifts in a sweep over this many rows. (Zen 5.)
    #[inline]
    pub fn sweep_shifts(rows: usize) -> usize {
        (rows / 16).clamp(10, 120)
    }

    /// The rows that early deflation looks at. (Zen 5.)
    #[inline]
    pub fn deflation_window(rows: usize) -> usize {
        sweep_shifts(rows) * 3 / 2
    }

    /// Whether so little of a window has converged that looking again would not pay. (Zen 5.)
    #[inline]
    pub fn is_sweep_needed(converged: usize, window: usize) -> bool {
        4 * converged < window
    }
}
