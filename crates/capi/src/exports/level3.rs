//! The signatures of BLAS level 3.

use super::*;
use crate::routines::level3::*;

routines! {
    gemm::<T>, unless quiet_gemm::<T> [fortran cblas_layout] {"sgemm": f32, "dgemm": f64}
        (transa: Trans, transb: Trans, m: Size, n: Size, k: Size, alpha: Number<T>, a: Array<T>,
         lda: Int, b: Array<T>, ldb: Int, beta: Number<T>, c: Array<T>, ldc: Int);
    gemm::<T> [fortran cblas_layout] {"cgemm": C32, "zgemm": C64}
        (transa: Trans, transb: Trans, m: Size, n: Size, k: Size, alpha: Number<T>,
         a: Array<T>, lda: Int, b: Array<T>, ldb: Int, beta: Number<T>, c: Array<T>, ldc: Int);
    symm::<T, false> [fortran cblas_layout]
        {"ssymm": f32, "dsymm": f64, "csymm": C32, "zsymm": C64}
        (side: Side, uplo: Uplo, m: Size, n: Size, alpha: Number<T>, a: Array<T>, lda: Int,
         b: Array<T>, ldb: Int, beta: Number<T>, c: Array<T>, ldc: Int);
    symm::<T, true> [fortran cblas_layout] {"chemm": C32, "zhemm": C64}
        (side: Side, uplo: Uplo, m: Size, n: Size, alpha: Number<T>, a: Array<T>, lda: Int,
         b: Array<T>, ldb: Int, beta: Number<T>, c: Array<T>, ldc: Int);
    syrk::<T, false> [fortran cblas_layout]
        {"ssyrk": f32, "dsyrk": f64, "csyrk": C32, "zsyrk": C64}
        (uplo: Uplo, trans: TransPlain<T>, n: Size, k: Size, alpha: Number<T>, a: Array<T>,
         lda: Int, beta: Number<T>, c: Array<T>, ldc: Int);
    syrk::<T, true> [fortran cblas_layout] {"cherk": C32, "zherk": C64}
        (uplo: Uplo, trans: TransAdjoint<T>, n: Size, k: Size, alpha: Number<R>, a: Array<T>,
         lda: Int, beta: Number<R>, c: Array<T>, ldc: Int);
    syr2k::<T, false> [fortran cblas_layout]
        {"ssyr2k": f32, "dsyr2k": f64, "csyr2k": C32, "zsyr2k": C64}
        (uplo: Uplo, trans: TransPlain<T>, n: Size, k: Size, alpha: Number<T>, a: Array<T>,
         lda: Int, b: Array<T>, ldb: Int, beta: Number<T>, c: Array<T>, ldc: Int);
    syr2k::<T, true> [fortran cblas_layout] {"cher2k": C32, "zher2k": C64}
        (uplo: Uplo, trans: TransAdjoint<T>, n: Size, k: Size, alpha: Number<T>, a: Array<T>,
         lda: Int, b: Array<T>, ldb: Int, beta: Number<R>, c: Array<T>, ldc: Int);
    tr::<T, false> [fortran cblas_layout] {"strmm": f32, "dtrmm": f64, "ctrmm": C32, "ztrmm": C64}
        (side: Side, uplo: Uplo, transa: Trans, diag: Diag, m: Size, n: Size, alpha: Number<T>,
         a: Array<T>, lda: Int, b: Array<T>, ldb: Int);
    tr::<T, true> [fortran cblas_layout] {"strsm": f32, "dtrsm": f64, "ctrsm": C32, "ztrsm": C64}
        (side: Side, uplo: Uplo, transa: Trans, diag: Diag, m: Size, n: Size, alpha: Number<T>,
         a: Array<T>, lda: Int, b: Array<T>, ldb: Int);
}
