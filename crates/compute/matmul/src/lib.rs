//! Internal to vitrum: the matmul primitive's descriptions, checks, dispatch and records.
//!
//! `vitrum::matmul` re-exports the stable part, which is all but [`raw`]. The engine computes.

mod args;
mod description;
mod dispatch;
mod packed;
mod primitive;
pub mod raw;
mod record;
mod tensor;

pub use args::{Args, Element, Weights};
pub use description::Description;
pub use half::{bf16, f16};
pub use packed::PackedWeights;
pub use primitive::Matmul;
pub use tensor::Tensor;
pub use vitrum_engine::matmul::{DataType, PostOp};
use vitrum_service::{Error, Result, Status};

const ROUTINE: &str = "matmul";

fn invalid<T>(message: String) -> Result<T> {
    Err(Error::invalid_arguments(message))
}

fn out_of_memory() -> Error {
    Error::new(Status::OutOfMemory, "working memory could not be allocated")
}

/// Logs a failure on its way to a Rust caller. The C boundary logs its own.
fn logged<T>(result: Result<T>) -> Result<T> {
    result.inspect_err(|error| vitrum_service::log::error(ROUTINE, error))
}
