//! What follows the sums: zero points, scales, bias, post-ops and rounding.

use super::DataType;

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
pub struct Finish<'a> {
    /// Of the source, the weights and the destination.
    pub zero_points: [i32; 3],
    pub src_scale: f32,
    /// One, or one for each column.
    pub weights_scales: &'a [f32],
    /// One for each column.
    pub bias: Option<(DataType, *const u8)>,
    pub post_ops: &'a [PostOp],
    pub dst_scale: f32,
}

// SAFETY: the bias is only read.
unsafe impl Sync for Finish<'_> {}

impl Finish<'_> {
    /// Leaves the sums as they are.
    pub const NOTHING: Self = Self {
        zero_points: [0; 3],
        src_scale: 1.0,
        weights_scales: &[1.0],
        bias: None,
        post_ops: &[],
        dst_scale: 1.0,
    };

    /// Apart from the inputs' zero points.
    #[inline(always)]
    pub(super) fn changes_nothing(&self) -> bool {
        (self.src_scale, self.weights_scales, self.dst_scale) == (1.0, &[1.0][..], 1.0)
            && self.zero_points[2] == 0
            && self.bias.is_none()
            && self.post_ops.is_empty()
    }
}
