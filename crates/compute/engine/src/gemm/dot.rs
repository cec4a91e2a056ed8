//! One thread's part of a product in the dot form. It suits a small or narrow C with long sums.

use vitrum_jit::Form;

use super::plan::Plan;
use super::tiling::{Band, Tile, blocks, even_block};
use super::{Product, plain};
use crate::execution::Trace;
use crate::scratch::{self, Purpose};
use crate::{Element, Matrix, Target, pack};

/// # Safety
/// As [`Element::gemm`], for a product that is not empty.
pub(super) unsafe fn run<T: Element>(target: &Target, plan: &Plan, p: &Product<T>) -> Trace {
    let tile = Tile::dot(target, p.n);
    let (packs_a, packs_b) = (!p.a.has_contiguous_rows(), !p.b.has_contiguous_columns());
    let pitch = plan.depth_block.next_multiple_of(target.lanes::<T>());
    // A block of each operand takes a quarter of the L2 cache.
    let lines = target.l2_bytes / 4 / (pitch * size_of::<T>());
    let (mc, nc) = (even_block(p.m, lines, tile.rows), even_block(p.n, lines, tile.cols));
    let (a_room, b_room) = (usize::from(packs_a) * mc * pitch, usize::from(packs_b) * nc * pitch);

    let multiply = |room: *mut T| {
        let mut trace = Trace::DOT;
        let (packed_a, packed_b) = (
            Matrix::column_major(room, pitch).transposed(),
            Matrix::column_major(room.wrapping_add(a_room), pitch),
        );
        for wide in blocks(p.n, nc).map(|cols| p.cols(cols)) {
            for mut slab in blocks(p.k, plan.depth_block).map(|steps| wide.depth(steps)) {
                if packs_b {
                    // SAFETY: the room holds `nc` columns of `pitch`.
                    unsafe { pack::copy(target, slab.b, packed_b, slab.k, slab.n) };
                    slab.b = packed_b;
                }
                for mut block in blocks(p.m, mc).map(|rows| slab.rows(rows)) {
                    if packs_a {
                        // SAFETY: the room holds `mc` rows of `pitch`.
                        unsafe { pack::copy(target, block.a, packed_a, block.m, block.k) };
                        block.a = packed_a;
                    }
                    let band = Band::new(Form::Dot, tile, block.m, |rows| block.rows(rows).a);
                    // SAFETY: both operands are now contiguous along the depth.
                    trace |= unsafe {
                        band.run_across(target, tile, &block, block.b.col_stride_bytes())
                    };
                }
            }
        }
        trace
    };
    if a_room + b_room == 0 {
        return multiply(std::ptr::null_mut());
    }
    // SAFETY: passed on.
    let without_room = || unsafe { plain::multiply(p) };
    scratch::with(Purpose::Operands, a_room + b_room, multiply).unwrap_or_else(without_room)
}
