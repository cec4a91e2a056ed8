//! One complex number in plain Rust, for any processor.

use num_complex::Complex;
use vitrum_base::Real;
use vitrum_service::Isa;

use super::{Arithmetic, Routine, Vector};

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Scalar<T>(Complex<T>);

impl<T: Real> Arithmetic for Scalar<T> {
    type Real = T;
    const ISA: Isa = Isa::Baseline;
    const REGISTERS: usize = 16;
    const HAS_FMA: bool = false;

    unsafe fn enter<R: Routine<Self>>(arguments: &R::Arguments, from: *const u8, to: *mut u8) {
        // SAFETY: passed on.
        unsafe { R::run(arguments, from, to) }
    }

    #[cfg_attr(optimised, inline(always))]
    unsafe fn broadcast(value: T) -> Self {
        Self(Complex::new(value, value))
    }

    #[cfg_attr(optimised, inline(always))]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }

    #[cfg_attr(optimised, inline(always))]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }

    #[cfg_attr(optimised, inline(always))]
    fn mul(self, other: Self) -> Self {
        Self(Complex::new(self.0.re * other.0.re, self.0.im * other.0.im))
    }

    #[cfg_attr(optimised, inline(always))]
    fn add_product(self, x: Self, y: Self) -> Self {
        self.add(x.mul(y))
    }

    #[cfg_attr(optimised, inline(always))]
    fn sub_product(self, x: Self, y: Self) -> Self {
        self.sub(x.mul(y))
    }
}

impl<T: Real> Vector for Scalar<T> {
    const LANES: usize = 1;

    #[cfg_attr(optimised, inline(always))]
    fn swap(self) -> Self {
        Self(Complex::new(self.0.im, self.0.re))
    }

    #[cfg_attr(optimised, inline(always))]
    fn reals(self, other: Self) -> Self {
        Self(Complex::new(self.0.re, other.0.re))
    }

    #[cfg_attr(optimised, inline(always))]
    unsafe fn times(self, factors: *const u8) -> Self {
        // SAFETY: the caller vouches for the memory.
        Self(self.0 * unsafe { Self::load(factors) }.0)
    }
}
