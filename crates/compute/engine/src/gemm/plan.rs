//! Decides all that affects the bits of a result: the vector axis, and where sums are cut.
//!
//! Costs are rough cycle counts for a core that does two vector multiply-adds a cycle. They are
//! integers, so that planning raises no floating-point flag.

use vitrum_jit::ALayout;

use super::Product;
use super::tiling::{Tile, even_block};
use crate::matrix::WAY_BYTES;
use crate::{Element, Matrix, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    /// Vectors run down the columns of C.
    Outer,
    /// The same for so few columns that A is not worth packing, and is read a few of its columns at a time.
    Streamed,
    /// Vectors run along the depth.
    Dot,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    pub method: Method,
    /// Steps of each sum that one kernel call does.
    pub depth_block: usize,
    /// Steps of each sum that one thread does. Less than `k` for a small C with long sums.
    pub depth_piece: usize,
    pub cycles: u64,
}

/// The most pieces that sums are cut into, and the most memory for their results.
const MOST_PIECES: usize = 16;
const MOST_PIECE_BYTES: usize = 1 << 20;

/// Returns the product in the orientation that the plan is for.
pub(super) fn choose<T: Element>(target: &Target, p: Product<T>) -> (Product<T>, Plan) {
    let p = with_free_strides(p);
    let (down, across) = (outer_cycles(target, &p), outer_cycles(target, &p.transposed()));
    let (down, across, dot) = match p.kept.is_all() {
        true if p.is_part => (down, across, u64::MAX),
        true => (down, across, dot_cycles(target, &p)),
        // Only the packed path can leave elements out, and only of a C that it need not stage.
        false if p.c.has_contiguous_columns() => (down / 2, u64::MAX, u64::MAX),
        false => (u64::MAX, across / 2, u64::MAX),
    };
    let (p, method) = if dot < down.min(across) {
        (if p.m >= p.n { p } else { p.transposed() }, Method::Dot)
    } else {
        let p = if across < down { p.transposed() } else { p };
        (p, if streams(target, &p) { Method::Streamed } else { Method::Outer })
    };

    let most_depth = most_depth(target, &p, method);
    let depth_piece = depth_piece(&p, most_depth);
    let depth_block = even_block(depth_piece, most_depth, target.lanes::<T>());
    // Operands beyond the L1 cache arrive at some 16 bytes a cycle at best.
    let traffic =
        times(p.k, p.m + p.n).saturating_add(times(p.m, p.n)) / (16 / size_of::<T>() as u64);
    let cycles = dot.min(down).min(across).max(traffic);
    (p, Plan { method, depth_block, depth_piece, cycles })
}

/// The stride along an axis of length 1 is never used, so it may count as contiguous.
fn with_free_strides<T>(mut p: Product<T>) -> Product<T> {
    if p.m == 1 {
        (p.a.row_stride, p.c.row_stride) = (1, 1);
    }
    if p.n == 1 {
        (p.b.col_stride, p.c.col_stride) = (1, 1);
    }
    if p.k == 1 {
        (p.a.col_stride, p.b.row_stride) = (1, 1);
    }
    p
}

/// Capped so that sums of a few costs cannot overflow.
fn times(x: usize, y: usize) -> u64 {
    (x as u64).saturating_mul(y as u64).min(u64::MAX >> 8)
}

/// The cost of giving `count` elements of `matrix` contiguous columns.
fn rearranging<T>(matrix: Matrix<T>, count: u64) -> u64 {
    match (matrix.row_stride, matrix.col_stride) {
        (1, _) => 0,
        (_, 1) => count * size_of::<T>() as u64 / 12,
        _ => count * 3 / 2,
    }
}

fn outer_cycles<T>(target: &Target, p: &Product<T>) -> u64 {
    // With under eight sums in flight, their latency sets the pace.
    let arithmetic = times(target.vectors::<T>(p.m).saturating_mul(p.n).max(8), p.k) / 2;
    let b = if p.b.has_contiguous_rows() { 0 } else { rearranging(p.b, times(p.k, p.n)) };
    arithmetic + rearranging(p.a, times(p.m, p.k)) + b + 3 * rearranging(p.c, times(p.m, p.n))
}

