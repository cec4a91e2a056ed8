//! Finishes a strip of sums while it is still in the L1 cache.
//!
//! Each step is a small task of its own over a whole patch. Fused into one loop, they took several
//! times as long, since the compiler either spilled the lanes or the loop's counters.
#![allow(clippy::needless_range_loop, reason = "fixed index loops become vectors")]

use std::hint::black_box;
use std::mem::MaybeUninit;
use std::ops::Range;

use vitrum_base::simd::{Level, VectorTask, Vectors};
use vitrum_base::{Matrix, blocks};

use super::activation::{self, multiply_add};
use super::data::{DataType, Operand, Placed};
use super::patch::{Chunk, LANES, Read, Window, Write};
use super::{Finish, PostOp};

/// The most rows, and chunks across, in a patch.
const ROWS: usize = 8;
const ACROSS: usize = 8;

#[repr(align(64))]
struct Buffer<const CHUNKS: usize>(MaybeUninit<[Chunk; CHUNKS]>);

impl<const CHUNKS: usize> Buffer<CHUNKS> {
    const EMPTY: Self = Self(MaybeUninit::uninit());

    fn start(&mut self) -> *mut Chunk {
        self.0.as_mut_ptr().cast()
    }
}

/// What sums of integers hold beyond their result.
#[derive(Clone, Copy)]
pub(super) struct Excess {
    /// Of the source and the weights, as they were encoded.
    pub zero_points: [i32; 2],
    /// Of each row of the source, and each column of the weights.
    pub totals: [*const i32; 2],
    /// Terms in each sum.
    pub k: usize,
}

pub(super) struct Strip<'a> {
    pub finish: &'a Finish<'a>,
    pub sums: Matrix<f32>,
    pub dst: Placed,
    pub size: [usize; 2],
    pub first_col: usize,
    /// Present if the sums are `i32`.
    pub integer: Option<Excess>,
}

impl Strip<'_> {
    /// # Safety
    /// The sums and the destination, which may be the same memory, must have `size`. The scales,
    /// the bias and the totals must have an element for each column or row.
    pub unsafe fn run(&self, level: Level) {
        for rows in blocks(self.size[0], ROWS) {
            for cols in blocks(self.size[1], ACROSS * LANES) {
                // SAFETY: passed on.
                unsafe { self.patch(level, &rows, cols) };
            }
        }
    }

    unsafe fn patch(&self, level: Level, rows: &Range<usize>, cols: Range<usize>) {
        let ([mut buffer, mut spare], finish) =
            ([Buffer::<{ ROWS * ACROSS }>::EMPTY; 2], self.finish);
        let [mut scales, mut bias, mut totals] = [Buffer::<ACROSS>::EMPTY; 3];
        let at = self.dst.from(rows.start, cols.start);
        let dst = Window { at, rows: rows.len(), cols: cols.len(), patch: buffer.start() };
        let sums =
            Operand::of(DataType::F32, self.sums).at(self.sums.at(rows.start, cols.start).cast());
        let (first, count) =
            (self.first_col + cols.start, rows.len() * cols.len().div_ceil(LANES) * LANES);
        // SAFETY: as `run`. Each buffer is read only as far as it was filled.
        unsafe {
            let by_column = |data_type, start: *const u8, first, buffer: &mut Buffer<ACROSS>| {
                let at =
                    Operand { data_type, row_stride: 0, col_stride: 1 }.at(start).from(0, first);
                level.run(Read(Window { at, rows: 1, patch: buffer.start(), ..dst }));
                buffer.start().cast_const()
            };
            level.run(Read(Window { at: sums, ..dst }));
            if let Some(excess) = self.integer.filter(|it| it.zero_points != [0, 0]) {
                let col_totals =
                    by_column(DataType::F32, excess.totals[1].cast(), cols.start, &mut totals);
                let totals = [excess.totals[0].add(rows.start), col_totals.cast()];
                level.run(RemoveExcess(dst, Excess { totals, ..excess }));
            }
            // An f32 would lose the low bits of a large sum.
            if self.integer.is_some()
                && at.operand.data_type == DataType::S32
                && finish.changes_nothing()
            {
                return level.run(Write(dst.verbatim()));
            }
            let (scale, scales) = match *finish.weights_scales {
                [only] => (only * finish.src_scale, None),
                ref all => (
                    finish.src_scale,
                    Some(by_column(DataType::F32, all.as_ptr().cast(), first, &mut scales)),
                ),
            };
            let bias =
                finish.bias.map(|(data_type, start)| by_column(data_type, start, first, &mut bias));
            level.run(Affine { window: dst, integer: self.integer.is_some(), scale, scales, bias });

            let values = std::slice::from_raw_parts_mut(dst.patch.cast(), count);
            for &operation in finish.post_ops.iter().filter(|&&it| it != PostOp::Sum(0.0)) {
                let mut old = &[][..];
                if let PostOp::Sum(_) = operation {
                    level.run(Read(Window { patch: spare.start(), ..dst }));
                    old = std::slice::from_raw_parts(spare.start().cast(), count);
                }
                level.run(Apply { operation, values, old });
            }
            if (finish.dst_scale, finish.zero_points[2]) != (1.0, 0) {
                level.run(Quantize(values, 1.0 / finish.dst_scale, finish.zero_points[2] as f32));
            }
            level.run(Write(dst));
        }
    }
}

