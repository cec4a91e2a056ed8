//! Internal to vitrum, with no stable API: kernels, packing, and the three levels of BLAS.
//!
//! The routines are safe functions of checked views, and panic if sizes do not match. Level 3 is at the
//! root. Nothing here logs a user's call or explains a bad argument: the Rust API and the C ABI each do
//! both, in their caller's own terms.

mod exchange;
mod gemm;
mod kernels;
pub mod leaf;
pub mod level1;
pub mod level2;
mod level3;
pub mod pack;
mod pivots;
mod routines;

pub use gemm::{Gemm, Product, try_exact, try_exact_gemv};
pub use kernels::run_f32 as run_f32_tiles;
pub use level3::{Element, Symmetry};
pub use pivots::{BadPivot, Pivots, PivotsMut};
pub use routines::*;