fn dot_cycles<T>(target: &Target, p: &Product<T>) -> u64 {
    /// For adding up the lanes of one sum, and storing it.
    const REDUCTION: usize = 6;
    // Both operands come as whole vectors, mostly from the L2 cache, which cannot keep up.
    let each = target.vectors::<T>(p.k) * 3 / 4 + REDUCTION;
    let a = rearranging(p.a.transposed(), times(p.m, p.k));
    times(p.m.saturating_mul(p.n), each) + a + rearranging(p.b, times(p.k, p.n))
}

/// Whether A is tall, little reused, and too large to be in the L2 cache.
fn streams<T>(target: &Target, p: &Product<T>) -> bool {
    let tile = Tile::outer::<T>(target, p.m, p.n);
    p.a.has_contiguous_columns()
        && p.kept.is_all()
        && !p.is_part
        && p.n <= 3 * tile.cols
        && p.m >= 4 * tile.rows
        && times(p.m, p.k) > (target.l2_bytes / p.n.min(4) / size_of::<T>()) as u64
}

fn most_depth<T>(target: &Target, p: &Product<T>, method: Method) -> usize {
    match method {
        // Half of the L2 cache holds a block of A. Twice as deep as high, it makes the least traffic
        // for B, which is read, and C, which is also written. A tile's columns of B must stay in L1.
        Method::Outer => {
            let deep = (target.l2_bytes / size_of::<T>()).isqrt();
            // A B that passes by unpacked is fetched better in longer runs. With 32 registers a
            // tile is wider, and its columns would then fill the L1 cache.
            let b_passes = p.b.has_contiguous_columns() && p.n > deep && !p.is_part;
            let deep = if b_passes && !target.has_32_registers() { 2 * deep } else { deep };
            let deep = deep.min(target.l1_bytes / 8 / size_of::<T>());
            depth_in_place(target, p).map_or(deep, |it| it.min(deep))
        }
        // Deep enough that passing over C costs little, and each column of A keeps a TLB entry.
        Method::Streamed if ALayout::streams_unaided(target.level.registers(), p.n) => 128,
        // Columns in one set of the L1 cache need a way each. A wider C would cost too much to
        // pass over so often.
        Method::Streamed if p.a.columns_collide() && p.n <= 2 => {
            (target.l1_bytes / WAY_BYTES).clamp(8, 12)
        }
        // Each column of A is a stream, and hardware prefetchers follow only so many.
        Method::Streamed => (4 * p.n).clamp(12, 16),
        // Long sums spread the cost of their reduction. B stays in a quarter of the L2 cache.
        Method::Dot => (target.l2_bytes / 4 / p.n.min(64)).min(target.l1_bytes) / size_of::<T>(),
    }
}

/// If both operands have short, close steps of depth: as many as stay in the L1 cache unpacked.
fn depth_in_place<T>(target: &Target, p: &Product<T>) -> Option<usize> {
    if p.is_part || !p.a.has_contiguous_columns() || p.b.has_contiguous_columns() {
        return None;
    }
    let [a, b] = [p.a.col_stride_bytes(), p.b.row_stride_bytes()].map(isize::unsigned_abs);
    // A triangle's A is packed all the same, and its edge makes each pass over C dearer.
    let (bytes, least) = if p.kept.is_all() { (a.saturating_add(b), 40) } else { (b, 96) };
    let steps = target.l1_bytes.checked_div(bytes)?;
    (steps >= least).then_some(steps.max(64))
}

/// Sums are cut by the shape alone, never by the thread count, so that the bits stay the same.
fn depth_piece<T>(p: &Product<T>, most_depth: usize) -> usize {
    // Only where that is much the longest axis is it better to divide than C.
    let shortest = p.m.max(p.n).saturating_mul(8).max(2 * most_depth).max(1024);
    if p.k / 2 < shortest || p.is_part {
        return p.k;
    }
    let fitting = MOST_PIECE_BYTES as u64 / size_of::<T>() as u64 / times(p.m, p.n);
    let pieces = (p.k / shortest).min(fitting as usize).clamp(1, MOST_PIECES);
    p.k.div_ceil(1 << pieces.ilog2()).next_multiple_of(16).min(p.k)
}
