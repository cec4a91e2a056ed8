//! Internal to vitrum, with no stable API: what all the compute crates stand on.
#![allow(missing_docs, reason = "accessors and vector operations have the field's own names")]
#![allow(clippy::missing_safety_doc, reason = "raw accessors need only that their elements exist")]

mod blocks;
mod compile_once;
mod execution;
pub mod lanes;
mod masks;
mod peak;
pub mod pool;
mod real;
mod run;
mod scalar;
pub mod scratch;
pub mod simd;
mod target;
pub mod tuning;
mod unit;
mod view;
mod wide;
mod workspace;

pub use blocks::{Cuts, blocks, even_block, half, pitch};
pub use execution::{Execution, Trace};
pub use num_complex::Complex;
pub use peak::measure_peak_gflops;
pub use real::Real;
pub use run::Run;
pub use scalar::{Scalar, real, safe_scale, unit_scale};
pub use target::Target;
pub use unit::Unit;
pub use view::*;
pub use workspace::{Workspace, WorkspaceSize};

/// Tells the compiler that a branch is seldom taken, which also keeps it a branch.
#[cold]
#[inline(always)]
pub fn seldom() {}
