//! Finds a matrix's size, and keeps it away from the ends of its type's range by powers of two.

use bytemuck::{cast, cast_slice};
use num_traits::{Float, One};
use vitrum_base::simd::{Kernel, Vectors};
use vitrum_base::{MatMut, MatRef, Real, Run, Scalar, Triangle, real, unit_scale};
use vitrum_blas::level1::scale_real;

/// The largest real or imaginary part in `a`, or in one triangle of a Hermitian `a`. It is NaN if any
/// is, and no flag is raised.
pub(crate) fn largest<T: Scalar>(run: &Run, a: MatRef<T>, triangle: Option<Triangle>) -> T::Real {
    let flip = a.prefers_rows();
    let triangle = triangle.map(|it| if flip { it.flipped() } else { it });
    let bits = run.kernel(Largest(a.transposed_if(flip), triangle));
    if size_of::<T::Real>() == 4 { cast(bits as u32) } else { cast(bits) }
}

/// Without their signs, the bits of floats are in the order of their sizes, and NaN's come last.
#[inline(always)]
fn size_bits<R: Real>(x: R) -> u64 {
    if size_of::<R>() == 4 { cast::<R, u32>(x.abs()).into() } else { cast(x.abs()) }
}

struct Largest<'a, T>(MatRef<'a, T>, Option<Triangle>);

impl<T: Scalar> Kernel for Largest<'_, T> {
    type Output = u64;

    #[inline(always)]
    fn run<S: Vectors>(self, _: S) -> u64 {
        let (Self(a, triangle), mut most) = (self, 0);
        for (at, col) in a.columns().enumerate() {
            if triangle.is_some() {
                most = most.max(size_bits(col.at(at).re()));
            }
            let col = match triangle {
                None => col,
                Some(Triangle::Lower) => col.part(at + 1..),
                Some(Triangle::Upper) => col.part(..at),
            };
            match col.into_slice() {
                Some(elements) => {
                    for &part in cast_slice::<T, T::Real>(elements) {
                        most = most.max(size_bits(part));
                    }
                }
                None => col
                    .iter()
                    .for_each(|x| most = most.max(size_bits(x.re()).max(size_bits(x.im())))),
            }
        }
        most
    }
}

/// A power of two after which sums of squares neither overflow nor lose the matrix's own digits. It is
/// 1 for nearly all, and scales down no further than it must, to spare the small elements.
#[inline]
pub(crate) fn moderating_scale<R: Real>(size: R) -> R {
    let bound: R = real(2f64.powi(if size_of::<R>() == 4 { 32 } else { 256 }));
    match size {
        _ if size > bound => unit_scale(size) * bound,
        _ if size < bound.recip() && !size.is_zero() => unit_scale(size),
        _ => R::one(),
    }
}

/// Runs `work` with `a` scaled down, if reflecting its columns could overflow on the way to a result that
/// does not. Then scales it back, or else just one triangle.
#[inline]
pub(crate) fn below_overflow<T: Scalar>(
    run: &Run,
    mut a: MatMut<T>,
    scaled: Option<Triangle>,
    work: impl FnOnce(MatMut<T>),
) {
    let (size, margin) = (largest(run, a.rb(), None), real::<T::Real>(2f64.powi(-24)));
    let is_huge = size.is_finite() && size > T::Real::max_value() * margin;
    let factor = if is_huge { margin } else { T::Real::one() };
    rescale(run, factor, a.rb_mut(), None);
    work(a.rb_mut());
    rescale(run, factor.recip(), a, scaled);
}

/// Scales `a`, or one triangle of it.
pub(crate) fn rescale<T: Scalar>(
    run: &Run,
    factor: T::Real,
    a: MatMut<T>,
    triangle: Option<Triangle>,
) {
    if factor.is_one() {
        return;
    }
    let rows = a.rows();
    for (at, col) in a.columns().enumerate() {
        match triangle {
            None => scale_real(run, factor, col),
            Some(Triangle::Lower) => scale_real(run, factor, col.part(at..)),
            Some(Triangle::Upper) => scale_real(run, factor, col.part(..rows.min(at + 1))),
        }
    }
}

/// Undoes `factor` on a list of values.
pub(crate) fn restore<R: Real>(factor: R, values: &mut [R]) {
    if !factor.is_one() {
        let inverse = factor.recip();
        values.iter_mut().for_each(|value| *value *= inverse);
    }
}

/// Undoes the factors of A and of B on the first `unknowns` rows of `b`. The rows below them hold the residual,
/// which has B's scale alone.
pub(crate) fn restore_solution<T: Scalar>(
    run: &Run,
    factors: [T::Real; 2],
    b: MatMut<T>,
    unknowns: usize,
) {
    let [mut x, residual] = b.split_rows(unknowns);
    let (up, down, one) = (factors[0], factors[1].recip(), T::Real::one());
    // X gets the two in the order that cannot leave the range unless X does.
    let factors = if (up > one) == (down > one) { [up, down] } else { [up * down, one] };
    factors.into_iter().for_each(|factor| rescale(run, factor, x.rb_mut(), None));
    rescale(run, down, residual, None);
}
