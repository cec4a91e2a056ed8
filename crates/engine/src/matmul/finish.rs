//! What follows the sums, while they are still in the L1 cache: zero points, scales, bias,
//! post-ops and rounding. A few columns at a time go through all of it in registers.
#![allow(clippy::needless_range_loop, reason = "fixed index loops become vectors")]

use super::activation::{self, multiply_add};
use super::data::*;
use crate::Matrix;
use crate::simd::{VectorTask, Vectors};

const LANES: usize = 16;
type Lanes<T> = [T; LANES];

/// An operation on each element `x` of the result, before it is stored.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum PostOp {
    /// Adds what the destination held, times this scale. With 0 the destination is not read.
    Sum(f32),
    /// `x` if it is positive, and otherwise `x` times this slope, which is usually 0.
    Relu(f32),
    /// `x` times the normal distribution function of `x`.
    Gelu,
    /// GELU as it is approximated with `tanh`.
    GeluTanh,
    /// `x / (1 + exp(-x))`
    Silu,
    /// Limits `x` to this least and greatest value.
    Clamp(f32, f32),
}

/// `dst = post_ops(sum * src_scale * weights_scale + bias) / dst_scale + dst_zero_point`
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "the fields are the formula's")]
pub struct Finish<'a> {
    pub src_zero_point: i32,
    pub weights_zero_point: i32,
    pub src_scale: f32,
    /// One, or one for each column.
    pub weights_scales: &'a [f32],
    /// One for each column.
    pub bias: Option<(DataType, *const u8)>,
    pub post_ops: &'a [PostOp],
    pub dst_scale: f32,
    pub dst_zero_point: i32,
}

// SAFETY: the bias is only read.
unsafe impl Sync for Finish<'_> {}

impl Finish<'_> {
    /// Leaves the sums as they are.
    pub const NOTHING: Self = Self {
        src_zero_point: 0,
        weights_zero_point: 0,
        src_scale: 1.0,
        weights_scales: &[1.0],
        bias: None,
        post_ops: &[],
        dst_scale: 1.0,
        dst_zero_point: 0,
    };

    /// Apart from the inputs' zero points.
    #[inline(always)]
    pub(super) fn changes_nothing(&self) -> bool {
        (self.src_scale, self.weights_scales, self.dst_scale) == (1.0, &[1.0][..], 1.0)
            && self.dst_zero_point == 0
            && self.bias.is_none()
            && self.post_ops.is_empty()
    }
}

/// Its `run` needs `size` rows and columns of contiguous sums and of the destination, which may be
/// the same memory.
pub(super) struct Strip<'a> {
    pub finish: &'a Finish<'a>,
    pub sums: Matrix<f32>,
    pub dst: Placed,
    pub size: [usize; 2],
    pub first_col: usize,
    /// If the sums are `i32`: the zero points of the source and the weights as they were encoded,
    /// the totals of these rows and columns, and the length of a sum.
    pub integer: Option<([i32; 2], [*const i32; 2], usize)>,
}

/// Reads `live` elements, and fills the other lanes with zeros.
#[inline(always)]
unsafe fn load<T: Copy + Default>(from: *const u8, stride: isize, live: usize) -> Lanes<T> {
    // SAFETY: the caller vouches for the elements.
    unsafe {
        if live == LANES && stride == 1 {
            return from.cast::<Lanes<T>>().read();
        }
        gather(from.cast(), stride, live)
    }
}

/// Out of line, or the compiler keeps every lane in a register of its own.
#[inline(never)]
unsafe fn gather<T: Copy + Default>(from: *const T, stride: isize, live: usize) -> Lanes<T> {
    let mut all = [T::default(); LANES];
    // SAFETY: as `load`.
    (0..live).for_each(|at| all[at] = unsafe { *from.offset(at as isize * stride) });
    all
}

#[inline(always)]
unsafe fn store<T: Copy>(to: *mut u8, stride: isize, live: usize, values: Lanes<T>) {
    // SAFETY: the caller vouches for the elements.
    unsafe {
        if live == LANES && stride == 1 {
            return to.cast::<Lanes<T>>().write(values);
        }
        scatter(to.cast(), stride, live, values);
    }
}

#[inline(never)]
unsafe fn scatter<T: Copy>(to: *mut T, stride: isize, live: usize, values: Lanes<T>) {
    // SAFETY: as `store`.
    (0..live).for_each(|at| unsafe { to.offset(at as isize * stride).write(values[at]) });
}

/// Makes lanes from an expression in `$lane`. A closure might be left without the level's
/// instructions.
macro_rules! lanes {
    ($lane:ident => $value:expr) => {{
        let mut all = [Default::default(); LANES];
        for $lane in 0..LANES {
            all[$lane] = $value;
        }
        all
    }};
}

#[inline(always)]
unsafe fn load_as_f32(
    data_type: DataType,
    from: *const u8,
    stride: isize,
    live: usize,
) -> Lanes<f32> {
    // SAFETY: passed on; each arm reads the type's own size.
    unsafe {
        match data_type {
            DataType::F32 => load(from, stride, live),
            DataType::S32 => {
                let raw = load::<i32>(from, stride, live);
                lanes!(at => raw[at] as f32)
            }
            DataType::Bf16 => {
                let raw = load(from, stride, live);
                lanes!(at => widen_bf16(raw[at]))
            }
            DataType::F16 => {
                let raw = load(from, stride, live);
                lanes!(at => widen_f16(raw[at]))
            }
            DataType::S8 | DataType::U8 => {
                let (raw, top) = (
                    load::<u8>(from, stride, live),
                    if data_type == DataType::S8 { 0x80 } else { 0 },
                );
                lanes!(at => (i32::from(raw[at] ^ top) - i32::from(top)) as f32)
            }
        }
    }
}

