//! The standard routines. Each file first states their signatures and names, and then has their
//! bodies: the remaining checks, and checked views for `blas` and `lapack`.
//!
//! Each body is unsafe in the same way: if its sizes are valid, its arrays must be as large as they say, and
//! its outputs must overlap nothing. An array that the standard says is not read may be null.

mod auxiliary;
mod condition;
mod eigen;
mod extensions;
mod general;
mod indefinite;
mod lapack;
mod level1;
mod level2;
mod level3;
mod qr;
mod svd;
mod workspace;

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
