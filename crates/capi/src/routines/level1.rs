//! BLAS level 1. It has no invalid arguments: a length below 1 means that there is nothing to do.

use num_traits::{One, Zero};
use vitrum_base::{Real, Scalar, VecRef};
use vitrum_blas::level1;

use super::vector;
use crate::abi::kinds::*;
use crate::abi::{Call, Checked};

routines! {
    TwoVectors(n: Count, x: Array<T>, incx: Int, y: Array<T>, incy: Int) {
        swap::<T> [fortran cblas] {"sswap": f32, "dswap": f64, "cswap": C32, "zswap": C64};
        copy::<T>, inline(always) [fortran cblas] {"scopy": f32, "dcopy": f64, "ccopy": C32, "zcopy": C64};
        dot::<T, false>, inline(always) [fortran cblas sub] {"sdot": f32, "ddot": f64} -> T;
        dot::<T, false> [fortran cblas_sub sub] {"cdotu": C32, "zdotu": C64} -> T;
        dot::<T, true> [fortran cblas_sub sub] {"cdotc": C32, "zdotc": C64} -> T;
        dsdot [fortran cblas sub] {"dsdot": f32} -> f64;
    }
    Scal(n: Count, alpha: Number<T>, x: Array<T>, incx: Int) {
        scal::<T>, inline(always) [fortran cblas] {"sscal": f32, "dscal": f64, "cscal": C32, "zscal": C64};
    }
    RealScal(n: Count, alpha: Number<Part<T>>, x: Array<T>, incx: Int) {
        scal_real::<T> [fortran cblas] {"csscal": C32, "zdscal": C64};
    }
    Axpy(n: Count, alpha: Number<T>, x: Array<T>, incx: Int, y: Array<T>, incy: Int) {
        axpy::<T>, inline(always) [fortran cblas] {"saxpy": f32, "daxpy": f64, "caxpy": C32, "zaxpy": C64};
    }
    Axpby(n: Count, alpha: Number<T>, x: Array<T>, incx: Int, beta: Number<T>, y: Array<T>,
          incy: Int) {
        axpby::<T> [fortran cblas] {"saxpby": f32, "daxpby": f64, "caxpby": C32, "zaxpby": C64};
    }
    Sdsdot(n: Count, sb: Number<T>, x: Array<T>, incx: Int, y: Array<T>, incy: Int) {
        sdsdot [fortran cblas sub] {"sdsdot": f32} -> T;
    }
    OneVector(n: Count, x: Array<T>, incx: Int) {
        nrm2::<T>, inline(always) [fortran cblas sub]
            {"snrm2": f32, "dnrm2": f64, "scnrm2": C32, "dznrm2": C64} -> Part<T>;
        asum::<T> [fortran cblas sub]
            {"sasum": f32, "dasum": f64, "scasum": C32, "dzasum": C64} -> Part<T>;
        iamax::<T> [fortran cblas sub]
            {"isamax": f32, "idamax": f64, "icamax": C32, "izamax": C64} -> Option<usize>;
    }
    Cabs1(z: Number<T>) {
        cabs1::<T> [fortran cblas sub] {"scabs1": C32, "dcabs1": C64} -> Part<T>;
    }
    Rot(n: Count, x: Array<T>, incx: Int, y: Array<T>, incy: Int, c: Number<Part<T>>,
        s: Number<Part<T>>) {
        rot::<T> [fortran cblas] {"srot": f32, "drot": f64, "csrot": C32, "zdrot": C64};
    }
    Rotm(n: Count, x: Array<T>, incx: Int, y: Array<T>, incy: Int, param: Array<T>) {
        rotm::<T> [fortran cblas] {"srotm": f32, "drotm": f64};
    }
    Rotg(a: Array<T>, b: Array<T>, c: Array<Part<T>>, s: Array<T>) {
        rotg::<T> [fortran cblas] {"srotg": f32, "drotg": f64, "crotg": C32, "zrotg": C64};
    }
    Rotmg(d1: Array<T>, d2: Array<T>, x1: Array<T>, y1: Number<T>, param: Array<T>) {
        rotmg::<T> [fortran cblas] {"srotmg": f32, "drotmg": f64};
    }
}

/// Some routines also do nothing for an increment below 1.
fn forwards_only(n: usize, increment: i64) -> usize {
    if increment > 0 { n } else { 0 }
}

#[inline(always)]
unsafe fn swap<T: Scalar>(call: &mut Call, args: TwoVectors<T>) -> Checked {
    let TwoVectors { n, x, incx, y, incy } = args;
    // SAFETY: the module's rule.
    unsafe { level1::swap(call.begin([n])?, vector(x, n, incx), vector(y, n, incy)) };
    Ok(())
}

#[inline(always)]
unsafe fn copy<T: Scalar>(call: &mut Call, args: TwoVectors<T>) -> Checked {
    let TwoVectors { n, x, incx, y, incy } = args;
    // SAFETY: the module's rule.
    unsafe { level1::copy(call.begin([n])?, vector(x, n, incx), vector(y, n, incy)) };
    Ok(())
}

#[inline(always)]
unsafe fn scal<T: Scalar>(call: &mut Call, args: Scal<T>) -> Checked {
    let Scal { n, alpha, x, incx } = args;
    let n = forwards_only(n, incx);
    // SAFETY: the module's rule.
    unsafe { level1::scale(call.begin([n])?, alpha, vector(x, n, incx)) };
    Ok(())
}

#[inline(always)]
unsafe fn scal_real<T: Scalar>(call: &mut Call, args: RealScal<T>) -> Checked {
    let RealScal { n, alpha, x, incx } = args;
    let n = forwards_only(n, incx);
    // SAFETY: the module's rule.
    unsafe { level1::scale_real(call.begin([n])?, alpha, vector(x, n, incx)) };
    Ok(())
}

