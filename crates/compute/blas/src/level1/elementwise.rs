//! Operations on each element, or pair of elements.

use vitrum_base::{Run, Scalar, VecMut, VecRef};

use super::pairs::{Arithmetic, Step, each};

/// Takes a step that only reads `x`.
#[inline(always)]
fn from<T: Scalar, P: Step<T>>(run: &Run, x: VecRef<T>, y: VecMut<T>, step: P) {
    const { assert!(!P::WRITES_X) };
    // SAFETY: the views have their elements.
    unsafe { each(run, x.raw(), y.raw(), step) }
}

/// Takes a step on `y` alone.
#[inline(always)]
fn within<T: Scalar>(run: &Run, y: VecMut<T>, step: impl Step<T>) {
    // SAFETY: the view has its elements, and is exclusive.
    unsafe { each(run, y.raw(), y.raw(), step) }
}

/// Takes a step that changes both.
#[inline(always)]
fn between<T: Scalar>(run: &Run, x: VecMut<T>, y: VecMut<T>, step: impl Step<T>) {
    // SAFETY: the views have their elements, and are exclusive.
    unsafe { each(run, x.raw(), y.raw(), step) }
}

/// `y = x`, or its conjugate.
#[derive(Clone, Copy)]
struct Move(bool);

impl<T: Scalar> Step<T> for Move {
    const READS: [bool; 2] = [true, false];

    #[inline(always)]
    fn take<A: Arithmetic<T>>(self, on: A, [x, _]: [A::Value; 2]) -> [A::Value; 2] {
        [x, on.conj_if(x, self.0)]
    }
}

/// `y = alpha x`, or with the conjugate of `x`.
#[derive(Clone, Copy)]
struct Scale<T>(T, bool);

impl<T: Scalar> Step<T> for Scale<T> {
    const READS: [bool; 2] = [true, false];

    #[inline(always)]
    fn take<A: Arithmetic<T>>(self, on: A, [x, _]: [A::Value; 2]) -> [A::Value; 2] {
        [x, on.times(x, self.1, self.0)]
    }
}

/// `y = alpha x`, part by part.
#[derive(Clone, Copy)]
struct ScaleReal<R>(R);

impl<T: Scalar> Step<T> for ScaleReal<T::Real> {
    const READS: [bool; 2] = [true, false];

    #[inline(always)]
    fn take<A: Arithmetic<T>>(self, on: A, [x, _]: [A::Value; 2]) -> [A::Value; 2] {
        [x, on.times_real(x, self.0)]
    }
}

/// `y += alpha x`, or with the conjugate of `x`.
#[derive(Clone, Copy)]
struct Axpy<T>(T, bool);

impl<T: Scalar> Step<T> for Axpy<T> {
    #[inline(always)]
    fn take<A: Arithmetic<T>>(self, on: A, [x, y]: [A::Value; 2]) -> [A::Value; 2] {
        [x, on.add(y, on.times(x, self.1, self.0))]
    }
}

/// The same, with `y` scaled first.
#[derive(Clone, Copy)]
struct Axpby<T>(Axpy<T>, T);

impl<T: Scalar> Step<T> for Axpby<T> {
    #[inline(always)]
    fn take<A: Arithmetic<T>>(self, on: A, [x, y]: [A::Value; 2]) -> [A::Value; 2] {
        self.0.take(on, [x, on.times(y, false, self.1)])
    }
}

#[derive(Clone, Copy)]
struct Add;

impl<T: Scalar> Step<T> for Add {
    #[inline(always)]
    fn take<A: Arithmetic<T>>(self, on: A, [x, y]: [A::Value; 2]) -> [A::Value; 2] {
        [x, on.add(y, x)]
    }
}

#[derive(Clone, Copy)]
struct Clear;

impl<T: Scalar> Step<T> for Clear {
    const READS: [bool; 2] = [false; 2];

    #[inline(always)]
    fn take<A: Arithmetic<T>>(self, _: A, zeros: [A::Value; 2]) -> [A::Value; 2] {
        zeros
    }
}

#[derive(Clone, Copy)]
struct Swap;

impl<T: Scalar> Step<T> for Swap {
    const WRITES_X: bool = true;