/// Takes the zero points out of a patch of `i32`. Its totals are those of the patch.
struct RemoveExcess(Window, Excess);

impl VectorTask for RemoveExcess {
    type Output = ();

    #[inline(always)]
    unsafe fn run<S: Vectors>(self, _: S) {
        let Self(window, Excess { zero_points: [src_zero, weights_zero], totals, k }) = self;
        let constant = weights_zero.wrapping_mul(k as i32);
        // SAFETY: the patch and the totals have these chunks.
        unsafe {
            for across in 0..window.cols.div_ceil(LANES) {
                let mut of_cols = totals[1].cast::<Chunk<i32>>().add(across).read();
                for lane in 0..LANES {
                    of_cols[lane] = src_zero.wrapping_mul(of_cols[lane].wrapping_sub(constant));
                }
                for row in 0..window.rows {
                    let of_row = weights_zero.wrapping_mul(*totals[0].add(row));
                    let sums = &mut *black_box(window.patch.add(across * window.rows + row))
                        .cast::<Chunk<i32>>();
                    for lane in 0..LANES {
                        sums[lane] = sums[lane].wrapping_sub(of_cols[lane]).wrapping_sub(of_row);
                    }
                }
            }
        }
    }
}

/// Makes a patch of sums f32, scales it and adds the bias.
struct Affine {
    window: Window,
    integer: bool,
    scale: f32,
    scales: Option<*const Chunk>,
    bias: Option<*const Chunk>,
}

impl VectorTask for Affine {
    type Output = ();

    #[inline(always)]
    unsafe fn run<S: Vectors>(self, _: S) {
        let Window { rows, cols, patch, .. } = self.window;
        // SAFETY: the patch, the scales and the bias have these chunks.
        unsafe {
            if self.integer {
                for x in std::slice::from_raw_parts_mut(
                    patch.cast::<f32>(),
                    rows * cols.next_multiple_of(LANES),
                ) {
                    *x = x.to_bits() as i32 as f32;
                }
            }
            if self.scale == 1.0 && self.scales.is_none() && self.bias.is_none() {
                return;
            }
            for across in 0..cols.div_ceil(LANES) {
                let mut scales =
                    *black_box(self.scales.map_or(&[1.0; LANES], |it| &*it.add(across)));
                let bias = *black_box(self.bias.map_or(&[-0.0; LANES], |it| &*it.add(across)));
                for lane in 0..LANES {
                    scales[lane] *= self.scale;
                }
                for row in 0..rows {
                    let values = &mut *black_box(patch.add(across * rows + row));
                    for lane in 0..LANES {
                        values[lane] = multiply_add::<S>(values[lane], scales[lane], bias[lane]);
                    }
                }
            }
        }
    }
}

/// Replaces each element `$x`. A closure this large might be left without the level's instructions.
macro_rules! each {
    ($x:ident in $values:expr => $value:expr) => {
        for place in $values {
            let $x = *place;
            *place = $value;
        }
    };
}

struct Apply<'a> {
    operation: PostOp,
    values: &'a mut [f32],
    /// What the destination held, for a sum.
    old: &'a [f32],
}

impl VectorTask for Apply<'_> {
    type Output = ();

    #[inline(always)]
    unsafe fn run<S: Vectors>(self, _: S) {
        let values = self.values;
        match self.operation {
            PostOp::Sum(scale) => {
                for (x, &old) in values.iter_mut().zip(self.old) {
                    *x = multiply_add::<S>(old, scale, *x);
                }
            }
            // Zero times minus infinity would be NaN.
            PostOp::Relu(0.0) => each!(x in values => activation::clamp(x, 0.0, f32::INFINITY)),
            PostOp::Relu(slope) => {
                each!(x in values => x * if x.is_sign_negative() { slope } else { 1.0 })
            }
            PostOp::Gelu => each!(x in values => activation::gelu::<S>(x)),
            PostOp::GeluTanh => each!(x in values => activation::gelu_tanh::<S>(x)),
            PostOp::Silu => each!(x in values => activation::silu::<S>(x)),
            PostOp::Clamp(least, most) => {
                each!(x in values => activation::clamp(x, least, most))
            }
        }
    }
}

/// Multiplies by the first number and adds the second.
struct Quantize<'a>(&'a mut [f32], f32, f32);

impl VectorTask for Quantize<'_> {
    type Output = ();

    #[inline(always)]
    unsafe fn run<S: Vectors>(self, _: S) {
        each!(x in self.0 => multiply_add::<S>(x, self.1, self.2));
    }
}
