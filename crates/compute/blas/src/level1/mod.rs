//! Vector operations.

mod elementwise;
mod norm;
mod pairs;
mod reductions;
mod rotations;

pub use elementwise::*;
pub use norm::norm;
pub use reductions::{abs_sum, dot, dot_in_double, largest};
pub use rotations::{givens, modified_givens, modified_givens_matrix};
