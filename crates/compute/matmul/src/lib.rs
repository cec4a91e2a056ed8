//! Internal to vitrum: the matmul primitive, and BLAS's products in bf16.
//!
//! The root has its descriptions, checks, dispatch and records, and `vitrum::matmul` re-exports that
//! stable part. `engine` computes, on `vitrum-blas`'s kernels.

mod args;
mod description;
mod dispatch;
mod engine;
pub mod narrow;
mod packed;
mod primitive;
pub mod raw;
mod record;
mod tensor;

pub use args::{Args, Element, Weights};
pub use description::Description;
pub use engine::{DataType, PostOp};
pub use half::{bf16, f16};
pub use packed::PackedWeights;
pub use primitive::Matmul;
pub use tensor::Tensor;
use vitrum_service::{Error, Status};

const ROUTINE: &str = "matmul";

fn out_of_memory() -> Error {
    Error::new(Status::OutOfMemory, "working memory could not be allocated")
}
