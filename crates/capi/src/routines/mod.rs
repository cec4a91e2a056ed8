//! The standard routines' bodies: the remaining checks, then checked views for `blas` and `lapack`.
//!
//! Each is unsafe in the same way: if its sizes are valid, its arrays must be as large as they say, and
//! its outputs must overlap nothing. An array that the standard says is not read may be null.
#![allow(clippy::too_many_arguments, reason = "the standard's signatures")]

pub mod extensions;
pub mod lapack;
pub mod level1;
pub mod level2;
pub mod level3;

use vitrum_base::{RawVec, Scalar, Triangle, Vector};

#[inline(always)]
fn triangle(uplo: u8) -> Triangle {
    if uplo == b'L' { Triangle::Lower } else { Triangle::Upper }
}

#[inline(always)]
unsafe fn vector<T: Scalar, B>(start: *mut T, len: usize, increment: i64) -> Vector<T, B> {
    // SAFETY: the module's rule.
    unsafe { Vector::from_raw(RawVec::new(start, len, increment as isize)) }
}

/// A count of operations, which is none if alpha is zero. Absurd sizes may wrap around.
#[inline(always)]
fn operations<T: Scalar, const FACTORS: usize>(alpha: T, factors: [usize; FACTORS]) -> usize {
    factors.into_iter().fold(usize::from(!alpha.is_zero()), usize::wrapping_mul)
}
