//! The signatures of BLAS level 1.

use super::*;
use crate::routines::level1::*;

routines! {
    swap::<T> [fortran cblas] {"sswap": f32, "dswap": f64, "cswap": C32, "zswap": C64}
        (n: Count, x: Array<T>, incx: Int, y: Array<T>, incy: Int);
    copy::<T> [fortran cblas] {"scopy": f32, "dcopy": f64, "ccopy": C32, "zcopy": C64}
        (n: Count, x: Array<T>, incx: Int, y: Array<T>, incy: Int);
    scal::<T> [fortran cblas] {"sscal": f32, "dscal": f64, "cscal": C32, "zscal": C64}
        (n: Count, alpha: Number<T>, x: Array<T>, incx: Int);
    scal_real::<T> [fortran cblas] {"csscal": C32, "zdscal": C64}
        (n: Count, alpha: Number<R>, x: Array<T>, incx: Int);
    axpy::<T> [fortran cblas] {"saxpy": f32, "daxpy": f64, "caxpy": C32, "zaxpy": C64}
        (n: Count, alpha: Number<T>, x: Array<T>, incx: Int, y: Array<T>, incy: Int);
    axpby::<T> [fortran cblas] {"saxpby": f32, "daxpby": f64, "caxpby": C32, "zaxpby": C64}
        (n: Count, alpha: Number<T>, x: Array<T>, incx: Int, beta: Number<T>, y: Array<T>,
         incy: Int);
    dot::<T, false>, unless quiet_dot::<T> [fortran cblas sub] {"sdot": f32, "ddot": f64}
        (n: Count, x: Array<T>, incx: Int, y: Array<T>, incy: Int) -> T;
    dot::<T, false> [fortran cblas_sub sub] {"cdotu": C32, "zdotu": C64}
        (n: Count, x: Array<T>, incx: Int, y: Array<T>, incy: Int) -> T;
    dot::<T, true> [fortran cblas_sub sub] {"cdotc": C32, "zdotc": C64}
        (n: Count, x: Array<T>, incx: Int, y: Array<T>, incy: Int) -> T;
    dsdot [fortran cblas sub] {"dsdot": f32}
        (n: Count, x: Array<T>, incx: Int, y: Array<T>, incy: Int) -> f64;
    sdsdot [fortran cblas sub] {"sdsdot": f32}
        (n: Count, sb: Number<T>, x: Array<T>, incx: Int, y: Array<T>, incy: Int) -> T;
    nrm2::<T> [fortran cblas sub] {"snrm2": f32, "dnrm2": f64, "scnrm2": C32, "dznrm2": C64}
        (n: Count, x: Array<T>, incx: Int) -> R;
    asum::<T> [fortran cblas sub] {"sasum": f32, "dasum": f64, "scasum": C32, "dzasum": C64}
        (n: Count, x: Array<T>, incx: Int) -> R;
    iamax::<T> [fortran cblas sub] {"isamax": f32, "idamax": f64, "icamax": C32, "izamax": C64}
        (n: Count, x: Array<T>, incx: Int) -> Option<usize>;
    cabs1::<T> [fortran cblas sub] {"scabs1": C32, "dcabs1": C64}
        (z: Number<T>) -> R;
    rot::<T> [fortran cblas] {"srot": f32, "drot": f64, "csrot": C32, "zdrot": C64}
        (n: Count, x: Array<T>, incx: Int, y: Array<T>, incy: Int, c: Number<R>, s: Number<R>);
    rotm::<T> [fortran cblas] {"srotm": f32, "drotm": f64}
        (n: Count, x: Array<T>, incx: Int, y: Array<T>, incy: Int, param: Array<T>);
    rotg::<T> [fortran cblas] {"srotg": f32, "drotg": f64, "crotg": C32, "zrotg": C64}
        (a: Array<T>, b: Array<T>, c: Array<R>, s: Array<T>);
    rotmg::<T> [fortran cblas] {"srotmg": f32, "drotmg": f64}
        (d1: Array<T>, d2: Array<T>, x1: Array<T>, y1: Number<T>, param: Array<T>);
}
