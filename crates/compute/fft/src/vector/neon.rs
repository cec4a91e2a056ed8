//! NEON. Types are named by their register and their real numbers.

use std::arch::aarch64::*;

use vitrum_service::Isa;

use super::{Arithmetic, Routine, Vector, register};

register! {
    Quad64(float64x2_t) of f64, Neon, "neon", 32,
    [vdupq_n_f64, vaddq_f64, vsubq_f64, vmulq_f64], fma = true,
    |sum, x, y| [vfmaq_f64(sum, x, y), vfmsq_f64(sum, x, y)]
}
register! {
    Quad32(float32x4_t) of f32, Neon, "neon", 32,
    [vdupq_n_f32, vaddq_f32, vsubq_f32, vmulq_f32], fma = true,
    |sum, x, y| [vfmaq_f32(sum, x, y), vfmsq_f32(sum, x, y)]
}
register! {
    Double32(float32x2_t) of f32, Neon, "neon", 32,
    [vdup_n_f32, vadd_f32, vsub_f32, vmul_f32], fma = true,
    |sum, x, y| [vfma_f32(sum, x, y), vfms_f32(sum, x, y)]
}

/// Names the instructions of a complex product.
macro_rules! product {
    ($evens:ident, $odds:ident, $negate:ident) => {
        #[cfg_attr(optimised, inline(always))]
        unsafe fn times(self, factors: *const u8) -> Self {
            // SAFETY: a value exists, and the caller vouches for the memory.
            unsafe {
                let factors = Self::load(factors).0;
                let (re, im) = ($evens(factors, factors), $odds($negate(factors), factors));
                self.mul(Self(re)).add_product(self.swap(), Self(im))
            }
        }
    };
}

impl Vector for Quad64 {
    const LANES: usize = 1;

    register!(@ reals(self, other) vuzp1q_f64(self.0, other.0));
    register!(@ swap(self) vextq_f64::<1>(self.0, self.0));
    product!(vtrn1q_f64, vtrn2q_f64, vnegq_f64);
}

impl Vector for Quad32 {
    const LANES: usize = 2;

    register!(@ reals(self, other) vuzp1q_f32(self.0, other.0));
    register!(@ swap(self) vrev64q_f32(self.0));
    register!(@ reverse(self) vextq_f32::<2>(self.0, self.0));
    product!(vtrn1q_f32, vtrn2q_f32, vnegq_f32);

    #[cfg_attr(optimised, inline(always))]
    unsafe fn transpose(from: *const Self, to: *mut Self) {
        // SAFETY: values exist, and the caller vouches for the memory.
        unsafe {
            let [Self(a), Self(b)] = *from.cast();
            *to.cast() = [
                vcombine_f32(vget_low_f32(a), vget_low_f32(b)),
                vcombine_f32(vget_high_f32(a), vget_high_f32(b)),
            ];
        }
    }
}

impl Vector for Double32 {
    const LANES: usize = 1;

    register!(@ reals(self, other) vuzp1_f32(self.0, other.0));
    register!(@ swap(self) vrev64_f32(self.0));
    product!(vtrn1_f32, vtrn2_f32, vneg_f32);
}
