//! The signatures of BLAS level 2.

use super::*;
use crate::routines::level2::*;

routines! {
    gemv::<T> [fortran cblas_layout] {"sgemv": f32, "dgemv": f64, "cgemv": C32, "zgemv": C64}
        (trans: Trans, m: Size, n: Size, alpha: Number<T>, a: Array<T>, lda: Int, x: Array<T>,
         incx: Step, beta: Number<T>, y: Array<T>, incy: Step);
    gbmv::<T> [fortran cblas_layout] {"sgbmv": f32, "dgbmv": f64, "cgbmv": C32, "zgbmv": C64}
        (trans: Trans, m: Size, n: Size, kl: Size, ku: Size, alpha: Number<T>, a: Array<T>,
         lda: Int, x: Array<T>, incx: Step, beta: Number<T>, y: Array<T>, incy: Step);
    hemv::<T> [fortran cblas_layout] {"ssymv": f32, "dsymv": f64, "chemv": C32, "zhemv": C64}
        (uplo: Uplo, n: Size, alpha: Number<T>, a: Array<T>, lda: Int, x: Array<T>, incx: Step,
         beta: Number<T>, y: Array<T>, incy: Step);
    hbmv::<T> [fortran cblas_layout] {"ssbmv": f32, "dsbmv": f64, "chbmv": C32, "zhbmv": C64}
        (uplo: Uplo, n: Size, k: Size, alpha: Number<T>, a: Array<T>, lda: Int, x: Array<T>,
         incx: Step, beta: Number<T>, y: Array<T>, incy: Step);
    hpmv::<T> [fortran cblas_layout] {"sspmv": f32, "dspmv": f64, "chpmv": C32, "zhpmv": C64}
        (uplo: Uplo, n: Size, alpha: Number<T>, ap: Array<T>, x: Array<T>, incx: Step,
         beta: Number<T>, y: Array<T>, incy: Step);
    tr::<T, false> [fortran cblas_layout] {"strmv": f32, "dtrmv": f64, "ctrmv": C32, "ztrmv": C64}
        (uplo: Uplo, trans: Trans, diag: Diag, n: Size, a: Array<T>, lda: Int, x: Array<T>,
         incx: Step);
    tr::<T, true> [fortran cblas_layout] {"strsv": f32, "dtrsv": f64, "ctrsv": C32, "ztrsv": C64}
        (uplo: Uplo, trans: Trans, diag: Diag, n: Size, a: Array<T>, lda: Int, x: Array<T>,
         incx: Step);
    tb::<T, false> [fortran cblas_layout] {"stbmv": f32, "dtbmv": f64, "ctbmv": C32, "ztbmv": C64}
        (uplo: Uplo, trans: Trans, diag: Diag, n: Size, k: Size, a: Array<T>, lda: Int,
         x: Array<T>, incx: Step);
    tb::<T, true> [fortran cblas_layout] {"stbsv": f32, "dtbsv": f64, "ctbsv": C32, "ztbsv": C64}
        (uplo: Uplo, trans: Trans, diag: Diag, n: Size, k: Size, a: Array<T>, lda: Int,
         x: Array<T>, incx: Step);
    tp::<T, false> [fortran cblas_layout] {"stpmv": f32, "dtpmv": f64, "ctpmv": C32, "ztpmv": C64}
        (uplo: Uplo, trans: Trans, diag: Diag, n: Size, ap: Array<T>, x: Array<T>, incx: Step);
    tp::<T, true> [fortran cblas_layout] {"stpsv": f32, "dtpsv": f64, "ctpsv": C32, "ztpsv": C64}
        (uplo: Uplo, trans: Trans, diag: Diag, n: Size, ap: Array<T>, x: Array<T>, incx: Step);
    ger::<T, false> [fortran cblas_layout] {"sger": f32, "dger": f64, "cgeru": C32, "zgeru": C64}
        (m: Size, n: Size, alpha: Number<T>, x: Array<T>, incx: Step, y: Array<T>, incy: Step,
         a: Array<T>, lda: Int);
    ger::<T, true> [fortran cblas_layout] {"cgerc": C32, "zgerc": C64}
        (m: Size, n: Size, alpha: Number<T>, x: Array<T>, incx: Step, y: Array<T>, incy: Step,
         a: Array<T>, lda: Int);
    her::<T> [fortran cblas_layout] {"ssyr": f32, "dsyr": f64, "cher": C32, "zher": C64}
        (uplo: Uplo, n: Size, alpha: Number<R>, x: Array<T>, incx: Step, a: Array<T>, lda: Int);
    hpr::<T> [fortran cblas_layout] {"sspr": f32, "dspr": f64, "chpr": C32, "zhpr": C64}
        (uplo: Uplo, n: Size, alpha: Number<R>, x: Array<T>, incx: Step, ap: Array<T>);
    her2::<T> [fortran cblas_layout] {"ssyr2": f32, "dsyr2": f64, "cher2": C32, "zher2": C64}
        (uplo: Uplo, n: Size, alpha: Number<T>, x: Array<T>, incx: Step, y: Array<T>, incy: Step,
         a: Array<T>, lda: Int);
    hpr2::<T> [fortran cblas_layout] {"sspr2": f32, "dspr2": f64, "chpr2": C32, "zhpr2": C64}
        (uplo: Uplo, n: Size, alpha: Number<T>, x: Array<T>, incx: Step, y: Array<T>, incy: Step,
         ap: Array<T>);
}
