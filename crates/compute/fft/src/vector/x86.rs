//! AVX-512, AVX2 with FMA, and SSE2. Types are named by their register and their real numbers.

use std::arch::x86_64::*;

use vitrum_service::Isa;

use super::{Arithmetic, Routine, Vector, register};

register! {
    Zmm64(__m512d) of f64, Avx512Core, "avx512f", 32,
    [_mm512_set1_pd, _mm512_add_pd, _mm512_sub_pd, _mm512_mul_pd], fma = true,
    |sum, x, y| [_mm512_fmadd_pd(x, y, sum), _mm512_fnmadd_pd(x, y, sum)]
}
register! {
    Zmm32(__m512) of f32, Avx512Core, "avx512f", 32,
    [_mm512_set1_ps, _mm512_add_ps, _mm512_sub_ps, _mm512_mul_ps], fma = true,
    |sum, x, y| [_mm512_fmadd_ps(x, y, sum), _mm512_fnmadd_ps(x, y, sum)]
}
register! {
    Ymm64(__m256d) of f64, Avx2, "avx2,fma", 16,
    [_mm256_set1_pd, _mm256_add_pd, _mm256_sub_pd, _mm256_mul_pd], fma = true,
    |sum, x, y| [_mm256_fmadd_pd(x, y, sum), _mm256_fnmadd_pd(x, y, sum)]
}
register! {
    Ymm32(__m256) of f32, Avx2, "avx2,fma", 16,
    [_mm256_set1_ps, _mm256_add_ps, _mm256_sub_ps, _mm256_mul_ps], fma = true,
    |sum, x, y| [_mm256_fmadd_ps(x, y, sum), _mm256_fnmadd_ps(x, y, sum)]
}
register! {
    FmaXmm64(__m128d) of f64, Avx2, "avx2,fma", 16,
    [_mm_set1_pd, _mm_add_pd, _mm_sub_pd, _mm_mul_pd], fma = true,
    |sum, x, y| [_mm_fmadd_pd(x, y, sum), _mm_fnmadd_pd(x, y, sum)]
}
register! {
    Xmm64(__m128d) of f64, Baseline, "sse2", 16,
    [_mm_set1_pd, _mm_add_pd, _mm_sub_pd, _mm_mul_pd], fma = false,
    |sum, x, y| [_mm_add_pd(sum, _mm_mul_pd(x, y)), _mm_sub_pd(sum, _mm_mul_pd(x, y))]
}
register! {
    Xmm32(__m128) of f32, Baseline, "sse2", 16,
    [_mm_set1_ps, _mm_add_ps, _mm_sub_ps, _mm_mul_ps], fma = false,
    |sum, x, y| [_mm_add_ps(sum, _mm_mul_ps(x, y)), _mm_sub_ps(sum, _mm_mul_ps(x, y))]
}
register! {
    HalfXmm32(__m128) of f32, Baseline, "sse2", 16,
    [_mm_set1_ps, _mm_add_ps, _mm_sub_ps, _mm_mul_ps], fma = false,
    |sum, x, y| [_mm_add_ps(sum, _mm_mul_ps(x, y)), _mm_sub_ps(sum, _mm_mul_ps(x, y))]
}

/// Names the instructions of a complex product. `$re` duplicates the factors' real parts, and `$im`
/// their imaginary ones when it loads from `$offset` bytes on.
macro_rules! fused_products {
    ($subtract_add:ident, [$re:ident, $im:ident at $offset:literal]) => {
        #[cfg_attr(optimised, inline(always))]
        unsafe fn times(self, factors: *const u8) -> Self {
            // SAFETY: a value exists, and the caller vouches for the memory.
            unsafe {
                let (re, im) =
                    ($re(Self::load(factors).0), $im(Self::load(factors.add($offset)).0));
                Self($subtract_add(self.0, re, self.swap().mul(Self(im)).0))
            }
        }

        #[cfg_attr(optimised, inline(always))]
        fn times_one(self, [re, im]: [Self::Real; 2]) -> Self {
            // SAFETY: a value exists, so the processor has the ISA.
            unsafe {
                let (re, im) = (Self::broadcast(re), Self::broadcast(im));
                Self($subtract_add(self.0, re.0, self.swap().mul(im).0))
            }
        }
    };
}

impl Vector for Zmm64 {
    const LANES: usize = 4;

