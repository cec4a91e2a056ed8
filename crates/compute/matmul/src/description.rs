//! What a matmul is to compute, and the rules for that.

use vitrum_service::{Error, FpmathMode, Result, Status, require};

use crate::engine::{Axis, Problem};
use crate::{DataType, PostOp, Tensor};

/// A matmul's operands, post-ops and math mode. It is checked when a
/// [`Matmul`](crate::Matmul) is made from it.
#[derive(Clone, Debug, PartialEq)]
pub struct Description {
    pub(crate) src: Tensor,
    pub(crate) weights: Tensor,
    pub(crate) dst: Tensor,
    pub(crate) post_ops: Vec<PostOp>,
    pub(crate) fpmath_mode: Option<FpmathMode>,
}

impl Description {
    /// `dst = src * weights`, for matrices of `m` by `k`, `k` by `n` and `m` by `n`.
    ///
    /// Batches broadcast as in NumPy: an input's dimension may be 1, or missing at the front.
    /// The inputs are both floating-point or both bytes, and `dst` may be of any type.
    pub fn new(src: Tensor, weights: Tensor, dst: Tensor) -> Self {
        Self { src, weights, dst, post_ops: Vec::new(), fpmath_mode: None }
    }

    /// Adds an operation, which follows the scales, the bias and those added before it.
    #[must_use]
    pub fn post_op(mut self, operation: PostOp) -> Self {
        self.post_ops.push(operation);
        self
    }

    /// Sets the math mode, in place of the default at the time of creation.
    #[must_use]
    pub fn fpmath_mode(self, mode: FpmathMode) -> Self {
        Self { fpmath_mode: Some(mode), ..self }
    }

    pub(crate) fn is_integer(&self) -> bool {
        matches!(self.src.data_type, DataType::S8 | DataType::U8)
    }

    pub(crate) fn check(&self) -> Result<()> {
        let Self { src, weights, dst, .. } = self;
        for (name, tensor) in [("src", src), ("weights", weights), ("dst", dst)] {
            tensor.check(name)?;
        }
        dst.check_distinct("dst")?;
        self.check_sizes()?;
        for operation in &self.post_ops {
            let in_order =
                if let PostOp::Clamp(least, most) = operation { least <= most } else { true };
            require!(in_order, "a post-op is {operation:?}, but its limits must be in order");
        }
        let family = |tensor: &Tensor| match tensor.data_type {
            DataType::F32 | DataType::Bf16 | DataType::F16 => Some("float"),
            DataType::S8 | DataType::U8 => Some("byte"),
            _ => None,
        };
        if family(src).is_none() || family(src) != family(weights) {
            let (src, weights) = (src.data_type.name(), weights.data_type.name());
            let message = format!(
                "src is {src} and weights are {weights}, but both must be among f32, bf16 and f16, or among s8 and u8"
            );
            return Err(Error::new(Status::Unimplemented, message));
        }
        Ok(())
    }

    fn check_sizes(&self) -> Result<()> {
        let Self { src, weights, dst, .. } = self;
        let size = |tensor: &Tensor, back| tensor.axis(back).0;
        let broadcasts = |input: &Tensor| {
            input.dims.len() <= dst.dims.len()
                && (2..dst.dims.len()).all(|back| [1, size(dst, back)].contains(&size(input, back)))
        };
        let rule = if size(src, 0) != size(weights, 1) {
            "src must have as many columns as weights has rows"
        } else if (size(dst, 1), size(dst, 0)) != (size(src, 1), size(weights, 0)) {
            "dst must have the rows of src and the columns of weights"
        } else if !broadcasts(src) || !broadcasts(weights) {
            "each batch dimension of an input must be 1 or that of dst"
        } else {
            return Ok(());
        };
        let [src, weights, dst] = [src, weights, dst].map(Tensor::sizes);
        let message = format!("src is {src}, weights is {weights} and dst is {dst}, but {rule}");
        Err(Error::invalid_arguments(message))
    }

    /// The engine's form of a description that has been checked.
    pub(crate) fn problem(&self) -> Problem {
        let tensors = [&self.src, &self.weights, &self.dst];
        let [src, weights, dst] = tensors.map(Tensor::matrix);
        let (m, n, k) = (self.dst.axis(1).0, self.dst.axis(0).0, self.src.axis(0).0);
        let reads_dst =
            self.post_ops.iter().any(|it| matches!(*it, PostOp::Sum(scale) if scale != 0.0));
        let mut problem = Problem { m, n, k, src, weights, dst, batch: Problem::SINGLE, reads_dst };
        let mut packed_matrices = 1;
        for (back, axis) in (2..).zip(problem.batch.iter_mut().rev()) {
            let (length, own_weights) = (self.dst.axis(back).0, self.weights.axis(back).0);
            let strides = tensors
                .map(|it| it.axis(back))
                .map(|(size, stride)| if size > 1 { stride as isize } else { 0 });
            // Products with the same weights are one taller product, if their rows are evenly spaced.
            let continues = |row_stride: isize, side: usize| {
                problem.m == 1 || row_stride.checked_mul(problem.m as isize) == Some(strides[side])
            };
            if length > 1
                && own_weights == 1
                && continues(problem.src.row_stride, 0)
                && continues(problem.dst.row_stride, 2)
            {
                if problem.m == 1 {
                    (problem.src.row_stride, problem.dst.row_stride) = (strides[0], strides[2]);
                }
                problem.m *= length;
            } else {
                *axis = Axis {
                    length,
                    strides,
                    packed_stride: if own_weights > 1 { packed_matrices } else { 0 },
                };
            }
            packed_matrices *= own_weights;
        }
        problem
    }
}