#[inline(always)]
unsafe fn store_rounded(to: Placed, live: usize, x: Lanes<f32>) {
    let Placed { start, operand: Operand { data_type, col_stride: stride, .. } } = to;
    // SAFETY: passed on; each arm writes the type's own size.
    unsafe {
        match data_type {
            DataType::F32 => store(start, stride, live, x),
            DataType::Bf16 => store(start, stride, live, lanes!(at => round_to_bf16(x[at]))),
            DataType::F16 => store(start, stride, live, lanes!(at => round_to_f16(x[at]))),
            DataType::S32 => store(start, stride, live, lanes!(at => round_to_i32(x[at]))),
            DataType::S8 | DataType::U8 => {
                let least = if data_type == DataType::S8 { -128 } else { 0 };
                store(
                    start,
                    stride,
                    live,
                    lanes!(at => round_to_i32(x[at]).max(least).min(least + 255) as u8),
                );
            }
        }
    }
}

#[inline(always)]
unsafe fn apply<S: Vectors>(
    operation: PostOp,
    x: Lanes<f32>,
    dst: Placed,
    live: usize,
) -> Lanes<f32> {
    match operation {
        PostOp::Sum(0.0) => x,
        PostOp::Sum(scale) => {
            let Operand { data_type, col_stride, .. } = dst.operand;
            // SAFETY: passed on.
            let old = unsafe { load_as_f32(data_type, dst.start, col_stride, live) };
            lanes!(at => multiply_add::<S>(old[at], scale, x[at]))
        }
        // Zero times minus infinity would be NaN.
        PostOp::Relu(0.0) => lanes!(at => if x[at] < 0.0 { 0.0 } else { x[at] }),
        PostOp::Relu(slope) => {
            lanes!(at => x[at] * if x[at].is_sign_negative() { slope } else { 1.0 })
        }
        PostOp::Gelu => lanes!(at => activation::gelu::<S>(x[at])),
        PostOp::GeluTanh => lanes!(at => activation::gelu_tanh::<S>(x[at])),
        PostOp::Silu => lanes!(at => activation::silu::<S>(x[at])),
        PostOp::Clamp(least, most) => {
            let raised: Lanes<f32> = lanes!(at => if x[at] < least { least } else { x[at] });
            lanes!(at => if raised[at] > most { most } else { raised[at] })
        }
    }
}

impl VectorTask for Strip<'_> {
    type Output = ();

    #[inline(always)]
    unsafe fn run<S: Vectors>(self, _: S) {
        let mut col = 0;
        while col < self.size[1] {
            // SAFETY: passed on.
            unsafe { self.columns::<S>(col, LANES.min(self.size[1] - col)) };
            col += LANES;
        }
    }
}

impl Strip<'_> {
    #[inline(always)]
    unsafe fn columns<S: Vectors>(&self, col: usize, live: usize) {
        let (finish, absolute) = (self.finish, self.first_col + col);
        // An f32 would lose the low bits of a large sum.
        let exact = self.dst.operand.data_type == DataType::S32 && finish.changes_nothing();
        let (shrink, lift) = (1.0 / finish.dst_scale, finish.dst_zero_point as f32);
        // SAFETY: as `run`. The scales, the bias and the totals have an element for each column.
        unsafe {
            let scales = match finish.weights_scales {
                &[only] => [only; LANES],
                each => load(each[absolute..].as_ptr().cast(), 1, live),
            };
            let scales: Lanes<f32> = lanes!(at => scales[at] * finish.src_scale);
            let bias = match finish.bias {
                Some((kind, start)) => {
                    load_as_f32(kind, start.add(absolute * kind.bytes()), 1, live)
                }
                None => [-0.0; LANES],
            };
            let mut offsets = [0i32; LANES];
            if let Some(([src_zero, weights_zero], [_, col_totals], k)) = self.integer {
                let totals = load::<i32>(col_totals.add(col).cast(), 1, live);
                let constant = weights_zero.wrapping_mul(k as i32);
                offsets = lanes!(at => src_zero.wrapping_mul(constant.wrapping_sub(totals[at])));
            }
            for row in 0..self.size[0] {
                let dst = self.dst.from(row, col);
                let mut x = load::<f32>(self.sums.at(row, col).cast(), 1, live);
                if let Some(([_, weights_zero], [row_totals, _], _)) = self.integer {
                    let excess = weights_zero.wrapping_mul(*row_totals.add(row));
                    let sums: Lanes<i32> = lanes!(at => (x[at].to_bits() as i32).wrapping_add(offsets[at]).wrapping_sub(excess));
                    if exact {
                        store(dst.start, dst.operand.col_stride, live, sums);
                        continue;
                    }
                    x = lanes!(at => sums[at] as f32);
                }
                x = lanes!(at => multiply_add::<S>(x[at], scales[at], bias[at]));
                for &operation in finish.post_ops {
                    x = apply::<S>(operation, x, dst, live);
                }
                store_rounded(dst, live, lanes!(at => multiply_add::<S>(x[at], shrink, lift)));
            }
        }
    }
}
