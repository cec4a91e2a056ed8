//! Products and vector operations.

pub(crate) mod matrix;
pub(crate) mod vector;
