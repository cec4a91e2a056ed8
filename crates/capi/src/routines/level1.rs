//! BLAS level 1. It has no invalid arguments: a length below 1 means that there is nothing to do.

use num_traits::{One, Zero};
use vitrum_base::{Real, Scalar, VecRef};
use vitrum_blas::level1;
use vitrum_service::log::tap;

use super::{operations, vector};
use crate::abi::{Abi, Call, Checked};

/// Some routines also do nothing for an increment below 1.
fn forwards_only(n: usize, increment: i64) -> usize {
    if increment > 0 { n } else { 0 }
}

pub unsafe fn swap<T: Scalar>(
    call: &mut Call,
    n: usize,
    x: *mut T,
    incx: i64,
    y: *mut T,
    incy: i64,
) -> Checked {
    // SAFETY: the module's rule.
    unsafe { level1::swap(call.begin_moving::<T>(2 * n)?, vector(x, n, incx), vector(y, n, incy)) };
    Ok(())
}

pub unsafe fn copy<T: Scalar>(
    call: &mut Call,
    n: usize,
    x: *mut T,
    incx: i64,
    y: *mut T,
    incy: i64,
) -> Checked {
    // SAFETY: the module's rule.
    unsafe { level1::copy(call.begin_moving::<T>(2 * n)?, vector(x, n, incx), vector(y, n, incy)) };
    Ok(())
}

pub unsafe fn scal<T: Scalar>(
    call: &mut Call,
    n: usize,
    alpha: T,
    x: *mut T,
    incx: i64,
) -> Checked {
    let n = forwards_only(n, incx);
    // SAFETY: the module's rule.
    unsafe { level1::scale(call.begin::<T>(n, n)?, alpha, vector(x, n, incx)) };
    Ok(())
}

pub unsafe fn scal_real<T: Scalar>(
    call: &mut Call,
    n: usize,
    alpha: T::Real,
    x: *mut T,
    incx: i64,
) -> Checked {
    let n = forwards_only(n, incx);
    // SAFETY: the module's rule.
    unsafe { level1::scale_real(call.begin::<T::Real>(2 * n, 2 * n)?, alpha, vector(x, n, incx)) };
    Ok(())
}

pub unsafe fn axpy<T: Scalar>(
    call: &mut Call,
    n: usize,
    alpha: T,
    x: *mut T,
    incx: i64,
    y: *mut T,
    incy: i64,
) -> Checked {
    // SAFETY: passed on.
    unsafe { axpby(call, n, alpha, x, incx, T::one(), y, incy) }
}

pub unsafe fn axpby<T: Scalar>(
    call: &mut Call,
    n: usize,
    alpha: T,
    x: *mut T,
    incx: i64,
    beta: T,
    y: *mut T,
    incy: i64,
) -> Checked {
    let run = call.begin::<T>(operations(alpha, [if beta.is_one() { 2 } else { 3 }, n]), 2 * n)?;
    // SAFETY: the module's rule.
    unsafe { level1::axpby(run, alpha, vector(x, n, incx), beta, vector(y, n, incy)) };
    Ok(())
}

pub unsafe fn dot<T: Scalar, const CONJ: bool>(
    call: &mut Call,
    n: usize,
    x: *mut T,
    incx: i64,
    y: *mut T,
    incy: i64,
) -> Checked<T> {
    // SAFETY: the module's rule.
    let (x, y): (VecRef<T>, _) = unsafe { (vector(x, n, incx), vector(y, n, incy)) };
    Ok(level1::dot(call.begin::<T>(2 * n, 2 * n)?, x.conj_if(CONJ), y))
}

