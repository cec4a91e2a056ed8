//! Internal to vitrum, with no stable API: the mathematics, on raw pointers.
//!
//! Nothing here checks arguments or logs calls. The Rust API and the C ABI each do both, once, in
//! their caller's own terms.
#![allow(clippy::missing_safety_doc, reason = "every routine has the rule that `View` states")]

mod element;
mod execution;
mod gemm;
mod kernels;
mod lanes;
pub mod lapack;
mod leaves;
pub mod level1;
pub mod level2;
pub mod level3;
pub mod matmul;
mod matrix;
mod pack;
mod peak;
mod pool;
mod run;
mod scalar;
mod scratch;
mod simd;
mod target;
mod view;

pub use element::Element;
pub use execution::Execution;
pub use gemm::{Product, try_exact};
pub use matrix::Matrix;
pub use num_complex::Complex;
pub use peak::measure_peak_gflops;
pub use pool::run as run_tasks;
pub use run::Run;
pub use scalar::Scalar;
pub use target::{Target, cache_bytes};
pub use view::{Triangle, Triangular, Vector, View};
