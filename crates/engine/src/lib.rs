//! Internal to vitrum, with no stable API: the mathematics, on raw pointers.
//!
//! Nothing here checks arguments or logs calls. The Rust API and the C ABI each do both, once, in
//! their caller's own terms.

mod element;
mod execution;
mod gemm;
mod kernels;
mod matrix;
mod pack;
mod peak;
mod pool;
mod scratch;
mod simd;
mod target;

pub use element::Element;
pub use execution::Execution;
pub use gemm::Product;
pub use matrix::Matrix;
pub use peak::measure_peak_gflops;
pub use pool::run as run_tasks;
pub use target::Target;