    register!(@ reals(self, other) {
        _mm512_permutex2var_pd(self.0, _mm512_setr_epi64(0, 2, 4, 6, 8, 10, 12, 14), other.0)
    });
    register!(@ swap(self) _mm512_permute_pd::<0x55>(self.0));
    register!(@ reverse(self) _mm512_shuffle_f64x2::<0x1b>(self.0, self.0));
    // The load unit duplicates even elements for nothing, but not odd ones.
    fused_products!(_mm512_fmaddsub_pd, [_mm512_movedup_pd, _mm512_movedup_pd at 8]);

    #[cfg_attr(optimised, inline(always))]
    unsafe fn transpose(from: *const Self, to: *mut Self) {
        // SAFETY: values exist, and the caller vouches for the memory.
        unsafe {
            *to.cast() = transpose_quarters(*from.cast());
        }
    }
}

/// Transposes a square of 128-bit elements.
#[inline]
#[target_feature(enable = "avx512f")]
fn transpose_quarters([a, b, c, d]: [__m512d; 4]) -> [__m512d; 4] {
    let (even, odd) = (_mm512_shuffle_f64x2::<0x88>, _mm512_shuffle_f64x2::<0xdd>);
    let [a, b, c, d] = [even(a, b), odd(a, b), even(c, d), odd(c, d)];
    [even(a, c), even(b, d), odd(a, c), odd(b, d)]
}

impl Vector for Zmm32 {
    const LANES: usize = 8;

    register!(@ reals(self, other) {
        let order = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
        _mm512_permutex2var_ps(self.0, order, other.0)
    });
    register!(@ swap(self) _mm512_permute_ps::<0xb1>(self.0));
    register!(@ reverse(self) {
        let order = _mm512_setr_epi64(7, 6, 5, 4, 3, 2, 1, 0);
        _mm512_castpd_ps(_mm512_permutexvar_pd(order, _mm512_castps_pd(self.0)))
    });
    fused_products!(_mm512_fmaddsub_ps, [_mm512_moveldup_ps, _mm512_movehdup_ps at 0]);

    #[cfg_attr(optimised, inline(always))]
    unsafe fn transpose(from: *const Self, to: *mut Self) {
        // SAFETY: values exist, and the caller vouches for the memory.
        unsafe {
            let [a, b, c, d, e, f, g, h] = *from.cast::<[__m512d; 8]>();
            let (low, high) = (_mm512_unpacklo_pd, _mm512_unpackhi_pd);
            let [r0, r2, r4, r6] = transpose_quarters([low(a, b), low(c, d), low(e, f), low(g, h)]);
            let [r1, r3, r5, r7] =
                transpose_quarters([high(a, b), high(c, d), high(e, f), high(g, h)]);
            *to.cast() = [r0, r1, r2, r3, r4, r5, r6, r7];
        }
    }
}

impl Vector for Ymm64 {
    const LANES: usize = 2;

    register!(@ reals(self, other) _mm256_permute4x64_pd::<0xd8>(_mm256_unpacklo_pd(self.0, other.0)));
    register!(@ swap(self) _mm256_permute_pd::<0x5>(self.0));
    register!(@ reverse(self) _mm256_permute2f128_pd::<1>(self.0, self.0));
    fused_products!(_mm256_fmaddsub_pd, [_mm256_movedup_pd, _mm256_movedup_pd at 8]);

    #[cfg_attr(optimised, inline(always))]
    unsafe fn transpose(from: *const Self, to: *mut Self) {
        // SAFETY: values exist, and the caller vouches for the memory.
        unsafe {
            let [Self(a), Self(b)] = *from.cast();
            *to.cast() =
                [_mm256_permute2f128_pd::<0x20>(a, b), _mm256_permute2f128_pd::<0x31>(a, b)];
        }
    }
}

impl Vector for Ymm32 {
    const LANES: usize = 4;

    register!(@ reals(self, other) {
        let pairs = _mm256_castps_pd(_mm256_shuffle_ps::<0x88>(self.0, other.0));
        _mm256_castpd_ps(_mm256_permute4x64_pd::<0xd8>(pairs))
    });
    register!(@ swap(self) _mm256_permute_ps::<0xb1>(self.0));
    register!(@ reverse(self) _mm256_castpd_ps(_mm256_permute4x64_pd::<0x1b>(_mm256_castps_pd(self.0))));
    fused_products!(_mm256_fmaddsub_ps, [_mm256_moveldup_ps, _mm256_movehdup_ps at 0]);

