//! The calling convention that generated and precompiled kernels share.

/// Computes `C = alpha A B + beta C` for `args.tiles` tiles, one below the other.
///
/// A kernel may change `tiles` and `prefetch`, and with several tiles `a` and `c`. It has the System V
/// convention on Windows too, where the compiler has its caller save the other registers.
#[cfg(target_arch = "x86_64")]
pub type Kernel<T> = unsafe extern "sysv64" fn(args: &mut Args<T>);
/// The same where there is no generator.
#[cfg(not(target_arch = "x86_64"))]
pub type Kernel<T> = unsafe extern "C" fn(args: &mut Args<T>);

/// A kernel's arguments. Strides are in bytes.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Args<T> {
    /// The first tile's rows of A.
    pub a: *const T,
    /// The columns of B, which all tiles share.
    pub b: *const T,
    /// The first tile of C.
    pub c: *mut T,
    /// The length of each sum; at least 1.
    pub depth: usize,
    /// How many tiles; at least 1.
    pub tiles: usize,
    /// Rows in a tile, which decide the mask.
    pub rows: usize,
    /// The stride of A along its other axis than the contiguous one.
    pub a_stride: isize,
    /// The stride of B along its other axis than the contiguous one.
    pub b_stride: isize,
    /// From one row of C to the next. The outer form needs C's rows to be adjacent.
    pub c_row_stride: isize,
    /// From one column of C to the next.
    pub c_col_stride: isize,
    /// Where a kernel that packs A puts it.
    pub packed: *mut T,
    /// What to fetch for later kernels.
    pub prefetch: Prefetch,
    /// Alpha and beta.
    pub scalars: Scalars<T>,
}

/// Alpha and beta, with the tests on them done once.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Scalars<T> {
    /// Whether alpha is other than 1.
    pub scales: bool,
    /// Whether beta is other than 0. If not, C is never read.
    pub reads_c: bool,
    /// Alpha, then beta.
    pub values: [T; 2],
}

/// A walk over equal runs of bytes, which kernels on a packed A bring into the L2 cache while they
/// compute. Prefetching reads nothing, so any addresses will do. The default walk stands still.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Prefetch {
    /// The address just past the current run.
    pub(crate) run_end: usize,
    /// The place in the current run, counted from its end, so negative.
    pub(crate) offset: isize,
    /// The value of `offset` at the start of a run.
    pub(crate) run_start: isize,
    /// From one run to the next.
    pub(crate) stride: isize,
    /// How far to move in one turn.
    pub(crate) pace: usize,
}

impl Prefetch {
    /// A kernel takes one turn for this many steps of depth.
    pub(crate) const STEPS_PER_TURN: usize = 4;
    /// Two cache lines are requested in each turn.
    pub(crate) const MAX_BYTES_PER_TURN: usize = 128;

    /// A walk over `runs` runs of `bytes`, paced to take `steps` steps of depth if it can.
    #[inline]
    pub fn new(start: usize, bytes: usize, runs: usize, stride: isize, steps: usize) -> Self {
        let turns_per_run = (steps / Self::STEPS_PER_TURN / runs.max(1)).max(1);
        let pace = bytes.div_ceil(turns_per_run).min(Self::MAX_BYTES_PER_TURN);
        let mut walk = Self { run_start: -(bytes as isize), stride, pace, ..Self::default() };
        walk.restart_at(start);
        walk
    }

    /// Makes the first run begin at `start`.
    #[inline]
    pub fn restart_at(&mut self, start: usize) {
        self.run_end = start.wrapping_add(self.run_start.unsigned_abs());
        self.offset = self.run_start;
    }
}
