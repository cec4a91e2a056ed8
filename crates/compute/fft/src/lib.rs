//! Internal to vitrum, with no stable API: Fourier transforms, on raw pointers.
//!
//! Rust and C describe a transform in the same terms, so layouts are checked and calls are logged
//! here. Each interface checks only its own arrays. Nothing public is generic, so the kernels are
//! compiled once, in this crate.

mod array;
mod buffer;
mod general;
mod kernels;
mod layout;
mod line;
mod pass;
mod plan;
mod primes;
mod problem;
mod real;
mod record;
mod roots;
mod route;
mod table;
mod transform;
mod trigonometric;
mod units;
mod vector;

pub use general::GeneralPlan;
pub use layout::{Layout, Strides};
pub use plan::Plan;
pub use problem::Direction;
pub use record::{IMPLEMENTATION, routine};
pub use route::Scaling;
