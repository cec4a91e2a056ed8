//! Another BLAS, loaded by path and called under whichever names it has.

use std::ffi::c_int;
use std::path::Path;

use anyhow::{Result, anyhow, bail};
use libloading::Library;

use super::shape::Shape;

type Cblas<T, I> =
    unsafe extern "C" fn(c_int, c_int, c_int, I, I, I, T, *const T, I, *const T, I, T, *mut T, I);
/// Sizes are passed as 64-bit integers, whose low half is what a 32-bit library reads.
type Fortran<T> = unsafe extern "C" fn(
    &u8,
    &u8,
    &i64,
    &i64,
    &i64,
    &T,
    *const T,
    &i64,
    *const T,
    &i64,
    &T,
    *mut T,
    &i64,
    usize,
    usize,
);

#[derive(Clone, Copy)]
pub enum Gemm<T> {
    Cblas(Cblas<T, i32>),
    Cblas64(Cblas<T, i64>),
    Fortran(Fortran<T>),
}

/// The library is never unloaded, since its threads may still be running.
pub fn open(path: &Path) -> Result<&'static Library> {
    // SAFETY: running the library is what the user asked for, and this process is only a worker.
    let library = unsafe { Library::new(path) };
    Ok(Box::leak(Box::new(library.map_err(|error| anyhow!(error).context("cannot load it"))?)))
}

impl<T: From<u8>> Gemm<T> {
    pub fn find(library: &'static Library, routine: &str) -> Result<Self> {
        for prefix in ["", "scipy_"] {
            // SAFETY: a BLAS has these signatures under these names.
            unsafe {
                if let Ok(gemm) = library.get(format!("{prefix}cblas_{routine}").as_bytes()) {
                    return Ok(Self::Cblas(*gemm));
                }
                if let Ok(gemm) = library.get(format!("{prefix}cblas_{routine}64_").as_bytes()) {
                    return Ok(Self::Cblas64(*gemm));
                }
                if let Ok(gemm) = library.get(format!("{prefix}{routine}_").as_bytes()) {
                    return Ok(Self::Fortran(*gemm));
                }
            }
        }
        bail!("it has no {routine}, under its CBLAS, Fortran or NumPy name")
    }

    /// `c = a * b`, on dense column-major operands.
    pub fn call(self, shape: Shape, a: &[T], b: &[T], c: &mut [T]) {
        const COLUMN_MAJOR: c_int = 102;
        let Shape { transposed: [ta, tb], m, n, k, .. } = shape;
        assert!(a.len() == m * k && b.len() == k * n && c.len() == m * n);
        let (a, b, c, one, zero) = (a.as_ptr(), b.as_ptr(), c.as_mut_ptr(), T::from(1), T::from(0));
        let sizes = [m, n, k, if ta { k } else { m }, if tb { n } else { k }];
        let [x, y] = [ta, tb].map(|transposed| 111 + c_int::from(transposed));
        // SAFETY: the slices have the sizes that are passed, which all fit in 32 bits.
        unsafe {
            match self {
                Self::Cblas(gemm) => {
                    let [m, n, k, lda, ldb] = sizes.map(|size| size as i32);
                    gemm(COLUMN_MAJOR, x, y, m, n, k, one, a, lda, b, ldb, zero, c, m);
                }
                Self::Cblas64(gemm) => {
                    let [m, n, k, lda, ldb] = sizes.map(|size| size as i64);
                    gemm(COLUMN_MAJOR, x, y, m, n, k, one, a, lda, b, ldb, zero, c, m);
                }
                Self::Fortran(gemm) => {
                    let [m, n, k, lda, ldb] = &sizes.map(|size| size as i64);
                    let [x, y] = &[ta, tb].map(|transposed| if transposed { b'T' } else { b'N' });
                    gemm(x, y, m, n, k, &one, a, lda, b, ldb, &zero, c, m, 1, 1);
                }
            }
        }
    }
}
