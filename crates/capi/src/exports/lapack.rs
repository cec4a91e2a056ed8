//! The signatures of LAPACK's routines, less `info`.

use super::*;
use crate::routines::lapack::*;

routines! {
    getrf::<T> [lapack] {"sgetrf": f32, "dgetrf": f64, "cgetrf": C32, "zgetrf": C64}
        (m: Size, n: Size, a: Array<T>, lda: Int, ipiv: Array<()>) -> Info;
    getrs::<T> [lapack] {"sgetrs": f32, "dgetrs": f64, "cgetrs": C32, "zgetrs": C64}
        (trans: Trans, n: Size, nrhs: Size, a: Array<T>, lda: Int, ipiv: Array<()>, b: Array<T>,
         ldb: Int) -> Info;
    gesv::<T> [lapack] {"sgesv": f32, "dgesv": f64, "cgesv": C32, "zgesv": C64}
        (n: Size, nrhs: Size, a: Array<T>, lda: Int, ipiv: Array<()>, b: Array<T>, ldb: Int) ->
         Info;
    potrf::<T> [lapack] {"spotrf": f32, "dpotrf": f64, "cpotrf": C32, "zpotrf": C64}
        (uplo: Uplo, n: Size, a: Array<T>, lda: Int) -> Info;
    po::<T, false> [lapack] {"spotrs": f32, "dpotrs": f64, "cpotrs": C32, "zpotrs": C64}
        (uplo: Uplo, n: Size, nrhs: Size, a: Array<T>, lda: Int, b: Array<T>, ldb: Int) -> Info;
    po::<T, true> [lapack] {"sposv": f32, "dposv": f64, "cposv": C32, "zposv": C64}
        (uplo: Uplo, n: Size, nrhs: Size, a: Array<T>, lda: Int, b: Array<T>, ldb: Int) -> Info;
    geqrf::<T> [lapack] {"sgeqrf": f32, "dgeqrf": f64, "cgeqrf": C32, "zgeqrf": C64}
        (m: Size, n: Size, a: Array<T>, lda: Int, tau: Array<T>, work: Array<T>, lwork: Int) ->
         Info;
    orgqr::<T> [lapack] {"sorgqr": f32, "dorgqr": f64, "cungqr": C32, "zungqr": C64}
        (m: Size, n: Int, k: Int, a: Array<T>, lda: Int, tau: Array<T>, work: Array<T>, lwork: Int)
         -> Info;
    ormqr::<T> [lapack] {"sormqr": f32, "dormqr": f64, "cunmqr": C32, "zunmqr": C64}
        (side: Side, trans: TransAdjoint<T>, m: Size, n: Size, k: Int, a: Array<T>, lda: Int,
         tau: Array<T>, c: Array<T>, ldc: Int, work: Array<T>, lwork: Int) -> Info;
    gels::<T> [lapack] {"sgels": f32, "dgels": f64, "cgels": C32, "zgels": C64}
        (trans: TransAdjoint<T>, m: Size, n: Size, nrhs: Size, a: Array<T>, lda: Int, b: Array<T>,
         ldb: Int, work: Array<T>, lwork: Int) -> Info;
}