/// The usual call of a real `dot`: contiguous, and with no record to write. For vectors in the L1 cache, the
/// general path's preparations would be a tenth of the time.
#[inline(always)]
pub unsafe fn quiet_dot<T: Real>(
    abi: Abi,
    n: i64,
    x: *mut T,
    incx: i64,
    y: *mut T,
    incy: i64,
) -> Option<T> {
    if n < 0 || incx != 1 || incy != 1 || x.is_null() || y.is_null() {
        return None;
    }
    let watch = Some(tap::watch()).filter(|watch| !watch.needs_record)?;
    let call = Call::new(abi).ok()?;
    // SAFETY: the module's rule.
    let [x, y] = [x, y].map(|start| unsafe { vector(start, n as usize, 1) });
    level1::try_usual_dot(&call.run, x, y).inspect(|_| call.sign(watch))
}

/// Sums in double precision.
pub unsafe fn dsdot(
    call: &mut Call,
    n: usize,
    x: *mut f32,
    incx: i64,
    y: *mut f32,
    incy: i64,
) -> Checked<f64> {
    // SAFETY: the module's rule.
    let (x, y) = unsafe { (vector(x, n, incx), vector(y, n, incy)) };
    Ok(level1::dot_in_double(call.begin::<f32>(2 * n, 2 * n)?, x, y))
}

pub unsafe fn sdsdot(
    call: &mut Call,
    n: usize,
    sb: f32,
    x: *mut f32,
    incx: i64,
    y: *mut f32,
    incy: i64,
) -> Checked<f32> {
    // SAFETY: passed on.
    Ok((f64::from(sb) + unsafe { dsdot(call, n, x, incx, y, incy) }?) as f32)
}

pub unsafe fn nrm2<T: Scalar>(call: &mut Call, n: usize, x: *mut T, incx: i64) -> Checked<T::Real> {
    let run = call.begin::<T::Real>(2 * n * T::PARTS, n * T::PARTS)?;
    // SAFETY: the module's rule.
    Ok(unsafe { level1::norm(run, vector(x, n, incx)) })
}

pub unsafe fn asum<T: Scalar>(call: &mut Call, n: usize, x: *mut T, incx: i64) -> Checked<T::Real> {
    let n = forwards_only(n, incx);
    let run = call.begin::<T::Real>(n * T::PARTS, n * T::PARTS)?;
    // SAFETY: the module's rule.
    Ok(unsafe { level1::abs_sum(run, vector(x, n, incx)) })
}

pub unsafe fn iamax<T: Scalar>(
    call: &mut Call,
    n: usize,
    x: *mut T,
    incx: i64,
) -> Checked<Option<usize>> {
    let n = forwards_only(n, incx);
    let run = call.begin_moving::<T>(n)?;
    // SAFETY: the module's rule.
    Ok((n > 0).then(|| unsafe { level1::largest(run, vector(x, n, incx)) }))
}

pub unsafe fn cabs1<T: Scalar>(call: &mut Call, z: T) -> Checked<T::Real> {
    call.begin::<T::Real>(1, 2)?;
    Ok(z.abs1())
}

pub unsafe fn rot<T: Scalar>(
    call: &mut Call,
    n: usize,
    x: *mut T,
    incx: i64,
    y: *mut T,
    incy: i64,
    c: T::Real,
    s: T::Real,
) -> Checked {
    let run = call.begin::<T::Real>(6 * n * T::PARTS, 2 * n * T::PARTS)?;
    // SAFETY: the module's rule.
    unsafe { level1::rotate(run, vector(x, n, incx), vector(y, n, incy), [[c, s], [-s, c]]) };
    Ok(())
}

pub unsafe fn rotm<T: Real>(
    call: &mut Call,
    n: usize,
    x: *mut T,
    incx: i64,
    y: *mut T,
    incy: i64,
    param: *mut T,
) -> Checked {
    let run = call.begin::<T>(6 * n, 2 * n)?;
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

pub unsafe fn rotg<T: Scalar>(
    call: &mut Call,
    a: *mut T,
    b: *mut T,
    c: *mut T::Real,
    s: *mut T,
) -> Checked {
    call.begin_moving::<T>(4)?;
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

pub unsafe fn rotmg<T: Real>(
    call: &mut Call,
    d1: *mut T,
    d2: *mut T,
    x1: *mut T,
    y1: T,
    param: *mut T,
) -> Checked {
    call.begin_moving::<T>(9)?;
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
