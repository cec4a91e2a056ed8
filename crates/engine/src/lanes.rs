//! Vectors of real or complex numbers. Complex ones lie in real vectors, parts interleaved.

use std::marker::PhantomData;

use pulp::bytemuck::{Zeroable, cast_slice_mut};

use crate::simd::Vectors;
use crate::{Element, Scalar};

pub(crate) type Register<T, S> = <<T as Scalar>::Real as Element>::Vector<S>;

#[derive(Clone, Copy)]
pub(crate) struct Lanes<T: Scalar, S: Vectors> {
    pub simd: S,
    /// -1 in the real lanes and 1 in the imaginary ones.
    signs: Register<T, S>,
    scalar: PhantomData<T>,
}

impl<T: Scalar, S: Vectors> Lanes<T, S> {
    pub const COUNT: usize = size_of::<Register<T, S>>() / size_of::<T>();

    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let (mut signs, one) = ([Self::zero()], num_traits::one::<T::Real>());
        cast_slice_mut::<_, T>(&mut signs).fill(T::from_parts(-one, one));
        Self { simd, signs: signs[0], scalar: PhantomData }
    }

    #[inline(always)]
    pub fn zero() -> Register<T, S> {
        Zeroable::zeroed()
    }

    #[inline(always)]
    pub unsafe fn load(from: *const T) -> Register<T, S> {
        // SAFETY: the caller vouches for `COUNT` elements.
        unsafe { from.cast::<Register<T, S>>().read_unaligned() }
    }

    #[inline(always)]
    pub unsafe fn store(to: *mut T, value: Register<T, S>) {
        // SAFETY: the caller vouches for `COUNT` elements.
        unsafe { to.cast::<Register<T, S>>().write_unaligned(value) }
    }

    /// `x * factor + sum`
    #[inline(always)]
    pub fn multiply_add(self, x: Register<T, S>, factor: T, sum: Register<T, S>) -> Register<T, S> {
        let sum = self.multiply_add_real(x, factor.re(), sum);
        if !T::IS_COMPLEX {
            return sum;
        }
        let times_i = T::Real::vector_mul(self.simd, T::Real::swap_pairs(self.simd, x), self.signs);
        self.multiply_add_real(times_i, factor.im(), sum)
    }

    #[inline(always)]
    pub fn multiply_add_real(
        self,
        x: Register<T, S>,
        factor: T::Real,
        sum: Register<T, S>,
    ) -> Register<T, S> {
        self.simd.multiply_add::<T::Real>(x, T::Real::splat(self.simd, factor), sum)
    }
}
