//! The exported names. Each has the safety rules of the standard routine that it names.

use std::ffi::{c_char, c_int};

use crate::gemm::{Gemm, Interface};

macro_rules! fortran_gemm {
    ($scalar:ty, $int:ty: $($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(
            transa: &c_char, transb: &c_char, m: &$int, n: &$int, k: &$int,
            alpha: &$scalar, a: *const $scalar, lda: &$int, b: *const $scalar, ldb: &$int,
            beta: &$scalar, c: *mut $scalar, ldc: &$int,
        ) {
            let call = Gemm {
                interface: Interface::Fortran,
                transa: (*transa).into(), transb: (*transb).into(),
                m: (*m).into(), n: (*n).into(), k: (*k).into(),
                alpha: *alpha, a, lda: (*lda).into(), b, ldb: (*ldb).into(),
                beta: *beta, c, ldc: (*ldc).into(),
            };
            // SAFETY: the caller follows the BLAS standard.
            unsafe { call.enter() }
        }
    )*};
}

macro_rules! cblas_gemm {
    ($scalar:ty, $int:ty: $($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(
            layout: c_int, transa: c_int, transb: c_int, m: $int, n: $int, k: $int,
            alpha: $scalar, a: *const $scalar, lda: $int, b: *const $scalar, ldb: $int,
            beta: $scalar, c: *mut $scalar, ldc: $int,
        ) {
            let call = Gemm {
                interface: Interface::Cblas { layout },
                transa, transb, m: m.into(), n: n.into(), k: k.into(),
                alpha, a, lda: lda.into(), b, ldb: ldb.into(), beta, c, ldc: ldc.into(),
            };
            // SAFETY: the caller follows the CBLAS standard.
            unsafe { call.enter() }
        }
    )*};
}

// `scipy_` is the prefix of the OpenBLAS in pip's NumPy (64-bit) and SciPy (32-bit). The 64-bit
// suffixes are OpenBLAS's (`64_`), and the reference BLAS's and oneMKL's (`_64`).
fortran_gemm!(f32, i32: sgemm_ scipy_sgemm_);
fortran_gemm!(f64, i32: dgemm_ scipy_dgemm_);
fortran_gemm!(f32, i64: sgemm_64_ scipy_sgemm_64_);
fortran_gemm!(f64, i64: dgemm_64_ scipy_dgemm_64_);
cblas_gemm!(f32, i32: cblas_sgemm scipy_cblas_sgemm);
cblas_gemm!(f64, i32: cblas_dgemm scipy_cblas_dgemm);
cblas_gemm!(f32, i64: cblas_sgemm64_ cblas_sgemm_64 scipy_cblas_sgemm64_);
cblas_gemm!(f64, i64: cblas_dgemm64_ cblas_dgemm_64 scipy_cblas_dgemm64_);
