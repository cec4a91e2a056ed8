//! Products in any of the narrow types, with weights that can be packed once and a fused finish.
//!
//! Kernels see only 32-bit *words*: one f32, two bf16, two 16-bit integers or four bytes that are
//! neighbours along k. So one tile shape, one packed layout and one driver serve every type.

mod activation;
mod blocking;
mod data;
pub(crate) mod driver;
mod encode;
mod fallback;
mod finish;
mod gain;
mod method;
mod part;
mod patch;
mod plan;
mod strip;
mod sums;
mod weights;
mod whole;

pub(crate) use data::widen_bf16;
pub use data::{DataType, Operand};
pub use finish::{Finish, PostOp};
pub(crate) use gain::best_for_bf16;
pub use gain::{Gain, bf16_gain};
pub use method::Method;
pub use plan::{Axis, Inputs, Plan, Problem, Weights};
pub use vitrum_jit::{Precision, Unit};
pub use weights::Layout;