#[inline(always)]
unsafe fn axpy<T: Scalar>(call: &mut Call, args: Axpy<T>) -> Checked {
    let Axpy { n, alpha, x, incx, y, incy } = args;
    // SAFETY: passed on.
    unsafe { axpby::<T>(call, Axpby { n, alpha, x, incx, beta: T::one(), y, incy }) }
}

#[inline(always)]
unsafe fn axpby<T: Scalar>(call: &mut Call, args: Axpby<T>) -> Checked {
    let Axpby { n, alpha, x, incx, beta, y, incy } = args;
    let run = call.begin_scaled(alpha, [n])?;
    // SAFETY: the module's rule.
    unsafe { level1::axpby(run, alpha, vector(x, n, incx), beta, vector(y, n, incy)) };
    Ok(())
}

#[inline(always)]
unsafe fn dot<T: Scalar, const CONJ: bool>(call: &mut Call, args: TwoVectors<T>) -> Checked<T> {
    let TwoVectors { n, x, incx, y, incy } = args;
    // SAFETY: the module's rule.
    let (x, y): (VecRef<T>, _) = unsafe { (vector(x, n, incx), vector(y, n, incy)) };
    Ok(level1::dot(call.begin([n])?, x.conj_if(CONJ), y))
}

/// Sums in double precision.
unsafe fn dsdot(call: &mut Call, args: TwoVectors<f32>) -> Checked<f64> {
    let TwoVectors { n, x, incx, y, incy } = args;
    // SAFETY: the module's rule.
    let (x, y) = unsafe { (vector(x, n, incx), vector(y, n, incy)) };
    Ok(level1::dot_in_double(call.begin([n])?, x, y))
}

unsafe fn sdsdot(call: &mut Call, args: Sdsdot<f32>) -> Checked<f32> {
    let Sdsdot { n, sb, x, incx, y, incy } = args;
    // SAFETY: passed on.
    Ok((f64::from(sb) + unsafe { dsdot(call, TwoVectors { n, x, incx, y, incy }) }?) as f32)
}

#[inline(always)]
unsafe fn nrm2<T: Scalar>(call: &mut Call, args: OneVector<T>) -> Checked<T::Real> {
    let OneVector { n, x, incx } = args;
    let run = call.begin([n])?;
    // SAFETY: the module's rule.
    Ok(unsafe { level1::norm(run, vector(x, n, incx)) })
}

#[inline(always)]
unsafe fn asum<T: Scalar>(call: &mut Call, args: OneVector<T>) -> Checked<T::Real> {
    let OneVector { n, x, incx } = args;
    let n = forwards_only(n, incx);
    let run = call.begin([n])?;
    // SAFETY: the module's rule.
    Ok(unsafe { level1::abs_sum(run, vector(x, n, incx)) })
}

#[inline(always)]
unsafe fn iamax<T: Scalar>(call: &mut Call, args: OneVector<T>) -> Checked<Option<usize>> {
    let OneVector { n, x, incx } = args;
    let n = forwards_only(n, incx);
    let run = call.begin([n])?;
    // SAFETY: the module's rule.
    Ok((n > 0).then(|| unsafe { level1::largest(run, vector(x, n, incx)) }))
}

unsafe fn cabs1<T: Scalar>(_: &mut Call, args: Cabs1<T>) -> Checked<T::Real> {
    let Cabs1 { z } = args;
    Ok(z.abs1())
}

#[inline(always)]
unsafe fn rot<T: Scalar>(call: &mut Call, args: Rot<T>) -> Checked {
    let Rot { n, x, incx, y, incy, c, s } = args;
    let run = call.begin([n])?;
    // SAFETY: the module's rule.
    unsafe { level1::rotate(run, vector(x, n, incx), vector(y, n, incy), [[c, s], [-s, c]]) };
    Ok(())
}

unsafe fn rotm<T: Real>(call: &mut Call, args: Rotm<T>) -> Checked {
    let Rotm { n, x, incx, y, incy, param } = args;
    let run = call.begin([n])?;
    // SAFETY: the module's rule.
    unsafe {
        if n > 0
            && let Some(matrix) = level1::modified_givens_matrix(param)
        {
            level1::rotate(run, vector(x, n, incx), vector(y, n, incy), matrix);
        }
    }
    Ok(())
}

unsafe fn rotg<T: Scalar>(call: &mut Call, args: Rotg<T>) -> Checked {
    let Rotg { a, b, c, s } = args;
    call.begin([])?;
    // SAFETY: the module's rule.
    unsafe {
        let a_leads = (*a).abs1() > (*b).abs1() || (*b).is_zero();
        (*a, *c, *s) = level1::givens(*a, *b);
        // The real routines leave in `b` one number from which the rotation can be rebuilt.
        if !T::IS_COMPLEX {
            let inverse = || if (*c).is_zero() { T::Real::one() } else { T::Real::one().over(*c) };
            *b = if a_leads { *s } else { T::from_real(inverse()) };
        }
    }
    Ok(())
}

unsafe fn rotmg<T: Real>(call: &mut Call, args: Rotmg<T>) -> Checked {
    let Rotmg { d1, d2, x1, y1, param } = args;
    call.begin([])?;
    // SAFETY: the module's rule.
    unsafe {
        let (mut d, mut x) = ([*d1, *d2], *x1);
        for (index, value) in level1::modified_givens(&mut d, &mut x, y1).into_iter().enumerate() {
            value.into_iter().for_each(|value| param.add(index).write(value));
        }
        (*d1, *d2, *x1) = (d[0], d[1], x);
    }
    Ok(())
}
