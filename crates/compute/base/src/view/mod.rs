//! Views of matrices and vectors, in which transposing and conjugating cost nothing.
//!
//! Algorithms use [`MatRef`], [`MatMut`], [`VecRef`] and [`VecMut`]. These borrow as slices do, and
//! panic at an index or a range that is out of bounds. Packing, kernels and leaves use the raw views.
//!
//! ```
//! use vitrum_base::MatMut;
//!
//! let mut elements = [2.0, 4.0, 1.0, 5.0];
//! let mut a = MatMut::dense(&mut elements, 2, 2);
//! // Methods consume a view, so `rb_mut` lends it, and `rb` lends it for reading.
//! let [[pivot, row], [mut col, mut rest]] = a.rb_mut().quarters(1);
//! col[(0, 0)] /= pivot[(0, 0)];
//! rest[(0, 0)] -= col[(0, 0)] * row[(0, 0)];
//! assert!(a.rb().row(1).iter().eq([2.0, 3.0]));
//! ```
//!
//! While a part is in use the whole is not:
//!
//! ```compile_fail,E0499
//! let mut elements = [0.0; 4];
//! let mut a = vitrum_base::MatMut::dense(&mut elements, 2, 2);
//! let mut col = a.rb_mut().col(0);
//! a[(0, 0)] = 1.0;
//! col[0] = 2.0;
//! ```

mod mat;
mod matrix;
mod parallel;
mod raw;
mod slice;
mod triangle;
mod vector;

pub use mat::{Mat, MatMut, MatRef};
pub use matrix::Matrix;
pub use raw::{RawMat, RawVec};
pub use slice::Slice;
pub use triangle::{Triangle, Triangular};
pub use vector::{VecMut, VecRef, Vector};
