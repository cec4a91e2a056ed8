//! One thread's part of a product in the outer form.
//!
//! Each operand is packed only if its layout or its reuse calls for it.

mod blocking;
mod edge;
mod packed;
pub(super) mod shared;

use blocking::Blocking;
pub(super) use packed::run_packed;
use vitrum_base::scratch::{self, Slot};
use vitrum_base::tuning::gemm::copied_block_bytes;
use vitrum_base::{Matrix, Real, Target, Trace, blocks, even_block};
use vitrum_jit::{ALayout, BLayout, Form};

use super::plan::Plan;
use super::tiling::Band;
use super::{Product, plain};
use crate::pack;

/// # Safety
/// As [`Gemm::gemm`](crate::Gemm::gemm), for a product that is not empty.
pub(super) unsafe fn run<T: Real>(target: &Target, plan: &Plan, p: &Product<T>) -> Trace {
    // SAFETY: passed on.
    unsafe {
        if p.c.has_contiguous_columns() {
            blocked(target, plan, p)
        } else {
            staged(target, plan, p).unwrap_or_else(|| plain::multiply(p))
        }
    }
}

/// How kernels read a B that has contiguous columns or rows, and its other stride in bytes.
#[inline(always)]
pub(super) fn b_layout<T>(b: Matrix<T>) -> (BLayout, isize) {
    if b.has_contiguous_columns() {
        (BLayout::Columns, b.col_stride_bytes())
    } else {
        (BLayout::Rows, b.row_stride_bytes())
    }
}

/// Computes C in blocks with contiguous columns, and copies each to where it belongs.
unsafe fn staged<T: Real>(target: &Target, plan: &Plan, p: &Product<T>) -> Option<Trace> {
    // Multiples of these are whole tiles, whichever tile is chosen.
    let (row_unit, col_unit) = (4 * target.lanes::<T>(), 24);
    let len = copied_block_bytes(target.l2_bytes) / size_of::<T>();
    let mc = even_block(p.m, (len / p.n).max(len.isqrt()), row_unit);
    let pitch = mc.next_multiple_of(target.lanes::<T>());
    let nc = even_block(p.n, len / pitch, col_unit);
    scratch::with(Slot::Output, pitch * nc, |buffer| {
        let (c, mut trace) = (Matrix::column_major(buffer, pitch), Trace::default());
        for tall in blocks(p.m, mc).map(|rows| p.rows(rows)) {
            for block in blocks(p.n, nc).map(|cols| tall.cols(cols)) {
                // SAFETY: the buffer holds the block, and is filled before it is read.
                unsafe {
                    if !p.beta.is_zero() {
                        pack::copy(target, block.c, c, block.m, block.n);
                    }
                    trace |= blocked(target, plan, &Product { c, ..block });
                    pack::copy(target, c, block.c, block.m, block.n);
                }
            }
        }
        trace
    })
}

/// C must have contiguous columns.
unsafe fn blocked<T: Real>(target: &Target, plan: &Plan, p: &Product<T>) -> Trace {
    let blocking = Blocking::new(target, plan, p);
    if blocking.a == ALayout::Packed {
        // SAFETY: passed on.
        return unsafe { packed::run(target, &blocking, p).unwrap_or_else(|| plain::multiply(p)) };
    }
    let (b, b_stride) = b_layout(p.b);
    let (form, mut trace) = (Form::Outer(blocking.a, b), Trace::DIRECT);
    for rank_k in blocks(p.k, blocking.kc).map(|steps| p.depth(steps)) {
        for block in blocks(p.m, blocking.mc).map(|rows| rank_k.rows(rows)) {
            let band = Band::new(form, blocking.tile, block.m, |rows| block.a.from(rows.start, 0));
            // SAFETY: operands that cannot be read in place are packed instead.
            trace |= unsafe { band.run_across(target, blocking.tile, &block, b_stride) };
        }
    }
    trace
}
