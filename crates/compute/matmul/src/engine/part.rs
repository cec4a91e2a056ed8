//! One thread's block loops: blocks of kc, resident weights, and strips of rows.

use std::ops::Range;

use vitrum_base::{Matrix, blocks};
use vitrum_jit::{Args, Prefetch, Scalars};

use super::blocking::{Blocks, Buffers};
use super::data::Placed;
use super::encode::{Lines, Side};
use super::fallback::IntegerTiles;
use super::method::FORM;
use super::strip::{Excess, Strip};
use super::sums::AddLines;
use super::{Inputs, Plan, Weights};

fn within(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    blocks(range.len(), size).map(move |it| range.start + it.start..range.start + it.end)
}

/// One thread's work on one product. Its methods have the safety rules of [`Plan::execute`].
pub(super) struct Part<'a> {
    plan: &'a Plan,
    blocks: &'a Blocks,
    inputs: &'a Inputs<'a>,
    src: Placed,
    weights: Weights,
    dst: Placed,
    buffers: Buffers,
    /// Of the source and the weights, as encoded.
    zero_points: [i32; 2],
}

impl<'a> Part<'a> {
    pub fn new(
        plan: &'a Plan,
        blocks: &'a Blocks,
        inputs: &'a Inputs,
        index: usize,
        buffer: *mut u32,
    ) -> Self {
        let (problem, [src_zero, weights_zero, _]) = (&plan.problem, inputs.finish.zero_points);
        let (src, weights, dst) = problem.locate(inputs, index, plan.layout.words().unwrap_or(0));
        let buffers = blocks.divide(buffer);
        let zero_points = [
            src_zero.wrapping_add(Side::Source.shift(problem.src.data_type)),
            weights_zero.wrapping_add(Side::Weights.shift(problem.weights.data_type)),
        ];
        Self { plan, blocks, inputs, src, weights, dst, buffers, zero_points }
    }

    pub unsafe fn run(&self, rows: Range<usize>, cols: Range<usize>) {
        let layout = &self.plan.layout;
        for rows in within(rows, self.blocks.rows) {
            for cols in within(cols.clone(), self.blocks.cols) {
                // SAFETY: the buffers are sized for these blocks.
                unsafe {
                    if layout.precision.is_integer() {
                        self.buffers.row_totals.write_bytes(0, rows.len());
                        self.buffers.col_totals.write_bytes(0, layout.padded(cols.len()));
                    }
                    for steps in blocks(layout.depth(), layout.kc) {
                        let src = self.source(&rows, &steps);
                        for near in within(cols.clone(), self.blocks.resident_cols) {
                            self.block(src, [&rows, &cols, &near, &steps]);
                        }
                    }
                }
            }
        }
    }

    /// The words of some rows, for one block of depth.
    unsafe fn source(&self, rows: &Range<usize>, steps: &Range<usize>) -> Matrix<u32> {
        let Plan { target, layout, .. } = self.plan;
        let (elements, precision, side) = (layout.elements(steps), layout.precision, Side::Source);
        let (from, count) = (self.src.from(rows.start, elements.start), rows.len());
        // SAFETY: the buffers are sized for the block.
        unsafe {
            let words = if self.plan.src_in_place {
                let row_stride = from.operand.row_stride / precision.group() as isize;
                Matrix { start: from.start.cast(), row_stride, col_stride: 1 }
            } else {
                let words =
                    Matrix::column_major(self.buffers.src, self.blocks.src_pitch).transposed();
                let lines = Lines { from, count, length: elements.len(), side, precision };
                lines.encode(target, words, self.buffers.staging);
                words
            };
            if self.zero_points[1] != 0 {
                let (depth, totals) = (steps.len(), self.buffers.row_totals.cast());
                target.level().run(AddLines { words, count, depth, totals, side, precision });
            }
            words
        }
    }

    /// The panels of the `near` columns for one block of depth, and those columns' totals.
    unsafe fn panels(&self, [cols, near, steps]: [&Range<usize>; 3]) -> (*const u32, *const i32) {
        let Plan { target, layout, problem, .. } = self.plan;
        let Buffers { weights: packed, staging, col_totals: totals, .. } = self.buffers;
        match self.weights {
            Weights::Packed(all) => (
                all.wrapping_add(layout.offset(steps, near.start)),
                all.wrapping_add(layout.sums_offset() + near.start).cast(),
            ),
            Weights::Plain(start) => {
                let totals = totals.wrapping_add(near.start - cols.start).cast();
                let (from, sums) =
                    (problem.weights.at(start), (self.zero_points[0] != 0).then_some(totals));
                // SAFETY: the buffers are sized for the block.
                unsafe { layout.pack_block(target, from, [steps, near], packed, sums, staging) };
                (packed, totals)
            }
        }
    }

