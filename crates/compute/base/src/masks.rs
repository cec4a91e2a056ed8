//! Work on some of a vector's lanes. A mask has a bit for each real lane, the first lane's lowest.
//!
//! pulp's masked loads and stores are indirect calls, which cost a short column more than its arithmetic.

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use pulp::Simd;

use crate::Real;

/// The provided methods go lane by lane.
pub trait Masks: Simd {
    /// Whether a masked store costs no more than a whole one.
    const HAS_CHEAP_MASKS: bool = false;

    /// The other lanes become zero.
    ///
    /// # Safety
    /// The mask's lanes must be readable. `from` itself may lie outside their array.
    #[inline(always)]
    unsafe fn load_where<R: Real>(self, mask: u32, from: *const R) -> R::Vector<Self> {
        let mut vector = [Zeroable::zeroed()];
        for (lane, to) in cast_slice_mut::<_, R>(&mut vector).iter_mut().enumerate() {
            if mask >> lane & 1 != 0 {
                // SAFETY: the lane is in the mask.
                *to = unsafe { from.wrapping_add(lane).read() };
            }
        }
        vector[0]
    }

    /// # Safety
    /// The mask's lanes must be writable. `to` itself may lie outside their array.
    #[inline(always)]
    unsafe fn store_where<R: Real>(self, mask: u32, to: *mut R, vector: R::Vector<Self>) {
        for (lane, &value) in cast_slice::<_, R>(&[vector]).iter().enumerate() {
            if mask >> lane & 1 != 0 {
                // SAFETY: the lane is in the mask.
                unsafe { to.wrapping_add(lane).write(value) };
            }
        }
    }

    /// `then` in the mask's lanes, and `otherwise` in the rest.
    #[inline(always)]
    fn select<R: Real>(
        self,
        mask: u32,
        [then, otherwise]: [R::Vector<Self>; 2],
    ) -> R::Vector<Self> {
        let (then, mut vector) = ([then], [otherwise]);
        for (lane, to) in cast_slice_mut::<_, R>(&mut vector).iter_mut().enumerate() {
            *to = if mask >> lane & 1 != 0 { cast_slice(&then)[lane] } else { *to };
        }
        vector[0]
    }

    /// The mask of the lanes that are equal.
    #[inline(always)]
    fn equal_lanes<R: Real>(self, x: R::Vector<Self>, y: R::Vector<Self>) -> u32 {
        let (x, y) = ([x], [y]);
        let pairs = cast_slice::<_, R>(&x).iter().zip(cast_slice::<_, R>(&y));
        pairs.enumerate().fold(0, |mask, (lane, (x, y))| mask | u32::from(x == y) << lane)
    }
}

impl Masks for pulp::Scalar128b {}
impl Masks for pulp::Scalar256b {}
#[cfg(target_arch = "aarch64")]
impl Masks for pulp::aarch64::Neon {}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use bytemuck::cast;
    use pulp::x86::{V3, V4};

    use super::{Masks, Real};

    impl Masks for V4 {
        const HAS_CHEAP_MASKS: bool = true;

        #[inline(always)]
        unsafe fn load_where<R: Real>(self, mask: u32, from: *const R) -> R::Vector<Self> {
            // SAFETY: the token proves the instructions, and they touch only the mask's lanes.
            unsafe {
                match size_of::<R>() {
                    4 => cast(_mm512_maskz_loadu_ps(mask as u16, from.cast())),
                    _ => cast(_mm512_maskz_loadu_pd(mask as u8, from.cast())),
                }
            }
        }

        #[inline(always)]
        unsafe fn store_where<R: Real>(self, mask: u32, to: *mut R, vector: R::Vector<Self>) {
            // SAFETY: as above.
            unsafe {
                match size_of::<R>() {
                    4 => _mm512_mask_storeu_ps(to.cast(), mask as u16, cast(vector)),
                    _ => _mm512_mask_storeu_pd(to.cast(), mask as u8, cast(vector)),
                }
            }
        }

        #[inline(always)]
        fn select<R: Real>(self, mask: u32, [x, y]: [R::Vector<Self>; 2]) -> R::Vector<Self> {
            match size_of::<R>() {
                4 => cast(self.avx512f._mm512_mask_blend_ps(mask as u16, cast(y), cast(x))),
                _ => cast(self.avx512f._mm512_mask_blend_pd(mask as u8, cast(y), cast(x))),
            }
        }

        #[inline(always)]
        fn equal_lanes<R: Real>(self, x: R::Vector<Self>, y: R::Vector<Self>) -> u32 {
            match size_of::<R>() {
                4 => self.avx512f._mm512_cmp_ps_mask::<_CMP_EQ_OQ>(cast(x), cast(y)).into(),
                _ => self.avx512f._mm512_cmp_pd_mask::<_CMP_EQ_OQ>(cast(x), cast(y)).into(),
            }
        }
    }

    /// AVX2's instructions look at the sign of each lane.
    #[inline(always)]
    fn in_signs<R>(simd: V3, mask: u32) -> __m256i {
        let shifts: [u32; 8] = match size_of::<R>() {
            4 => [31, 30, 29, 28, 27, 26, 25, 24],
            _ => [31, 31, 30, 30, 29, 29, 28, 28],
        };
        simd.avx2._mm256_sllv_epi32(simd.avx._mm256_set1_epi32(mask as i32), cast(shifts))
    }

    impl Masks for V3 {
        #[inline(always)]
        unsafe fn load_where<R: Real>(self, mask: u32, from: *const R) -> R::Vector<Self> {
            // SAFETY: the token proves the instruction, and it touches only the mask's lanes.
            cast(unsafe { _mm256_maskload_ps(from.cast(), in_signs::<R>(self, mask)) })
        }

        #[inline(always)]
        unsafe fn store_where<R: Real>(self, mask: u32, to: *mut R, vector: R::Vector<Self>) {
            let mask = in_signs::<R>(self, mask);
            // SAFETY: as above.
            unsafe {
                match size_of::<R>() {
                    4 => _mm256_maskstore_ps(to.cast(), mask, cast(vector)),
                    _ => _mm256_maskstore_pd(to.cast(), mask, cast(vector)),
                }
            }
        }

        #[inline(always)]
        fn select<R: Real>(self, mask: u32, [x, y]: [R::Vector<Self>; 2]) -> R::Vector<Self> {
            cast(self.avx._mm256_blendv_ps(cast(y), cast(x), cast(in_signs::<R>(self, mask))))
        }

        #[inline(always)]
        fn equal_lanes<R: Real>(self, x: R::Vector<Self>, y: R::Vector<Self>) -> u32 {
            let avx = self.avx;
            (match size_of::<R>() {
                4 => avx._mm256_movemask_ps(avx._mm256_cmp_ps::<_CMP_EQ_OQ>(cast(x), cast(y))),
                _ => avx._mm256_movemask_pd(avx._mm256_cmp_pd::<_CMP_EQ_OQ>(cast(x), cast(y))),
            }) as u32
        }
    }
}
