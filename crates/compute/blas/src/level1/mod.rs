//! Vector operations.

mod elementwise;
mod reductions;
mod rotations;

pub use elementwise::*;
pub use reductions::{abs_sum, dot, dot_in_double, largest, norm, try_usual_dot};
pub use rotations::{givens, modified_givens, modified_givens_matrix};
