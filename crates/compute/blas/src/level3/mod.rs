//! Matrix-matrix operations. All are reduced to the real product, mostly by recursive halving.

pub(crate) mod complex;
pub(crate) mod copy;
pub(crate) mod nested;
pub(crate) mod real;
pub(crate) mod symmetric;
pub(crate) mod triangular;

pub use real::Element;
pub use symmetric::Symmetry;
