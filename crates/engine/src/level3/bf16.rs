//! The product of bf16 matrices, summed in f32. Widening is exact, so the f32 kernels do the work.

use super::{gemm, scale};
use crate::execution::Trace;
use crate::gemm::blocks;
use crate::scratch::{self, Purpose};
use crate::{Matrix, Run, View};

/// The side of the blocks that are widened at a time.
const BLOCK: usize = 512;

fn widen(bits: u16) -> f32 {
    f32::from_bits(u32::from(bits) << 16)
}

/// A widened copy at `room`, which runs the same way as its source.
unsafe fn widened(from: Matrix<u16>, rows: usize, cols: usize, room: *mut f32) -> View<f32> {
    // SAFETY: the caller vouches for the source and the room.
    unsafe {
        if !from.has_contiguous_columns() {
            return widened(from.transposed(), cols, rows, room).transposed();
        }
        for col in 0..cols {
            let column = std::slice::from_raw_parts(from.at(0, col), rows);
            for (row, &bits) in column.iter().enumerate() {
                room.add(col * rows + row).write(widen(bits));
            }
        }
    }
    View::dense(room, rows, cols)
}

/// `C = alpha A B + beta C` with `k` terms in each sum. A and B need contiguous rows or columns.
pub unsafe fn gemm_bf16(
    run: &Run,
    k: usize,
    alpha: f32,
    [a, b]: [Matrix<u16>; 2],
    beta: f32,
    c: View<f32>,
) {
    // SAFETY: the rule of `View`. The room holds a block of each operand.
    unsafe {
        scale(run, beta, c);
        if alpha == 0.0 {
            return;
        }
        let (a_room, b_room) = (c.rows.min(BLOCK) * k.min(BLOCK), k.min(BLOCK) * c.cols.min(BLOCK));
        let done = scratch::with(Purpose::Converted, a_room + b_room, |room: *mut f32| {
            for cols in blocks(c.cols, BLOCK) {
                for steps in blocks(k, BLOCK) {
                    let (from, depth) = (b.from(steps.start, cols.start), steps.len());
                    let b = widened(from, depth, cols.len(), room.add(a_room));
                    for rows in blocks(c.rows, BLOCK) {
                        let a = widened(a.from(rows.start, steps.start), rows.len(), depth, room);
                        gemm(run, alpha, a, b, 1.0, c.part(rows, cols.clone()));
                    }
                }
            }
        });
        if done.is_none() {
            run.note(Trace::PLAIN, 1);
            for (row, col) in (0..c.cols).flat_map(|col| (0..c.rows).map(move |row| (row, col))) {
                let terms = (0..k).map(|step| widen(*a.at(row, step)) * widen(*b.at(step, col)));
                c.set(row, col, c.get(row, col) + alpha * terms.sum::<f32>());
            }
        }
    }
}