    #[cfg_attr(optimised, inline(always))]
    unsafe fn transpose(from: *const Self, to: *mut Self) {
        // SAFETY: values exist, and the caller vouches for the memory.
        unsafe {
            let [a, b, c, d] = *from.cast::<[__m256; 4]>();
            let (even, odd) = (_mm256_shuffle_ps::<0x44>, _mm256_shuffle_ps::<0xee>);
            let (low, high) = (_mm256_permute2f128_ps::<0x20>, _mm256_permute2f128_ps::<0x31>);
            let [a, b, c, d] = [even(a, b), odd(a, b), even(c, d), odd(c, d)];
            *to.cast() = [low(a, c), low(b, d), high(a, c), high(b, d)];
        }
    }
}

impl Vector for FmaXmm64 {
    const LANES: usize = 1;

    register!(@ reals(self, other) _mm_unpacklo_pd(self.0, other.0));
    register!(@ swap(self) _mm_permute_pd::<1>(self.0));

    #[cfg_attr(optimised, inline(always))]
    unsafe fn times(self, factors: *const u8) -> Self {
        // SAFETY: a value exists, and the caller vouches for the memory.
        unsafe {
            let [re, im] = *factors.cast::<[f64; 2]>();
            Self(_mm_fmaddsub_pd(
                self.0,
                _mm_set1_pd(re),
                _mm_mul_pd(self.swap().0, _mm_set1_pd(im)),
            ))
        }
    }
}

impl Vector for Xmm64 {
    const LANES: usize = 1;

    register!(@ reals(self, other) _mm_unpacklo_pd(self.0, other.0));
    register!(@ swap(self) _mm_shuffle_pd::<1>(self.0, self.0));

    #[cfg_attr(optimised, inline(always))]
    unsafe fn times(self, factors: *const u8) -> Self {
        // SAFETY: a value exists, and the caller vouches for the memory.
        unsafe {
            let factors = Self::load(factors).0;
            let (re, im) = (_mm_unpacklo_pd(factors, factors), _mm_unpackhi_pd(factors, factors));
            self.mul(Self(re))
                .add_product(self.swap(), Self(_mm_xor_pd(im, _mm_setr_pd(-0.0, 0.0))))
        }
    }
}

impl Vector for Xmm32 {
    const LANES: usize = 2;

    register!(@ reals(self, other) _mm_shuffle_ps::<0x88>(self.0, other.0));
    register!(@ swap(self) _mm_shuffle_ps::<0xb1>(self.0, self.0));
    register!(@ reverse(self) _mm_shuffle_ps::<0x4e>(self.0, self.0));

    #[cfg_attr(optimised, inline(always))]
    unsafe fn times(self, factors: *const u8) -> Self {
        // SAFETY: a value exists, and the caller vouches for the memory.
        unsafe { Self(product(self.0, Self::load(factors).0)) }
    }

    #[cfg_attr(optimised, inline(always))]
    unsafe fn transpose(from: *const Self, to: *mut Self) {
        // SAFETY: values exist, and the caller vouches for the memory.
        unsafe {
            let [Self(a), Self(b)] = *from.cast();
            *to.cast() = [_mm_movelh_ps(a, b), _mm_movehl_ps(b, a)];
        }
    }
}

/// The upper half holds zeros, which meet only finite constants and so raise no flag.
impl Vector for HalfXmm32 {
    const LANES: usize = 1;

    #[cfg_attr(optimised, inline(always))]
    unsafe fn load(from: *const u8) -> Self {
        // SAFETY: the caller vouches for one number.
        unsafe { Self(_mm_castsi128_ps(_mm_loadu_si64(from))) }
    }

    #[cfg_attr(optimised, inline(always))]
    unsafe fn store(self, to: *mut u8) {
        // SAFETY: the caller vouches for one number.
        unsafe { _mm_storeu_si64(to, _mm_castps_si128(self.0)) }
    }

    register!(@ reals(self, other) _mm_movelh_ps(_mm_unpacklo_ps(self.0, other.0), _mm_setzero_ps()));
    register!(@ swap(self) _mm_shuffle_ps::<0xb1>(self.0, self.0));

    #[cfg_attr(optimised, inline(always))]
    unsafe fn times(self, factors: *const u8) -> Self {
        // SAFETY: a value exists, and the caller vouches for the memory.
        unsafe { Self(product(self.0, Self::load(factors).0)) }
    }
}

#[inline]
#[target_feature(enable = "sse2")]
fn product(x: __m128, y: __m128) -> __m128 {
    let (re, im) = (_mm_shuffle_ps::<0xa0>(y, y), _mm_shuffle_ps::<0xf5>(y, y));
    let im = _mm_xor_ps(im, _mm_setr_ps(-0.0, 0.0, -0.0, 0.0));
    _mm_add_ps(_mm_mul_ps(x, re), _mm_mul_ps(Xmm32(x).swap().0, im))
}