    /// Adds the terms at `steps` to the sums of `rows` by `near`, and finishes them if those are
    /// the last.
    unsafe fn block(&self, src: Matrix<u32>, [rows, cols, near, steps]: [&Range<usize>; 4]) {
        let Plan { layout, height, sums_in_dst, .. } = *self.plan;
        // SAFETY: passed on.
        let (panels, col_totals) = unsafe { self.panels([cols, near, steps]) };
        let [alpha, beta] = self.inputs.scalars;
        let beta = if steps.start == 0 { beta } else { 1.0 };
        let scalars = Scalars { scales: alpha != 1.0, reads_c: beta != 0.0, values: [alpha, beta] };
        let finishes =
            steps.end == layout.depth() && !(sums_in_dst && self.is_finished_by_kernels());
        let mut prefetch = self.prefetch(src, panels, [rows, cols, near, steps]);

        for strip in blocks(rows.len(), height) {
            let dst = self.dst.from(rows.start + strip.start, near.start);
            let buffer = |cols| {
                Matrix::column_major(self.buffers.sums.cast(), layout.padded(cols)).transposed()
            };
            let sums = match (sums_in_dst, self.blocks.spills) {
                (true, _) => dst.typed::<f32>(),
                (_, true) => buffer(cols.len()).from(strip.start, near.start - cols.start),
                _ => buffer(near.len()),
            };
            if !self.blocks.src_is_resident {
                prefetch.restart_at(src.at(strip.end, 0).addr());
            }
            let mut args = Args {
                a: panels.cast(),
                b: src.at(strip.start, 0).cast(),
                c: sums.start,
                depth: steps.len(),
                tiles: near.len() / layout.width,
                rows: layout.width,
                a_stride: 4 * layout.width as isize,
                b_stride: src.row_stride_bytes(),
                c_row_stride: 4,
                c_col_stride: sums.row_stride_bytes(),
                packed: std::ptr::null_mut(),
                prefetch,
                scalars,
            };
            // SAFETY: the panels, the source and the sums hold these tiles.
            unsafe {
                self.multiply(&mut args, strip.len(), near.len());
                prefetch = args.prefetch;
                if finishes {
                    let totals = [
                        self.buffers.row_totals.wrapping_add(strip.start).cast_const().cast(),
                        col_totals,
                    ];
                    let excess = Excess { zero_points: self.zero_points, totals, k: layout.k };
                    let integer = layout.precision.is_integer().then_some(excess);
                    let (finish, size) = (&self.inputs.finish, [strip.len(), near.len()]);
                    let strip = Strip { finish, sums, dst, size, first_col: near.start, integer };
                    strip.run(self.plan.target.level());
                }
            }
        }
    }

    fn is_finished_by_kernels(&self) -> bool {
        let same_type = self.plan.layout.precision.is_integer()
            == (self.dst.operand.data_type == super::DataType::S32);
        same_type && self.zero_points == [0, 0] && self.inputs.finish.changes_nothing()
    }

    /// Runs the whole panels, for which `args` is set, and then the last one.
    unsafe fn multiply(&self, args: &mut Args<f32>, height: usize, cols: usize) {
        let (plan, start) = (self.plan, *args);
        let kernels = plan.kernels[usize::from(height < plan.height)];
        // SAFETY: passed on.
        let run = |args: &mut Args<f32>, kernel: Option<vitrum_jit::Kernel<f32>>| unsafe {
            match kernel {
                Some(kernel) => kernel(args),
                None if plan.layout.precision.is_integer() => {
                    plan.target.level().run(IntegerTiles { height, args })
                }
                None => vitrum_blas::run_f32_tiles(&plan.target, FORM, height, args),
            }
        };
        if start.tiles > 0 {
            run(args, kernels[0]);
        }
        let done = start.tiles * start.rows;
        if done < cols {
            let (a, c) = (start.a.wrapping_add(done * start.depth), start.c.wrapping_add(done));
            let (rows, a_stride) =
                (plan.computed(cols - done), 4 * plan.layout.padded(cols - done) as isize);
            *args = Args { a, c, tiles: 1, rows, a_stride, ..*args };
            run(args, kernels[1]);
        }
    }

    /// A walk over the next weights, spread over this block's kernels; or one over a tile's rows of
    /// the source, spread over the kernels for the rows before them.
    fn prefetch(
        &self,
        src: Matrix<u32>,
        panels: *const u32,
        [rows, cols, near, steps]: [&Range<usize>; 4],
    ) -> Prefetch {
        let Plan { layout, height, .. } = *self.plan;
        let strip_steps = steps.len() * near.len().div_ceil(layout.width);
        if !self.blocks.src_is_resident {
            return Prefetch::new(0, 4 * steps.len(), height, src.row_stride_bytes(), strip_steps);
        }
        let next = if near.end < cols.end {
            Some(layout.offset(steps, near.end))
        } else {
            let later = steps.end..layout.depth().min(steps.end + layout.kc);
            (!later.is_empty()).then(|| layout.offset(&later, cols.start))
        };
        match (self.weights, next) {
            (Weights::Packed(all), Some(next)) if rows.len() > height => {
                let (start, bytes) = (all.wrapping_add(next).addr(), 4 * near.len() * steps.len());
                Prefetch::new(start, bytes, 1, 0, strip_steps * rows.len().div_ceil(height))
            }
            // With nothing to fetch, stay on a mapped page: each prefetch of an unmapped one is a
            // page walk.
            _ => Prefetch::new(panels.addr(), 0, 1, 0, 0),
        }
    }
}
