//! One thread's part of a product in the dot form. It suits a small or narrow C with long sums.

use vitrum_base::scratch::{self, Slot};
use vitrum_base::tuning::gemm::copied_block_bytes;
use vitrum_base::{Matrix, Real, Target, Trace, blocks, even_block};
use vitrum_jit::Form;

use super::plan::Plan;
use super::tiling::{Band, Tile};
use super::{Product, plain};
use crate::pack;

/// # Safety
/// As [`Gemm::gemm`](crate::Gemm::gemm), for a product that is not empty.
pub(super) unsafe fn run<T: Real>(target: &Target, plan: &Plan, p: &Product<T>) -> Trace {
    let tile = Tile::dot(target, p.n);
    let (packs_a, packs_b) = (!p.a.has_contiguous_rows(), !p.b.has_contiguous_columns());
    let pitch = plan.kc.next_multiple_of(target.lanes::<T>());
    let lines = copied_block_bytes(target.l2_bytes) / (pitch * size_of::<T>());
    let (mc, nc) = (even_block(p.m, lines, tile.rows), even_block(p.n, lines, tile.cols));
    let (a_len, b_len) = (usize::from(packs_a) * mc * pitch, usize::from(packs_b) * nc * pitch);

    let multiply = |buffer: *mut T| {
        let mut trace = Trace::DOT;
        let (packed_a, packed_b) = (
            Matrix::column_major(buffer, pitch).transposed(),
            Matrix::column_major(buffer.wrapping_add(a_len), pitch),
        );
        for wide in blocks(p.n, nc).map(|cols| p.cols(cols)) {
            for mut rank_k in blocks(p.k, plan.kc).map(|steps| wide.depth(steps)) {
                if packs_b {
                    // SAFETY: the buffer holds `nc` columns of `pitch`.
                    unsafe { pack::copy(target, rank_k.b, packed_b, rank_k.k, rank_k.n) };
                    rank_k.b = packed_b;
                }
                for mut block in blocks(p.m, mc).map(|rows| rank_k.rows(rows)) {
                    if packs_a {
                        // SAFETY: the buffer holds `mc` rows of `pitch`.
                        unsafe { pack::copy(target, block.a, packed_a, block.m, block.k) };
                        block.a = packed_a;
                    }
                    let band =
                        Band::new(Form::Dot, tile, block.m, |rows| block.a.from(rows.start, 0));
                    // SAFETY: both operands are now contiguous along the depth.
                    trace |= unsafe {
                        band.run_across(target, tile, &block, block.b.col_stride_bytes())
                    };
                }
            }
        }
        trace
    };
    if a_len + b_len == 0 {
        return multiply(std::ptr::null_mut());
    }
    // SAFETY: passed on.
    let without_buffer = || unsafe { plain::multiply(p) };
    scratch::with(Slot::Operands, a_len + b_len, multiply).unwrap_or_else(without_buffer)
}
