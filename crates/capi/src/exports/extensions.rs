//! The signatures of the routines beyond the standard.

use super::*;
use crate::routines::extensions::*;

routines! {
    gemmt::<T> [fortran cblas_layout] {"sgemmt": f32, "dgemmt": f64, "cgemmt": C32, "zgemmt": C64}
        (uplo: Uplo, transa: Trans, transb: Trans, n: Size, k: Size, alpha: Number<T>, a: Array<T>,
         lda: Int, b: Array<T>, ldb: Int, beta: Number<T>, c: Array<T>, ldc: Int);
    gemmt::<T> [fortran cblas_layout]
        {"sgemmtr": f32, "dgemmtr": f64, "cgemmtr": C32, "zgemmtr": C64}
        (uplo: Uplo, transa: Trans, transb: Trans, n: Size, k: Size, alpha: Number<T>, a: Array<T>,
         lda: Int, b: Array<T>, ldb: Int, beta: Number<T>, c: Array<T>, ldc: Int);
    omatcopy::<T> [fortran cblas]
        {"somatcopy": f32, "domatcopy": f64, "comatcopy": C32, "zomatcopy": C64}
        (order: Layout, trans: TransOrConj, m: Size, n: Size, alpha: Number<T>, a: Array<T>,
         lda: Int, b: Array<T>, ldb: Int);
    gemm_bf16 [fortran cblas_layout] {"sbgemm": f32, "gemm_bf16bf16f32": f32}
        (transa: Trans, transb: Trans, m: Size, n: Size, k: Size, alpha: Number<T>, a: Array<u16>,
         lda: Int, b: Array<u16>, ldb: Int, beta: Number<T>, c: Array<T>, ldc: Int);
    gemm_batch_strided::<T> [fortran cblas_layout]
        {"sgemm_batch_strided": f32, "dgemm_batch_strided": f64, "cgemm_batch_strided": C32, "zgemm_batch_strided": C64}
        (transa: Trans, transb: Trans, m: Size, n: Size, k: Size, alpha: Number<T>, a: Array<T>,
         lda: Int, stridea: Size, b: Array<T>, ldb: Int, strideb: Size, beta: Number<T>,
         c: Array<T>, ldc: Int, stridec: Int, batch: Size);
    gemm_batch::<T> [fortran cblas_layout]
        {"sgemm_batch": f32, "dgemm_batch": f64, "cgemm_batch": C32, "zgemm_batch": C64}
        (transa: Array<()>, transb: Array<()>, m: Array<()>, n: Array<()>, k: Array<()>,
         alpha: Array<T>, a: Array<*mut T>, lda: Array<()>, b: Array<*mut T>, ldb: Array<()>,
         beta: Array<T>, c: Array<*mut T>, ldc: Array<()>, groups: Size, group_size: Array<()>);
}
