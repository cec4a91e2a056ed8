//! The matmul primitive, for the layers of a model: describe it, create it, execute it many times.
//!
//! It takes f32, bf16, f16 or byte inputs, in batches that broadcast. Weights can be packed once,
//! and bias, quantization and activations are applied while the result is still in the cache.
//!
//! ```
//! use vitrum::matmul::{Args, DataType::*, Description, Matmul, PostOp, Tensor};
//!
//! let (m, k, n) = (1, 3, 2);
//! let description =
//!     Description::new(Tensor::new(U8, &[m, k]), Tensor::new(S8, &[k, n]), Tensor::new(F32, &[m, n]));
//! let layer = Matmul::new(&description.post_op(PostOp::Relu(0.0)))?;
//! let weights = layer.pack_weights(&[1i8, -1, 2, -2, 3, -3])?;
//!
//! let mut dst = [0f32; 2];
//! let args = Args::new(&[11u8, 12, 13], &weights, &mut dst);
//! layer.execute(args.zero_points(10, 0, 0).src_scale(0.5).bias(&[1f32, 1.0]))?;
//!
//! assert_eq!(dst, [8.0, 0.0]);
//! println!("{} on {}", layer.implementation(), layer.isa());
//! # Ok::<(), vitrum::Error>(())
//! ```

pub use vitrum_matmul::{
    Args, DataType, Description, Element, Matmul, PackedWeights, PostOp, Tensor, Weights, bf16, f16,
};
