//! Real matrices of up to 16 rows, where the blocked code takes longer to begin than to finish.
//!
//! Each function works on a copy on the stack, and leaves anything unusual to the blocked code. Nothing is fused,
//! so LU rounds as the reference does.

mod factor;
mod inverse;
mod solve;
mod tiny;

use std::array::from_fn;

pub(crate) use factor::{try_cholesky, try_lu};
pub(crate) use inverse::try_invert;
pub(crate) use solve::try_solve;
use vitrum_base::{MatRef, Scalar};

const MAX_ROWS: usize = 16;

fn suits<T: Scalar>(a: MatRef<T>) -> bool {
    !T::IS_COMPLEX && a.rows() == a.cols() && (1..=MAX_ROWS).contains(&a.rows())
}

#[inline(always)]
fn less<T: Scalar, const WIDTH: usize>(y: [T; WIDTH], factor: T, x: &[T; WIDTH]) -> [T; WIDTH] {
    from_fn(|at| y[at] - factor * x[at])
}
