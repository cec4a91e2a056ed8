//! Operations on each element, or pair of elements. The compiler vectorises them for each level.

use crate::simd::{VectorTask, Vectors};
use crate::{Run, Scalar, Vector};

struct Each<F>(usize, F);

impl<F: Fn(usize)> VectorTask for Each<F> {
    type Output = ();

    #[inline(always)]
    unsafe fn run<S: Vectors>(self, _: S) {
        for index in 0..self.0 {
            self.1(index);
        }
    }
}

/// Calls `step` with the addresses of each pair. Strides of zero see the pairs in order.
#[inline(always)]
fn zip<T: Scalar>(
    run: &Run,
    x: Vector<T>,
    y: Vector<T>,
    step: impl Fn(*mut T, *mut T) + Copy + Sync,
) {
    if x.stride != 1 || y.stride != 1 {
        return (0..y.len).for_each(|index| step(x.at(index), y.at(index)));
    }
    // Programs do pass overlapping vectors, which only one thread can take in order.
    let apart = x.start.addr().abs_diff(y.start.addr());
    let in_order = apart != 0 && apart < y.len * size_of::<T>();
    let cycles = if in_order { 0 } else { y.len * size_of::<T>() / 16 };
    let in_range = move |run: &Run, x: *mut T, y: *mut T, len| {
        let pair = move |index| step(x.wrapping_add(index), y.wrapping_add(index));
        // SAFETY: the task itself touches no memory.
        unsafe { run.vectorized(Each(len, pair)) };
    };
    // Unlike `divide`, this makes no closure for one thread, whose copies a short call would feel.
    match run.target.threads_for(cycles as u64) {
        1 => in_range(run, x.start, y.start, y.len),
        threads => run.divide_among(threads, y.len, 64, move |run, range| {
            in_range(run, x.at(range.start), y.at(range.start), range.len());
        }),
    }
}

/// `y = f(x)`, where `y` is not read and may be `x`.
#[inline(always)]
pub unsafe fn update_with<T: Scalar>(
    run: &Run,
    x: Vector<T>,
    y: Vector<T>,
    f: impl Fn(T) -> T + Copy + Sync,
) {
    let conj = x.conj;
    // SAFETY: the rule of `View`.
    zip(run, x, y, move |from, to| unsafe { to.write(f(from.read().conj_if(conj))) });
}

/// `y = x`
pub unsafe fn copy<T: Scalar>(run: &Run, x: Vector<T>, y: Vector<T>) {
    // SAFETY: passed on.
    unsafe { update_with(run, x, y, |x| x) }
}

/// `x = alpha x`. As in the reference BLAS, zero does not clear a NaN.
pub unsafe fn scale<T: Scalar>(run: &Run, alpha: T, x: Vector<T>) {
    if !alpha.is_one() {
        // SAFETY: the rule of `View`.
        zip(run, x, x, move |_, x| unsafe { *x *= alpha });
    }
}

/// `x = alpha x`, part by part.
pub unsafe fn scale_real<T: Scalar>(run: &Run, alpha: T::Real, x: Vector<T>) {
    // SAFETY: the rule of `View`.
    zip(run, x, x, move |_, x| unsafe { *x = x.read().times_real(alpha) });
}

/// `x = x / divisor`
pub unsafe fn divide<T: Scalar>(run: &Run, x: Vector<T>, divisor: T) {
    // SAFETY: the rule of `View`.
    unsafe {
        match divisor.safe_reciprocal() {
            Some(reciprocal) => scale(run, reciprocal, x),
            None => (0..x.len).for_each(|index| *x.at(index) = x.get(index).over(divisor)),
        }
    }
}

/// Exchanges `x` and `y`.
pub unsafe fn swap<T: Scalar>(run: &Run, x: Vector<T>, y: Vector<T>) {
    // SAFETY: the rule of `View`.
    zip(run, x, y, |x, y| unsafe { (*x, *y) = (*y, *x) });
}

/// `y = alpha x + y`, even for an alpha of zero.
#[inline]
pub unsafe fn axpy<T: Scalar>(run: &Run, alpha: T, x: Vector<T>, y: Vector<T>) {
    let conj = x.conj;
    // SAFETY: the rule of `View`.
    zip(run, x, y, move |x, y| unsafe { *y += alpha * x.read().conj_if(conj) });
}

/// `y = alpha x + beta y`, where a zero factor means that its vector is not read.
pub unsafe fn axpby<T: Scalar>(run: &Run, alpha: T, x: Vector<T>, beta: T, y: Vector<T>) {
    // SAFETY: the rule of `View`.
    unsafe {
        match (alpha.is_zero(), beta.is_zero()) {
            (true, true) => zip(run, y, y, |_, y| y.write(T::zero())),
            (true, false) => scale(run, beta, y),
            (false, true) if alpha.is_one() => copy(run, x, y),
            (false, true) => update_with(run, x, y, move |x| alpha * x),
            (false, false) if beta.is_one() => axpy(run, alpha, x, y),
            (false, false) => {
                let conj = x.conj;
                zip(run, x, y, move |x, y| *y = alpha * x.read().conj_if(conj) + beta * *y);
            }
        }
    }
}

/// Multiplies each pair `(x, y)` by a real 2x2 matrix, given row by row.
pub unsafe fn rotate<T: Scalar>(run: &Run, x: Vector<T>, y: Vector<T>, by: [[T::Real; 2]; 2]) {
    let combine = |[a, b]: [T::Real; 2], x: T, y: T| x.times_real(a) + y.times_real(b);
    // SAFETY: the rule of `View`.
    zip(run, x, y, move |x, y| unsafe {
        (*x, *y) = (combine(by[0], *x, *y), combine(by[1], *x, *y));
    });
}
