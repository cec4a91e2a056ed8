//! Operations on each element, or pair of elements. The compiler vectorises them for each level.

use vitrum_base::simd::{VectorTask, Vectors};
use vitrum_base::{RawVec, Run, Scalar, VecMut, VecRef};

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
///
/// Each address is that of an element of its view, which is why the steps below are sound.
#[inline(always)]
fn zip<T: Scalar>(
    run: &Run,
    x: RawVec<T>,
    y: RawVec<T>,
    step: impl Fn(*mut T, *mut T) + Copy + Sync,
) {
    assert!(x.len == y.len, "the lengths differ");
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
    // `Run::divide` would build a closure even for one thread, and a short call would feel that.
    match run.target.threads_for(cycles as u64) {
        1 => in_range(run, x.start, y.start, y.len),
        threads => run.divide_among(threads, y.len, 64, move |run, range| {
            in_range(run, x.at(range.start), y.at(range.start), range.len());
        }),
    }
}

/// `y = f(x)`, where `y` is not read.
#[inline(always)]
fn map<T: Scalar>(run: &Run, x: VecRef<T>, y: VecMut<T>, f: impl Fn(T) -> T + Copy + Sync) {
    let conj = x.raw().conj;
    // SAFETY: see `zip`.
    zip(run, x.raw(), y.raw(), move |x, y| unsafe { y.write(f(x.read().conj_if(conj))) });
}

/// `y = f(x, y)`
#[inline(always)]
fn combine<T: Scalar>(run: &Run, x: VecRef<T>, y: VecMut<T>, f: impl Fn(T, T) -> T + Copy + Sync) {
    let conj = x.raw().conj;
    // SAFETY: see `zip`.
    zip(run, x.raw(), y.raw(), move |x, y| unsafe { *y = f(x.read().conj_if(conj), *y) });
}

/// `x = f(x)`
#[inline(always)]
fn update<T: Scalar>(run: &Run, x: VecMut<T>, f: impl Fn(T) -> T + Copy + Sync) {
    // SAFETY: see `zip`.
    zip(run, x.raw(), x.raw(), move |_, x| unsafe { *x = f(*x) });
}

/// `y = x`
pub fn copy<T: Scalar>(run: &Run, x: VecRef<T>, y: VecMut<T>) {
    map(run, x, y, |x| x);
}

/// `x = conj(x)`
#[doc(alias = "lacgv")]
pub fn conjugate<T: Scalar>(run: &Run, x: VecMut<T>) {
    if T::IS_COMPLEX {
        update(run, x, |x| x.conj_if(true));
    }
}

/// `x = alpha x`. As in the reference BLAS, zero does not clear a NaN.
#[doc(alias = "scal")]
pub fn scale<T: Scalar>(run: &Run, alpha: T, x: VecMut<T>) {
    if !alpha.is_one() {
        update(run, x, move |mut x| {
            x *= alpha;
            x
        });
    }
}

/// `y = beta y`, where a beta of zero means that `y` is not read.
#[inline]
pub fn scale_or_clear<T: Scalar>(run: &Run, beta: T, y: VecMut<T>) {
    match beta.is_zero() {
        // SAFETY: see `zip`.
        true => zip(run, y.raw(), y.raw(), |_, y| unsafe { y.write(T::zero()) }),
        false => scale(run, beta, y),
    }
}

/// `x = alpha x`, part by part.
pub fn scale_real<T: Scalar>(run: &Run, alpha: T::Real, x: VecMut<T>) {
    update(run, x, move |x| x.times_real(alpha));
}

/// `x = x / divisor`
#[doc(alias = "rscl")]
pub fn divide<T: Scalar>(run: &Run, mut x: VecMut<T>, divisor: T) {
    match divisor.safe_reciprocal() {
        Some(reciprocal) => scale(run, reciprocal, x),
        None => (0..x.len()).for_each(|index| x[index] = x[index].over(divisor)),
    }
}

/// Exchanges `x` and `y`.
pub fn swap<T: Scalar>(run: &Run, x: VecMut<T>, y: VecMut<T>) {
    // SAFETY: see `zip`.
    zip(run, x.raw(), y.raw(), |x, y| unsafe { (*x, *y) = (*y, *x) });
}

/// `y = alpha x + y`, even for an alpha of zero.
#[inline]
pub fn axpy<T: Scalar>(run: &Run, alpha: T, x: VecRef<T>, y: VecMut<T>) {
    combine(run, x, y, move |x, y| y + alpha * x);
}

/// `y = alpha x + beta y`, where a zero factor means that its vector is not read.
#[inline(always)]
pub fn axpby<T: Scalar>(run: &Run, alpha: T, x: VecRef<T>, beta: T, y: VecMut<T>) {
    // Both are out of line, which keeps a caller small. One whose beta is always 1 skips the rest.
    #[inline(never)]
    fn adding<T: Scalar>(run: &Run, alpha: T, x: VecRef<T>, y: VecMut<T>) {
        axpy(run, alpha, x, y);
    }
    #[inline(never)]
    fn other<T: Scalar>(run: &Run, alpha: T, x: VecRef<T>, beta: T, y: VecMut<T>) {
        match (alpha.is_zero(), beta.is_zero()) {
            (true, _) => scale_or_clear(run, beta, y),
            (false, true) if alpha.is_one() => copy(run, x, y),
            (false, true) => map(run, x, y, move |x| alpha * x),
            (false, false) => combine(run, x, y, move |x, y| alpha * x + beta * y),
        }
    }
    match beta.is_one() && !alpha.is_zero() {
        true => adding(run, alpha, x, y),
        false => other(run, alpha, x, beta, y),
    }
}

/// Multiplies each pair `(x, y)` by a real 2x2 matrix, given row by row.
#[doc(alias = "rot", alias = "rotm")]
pub fn rotate<T: Scalar>(run: &Run, x: VecMut<T>, y: VecMut<T>, by: [[T::Real; 2]; 2]) {
    let mix = |[a, b]: [T::Real; 2], x: T, y: T| x.times_real(a) + y.times_real(b);
    // SAFETY: see `zip`.
    zip(run, x.raw(), y.raw(), move |x, y| unsafe {
        (*x, *y) = (mix(by[0], *x, *y), mix(by[1], *x, *y));
    });
}