    #[inline(always)]
    fn take<A: Arithmetic<T>>(self, on: A, [x, y]: [A::Value; 2]) -> [A::Value; 2] {
        [on.conj_if(y, false), on.conj_if(x, false)]
    }
}

#[derive(Clone, Copy)]
struct Rotate<R>([[R; 2]; 2]);

impl<T: Scalar> Step<T> for Rotate<T::Real> {
    const WRITES_X: bool = true;

    #[inline(always)]
    fn take<A: Arithmetic<T>>(self, on: A, [x, y]: [A::Value; 2]) -> [A::Value; 2] {
        let [[a, b], [c, d]] = self.0;
        [
            on.add(on.times_real(x, a), on.times_real(y, b)),
            on.add(on.times_real(x, c), on.times_real(y, d)),
        ]
    }
}

/// `y = x`
#[inline]
pub fn copy<T: Scalar>(run: &Run, x: VecRef<T>, y: VecMut<T>) {
    from(run, x, y, Move(x.raw().conj));
}

/// `x = conj(x)`
#[doc(alias = "lacgv")]
pub fn conjugate<T: Scalar>(run: &Run, x: VecMut<T>) {
    if T::IS_COMPLEX {
        within(run, x, Move(true));
    }
}

/// `x = alpha x`. As in the reference BLAS, zero does not clear a NaN.
#[doc(alias = "scal")]
#[inline]
pub fn scale<T: Scalar>(run: &Run, alpha: T, x: VecMut<T>) {
    if !alpha.is_one() {
        within(run, x, Scale(alpha, false));
    }
}

/// `y = beta y`, where a beta of zero means that `y` is not read.
#[inline]
pub fn scale_or_clear<T: Scalar>(run: &Run, beta: T, y: VecMut<T>) {
    match beta.is_zero() {
        true => within(run, y, Clear),
        false => scale(run, beta, y),
    }
}

/// `x = alpha x`, part by part.
#[inline]
pub fn scale_real<T: Scalar>(run: &Run, alpha: T::Real, x: VecMut<T>) {
    within(run, x, ScaleReal(alpha));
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
#[inline]
pub fn swap<T: Scalar>(run: &Run, x: VecMut<T>, y: VecMut<T>) {
    between(run, x, y, Swap);
}

/// `y += x`, where `x` is not conjugated. A complex factor of 1 would make NaN of an infinity.
#[inline]
pub(crate) fn add<T: Scalar>(run: &Run, x: VecRef<T>, y: VecMut<T>) {
    from(run, x, y, Add);
}

/// `y = alpha x + y`, even for an alpha of zero.
#[inline]
pub fn axpy<T: Scalar>(run: &Run, alpha: T, x: VecRef<T>, y: VecMut<T>) {
    from(run, x, y, Axpy(alpha, x.raw().conj));
}

/// `y = alpha x + beta y`, where a zero factor means that its vector is not read.
#[inline(always)]
pub fn axpby<T: Scalar>(run: &Run, alpha: T, x: VecRef<T>, beta: T, y: VecMut<T>) {
    // Out of line, which keeps a caller small. One whose beta is always 1 has no use for it.
    #[inline(never)]
    fn other<T: Scalar>(run: &Run, alpha: T, x: VecRef<T>, beta: T, y: VecMut<T>) {
        match (alpha.is_zero(), beta.is_zero()) {
            (true, _) => scale_or_clear(run, beta, y),
            (false, true) if alpha.is_one() => copy(run, x, y),
            (false, true) => from(run, x, y, Scale(alpha, x.raw().conj)),
            (false, false) => from(run, x, y, Axpby(Axpy(alpha, x.raw().conj), beta)),
        }
    }
    match beta.is_one() {
        true if alpha.is_zero() => {}
        true => from(run, x, y, Axpy(alpha, x.raw().conj)),
        false => other(run, alpha, x, beta, y),
    }
}

/// Multiplies each pair `(x, y)` by a real 2x2 matrix, given row by row.
#[doc(alias = "rot", alias = "rotm")]
#[inline]
pub fn rotate<T: Scalar>(run: &Run, x: VecMut<T>, y: VecMut<T>, by: [[T::Real; 2]; 2]) {
    between(run, x, y, Rotate(by));
}
