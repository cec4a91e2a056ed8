//! Decides all that affects the bits of a result: the vector axis, and where sums are cut.
//!
//! Costs are rough cycle counts for a core that does two vector multiply-adds a cycle. They are
//! integers, so that planning raises no floating-point flag.

use vitrum_base::tuning::gemm::{
    MAX_DEPTH_PIECES, MAX_PIECE_BYTES, REDUCTION_CYCLES, UNAIDED_KC, dot_kc, is_worth_streaming,
    min_depth_piece, outer_kc, streamed_kc, unpacked_kc,
};
use vitrum_base::{Matrix, Real, Target, even_block};
use vitrum_jit::ALayout;

use super::Product;
use super::tiling::Tile;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    /// Vectors run down the columns of C.
    Outer,
    /// The same for so few columns that A is not worth packing, and is read a few of its columns at
    /// a time.
    Streamed,
    /// Vectors run along the depth.
    Dot,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    pub method: Method,
    /// The steps of each sum that one kernel call does.
    pub kc: usize,
    /// Steps of each sum that one thread does. Less than `k` for a small C with long sums.
    pub depth_piece: usize,
    pub cycles: u64,
}

/// Returns the product in the orientation that the plan is for.
pub(super) fn choose<T: Real>(target: &Target, p: Product<T>) -> (Product<T>, Plan) {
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

    let max_kc = max_kc(target, &p, method);
    let depth_piece = depth_piece(&p, max_kc);
    let kc = even_block(depth_piece, max_kc, target.lanes::<T>());
    // Operands beyond the L1 cache arrive at some 16 bytes a cycle at best.
    let traffic =
        times(p.k, p.m + p.n).saturating_add(times(p.m, p.n)) / (16 / size_of::<T>() as u64);
    let cycles = dot.min(down).min(across).max(traffic);
    (p, Plan { method, kc, depth_piece, cycles })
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
    // Both operands come as whole vectors, mostly from the L2 cache, which cannot keep up.
    let each = target.vectors::<T>(p.k) * 3 / 4 + REDUCTION_CYCLES;
    let a = rearranging(p.a.transposed(), times(p.m, p.k));
    times(p.m.saturating_mul(p.n), each) + a + rearranging(p.b, times(p.k, p.n))
}

fn streams<T>(target: &Target, p: &Product<T>) -> bool {
    let tile = Tile::outer::<T>(target, p.m, p.n);
    p.a.has_contiguous_columns()
        && p.kept.is_all()
        && !p.is_part
        && is_worth_streaming::<T>(target.l2_bytes, [p.m, p.n, p.k], [tile.rows, tile.cols])
}

fn max_kc<T>(target: &Target, p: &Product<T>, method: Method) -> usize {
    let (l1, l2) = (target.l1_bytes, target.l2_bytes);
    match method {
        Method::Outer => {
            let passing_cols = if p.b.has_contiguous_columns() && !p.is_part { p.n } else { 0 };
            let kc = outer_kc::<T>([l1, l2], target.has_32_registers(), passing_cols);
            depth_in_place(target, p).map_or(kc, |it| it.min(kc))
        }
        Method::Streamed if ALayout::streams_unaided(target.level().registers(), p.n) => UNAIDED_KC,
        Method::Streamed => streamed_kc(l1, p.n, p.a.columns_collide()),
        Method::Dot => dot_kc::<T>([l1, l2], p.n),
    }
}

/// The kc at which both operands stay in the L1 cache unpacked, if their strides along k allow one.
fn depth_in_place<T>(target: &Target, p: &Product<T>) -> Option<usize> {
    if p.is_part || !p.a.has_contiguous_columns() || p.b.has_contiguous_columns() {
        return None;
    }
    let [a, b] = [p.a.col_stride_bytes(), p.b.row_stride_bytes()].map(isize::unsigned_abs);
    // A triangle's A is packed all the same.
    let bytes = if p.kept.is_all() { a.saturating_add(b) } else { b };
    unpacked_kc(target.l1_bytes.checked_div(bytes)?, !p.kept.is_all())
}

/// Sums are cut by the shape alone, never by the thread count, so that the bits stay the same.
fn depth_piece<T>(p: &Product<T>, max_kc: usize) -> usize {
    let shortest = min_depth_piece(p.m.max(p.n), max_kc);
    if p.k / 2 < shortest || p.is_part {
        return p.k;
    }
    let fitting = MAX_PIECE_BYTES as u64 / size_of::<T>() as u64 / times(p.m, p.n);
    let pieces = (p.k / shortest).min(fitting as usize).clamp(1, MAX_DEPTH_PIECES);
    p.k.div_ceil(1 << pieces.ilog2()).next_multiple_of(16).min(p.k)
}
