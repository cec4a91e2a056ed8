//! Vectors of complex numbers, with their parts interleaved as they are in memory.
//!
//! Splitting the parts would save a shuffle in each product, but spend as many on the way in and
//! out, and halve the radix that fits in the registers.

#[cfg(target_arch = "aarch64")]
pub(crate) mod neon;
#[cfg(not(target_arch = "x86_64"))]
pub(crate) mod scalar;
#[cfg(target_arch = "x86_64")]
pub(crate) mod x86;

use vitrum_base::{Real, real};
use vitrum_service::Isa;

/// A loop from one array to another.
pub(crate) trait Routine<V> {
    type Arguments;

    /// # Safety
    /// The processor has `V`'s ISA, and the arrays are as the arguments describe.
    unsafe fn run(arguments: &Self::Arguments, from: *const u8, to: *mut u8);
}

/// The most complex numbers in any vector.
pub(crate) const MAX_LANES: usize = 8;

/// What a register does to each of its real numbers.
///
/// A value exists only if the processor has `ISA`, so only making one is unsafe. Pointers are to
/// whole vectors, and need only the alignment of `Real`.
pub(crate) trait Arithmetic: Copy {
    type Real: Real;
    const ISA: Isa;
    const REGISTERS: usize;
    const HAS_FMA: bool;

    /// Runs a routine that is compiled for `ISA`. Only what is inlined into it gets the ISA too.
    unsafe fn enter<R: Routine<Self>>(arguments: &R::Arguments, from: *const u8, to: *mut u8);
    unsafe fn broadcast(value: Self::Real) -> Self;
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    /// `self + x * y`
    fn add_product(self, x: Self, y: Self) -> Self;
    /// `self - x * y`
    fn sub_product(self, x: Self, y: Self) -> Self;
}

/// Compiles to less than `read_unaligned` does.
#[repr(C, packed)]
struct Unaligned<V>(V);

/// What it does to complex numbers.
pub(crate) trait Vector: Arithmetic {
    const LANES: usize;
    const BYTES: usize = 2 * Self::LANES * size_of::<Self::Real>();

    #[cfg_attr(optimised, inline(always))]
    unsafe fn load(from: *const u8) -> Self {
        // SAFETY: the caller vouches for a vector.
        unsafe { (*from.cast::<Unaligned<Self>>()).0 }
    }

    #[cfg_attr(optimised, inline(always))]
    unsafe fn store(self, to: *mut u8) {
        // SAFETY: the caller vouches for a vector.
        unsafe { (*to.cast::<Unaligned<Self>>()).0 = self }
    }

    /// Exchanges the parts of each number.
    fn swap(self) -> Self;

    /// Reverses the order of the numbers. This serves for one lane.
    #[cfg_attr(optimised, inline(always))]
    fn reverse(self) -> Self {
        self
    }

    /// The real parts of both vectors' numbers, in order, and the imaginary parts.
    #[cfg_attr(optimised, inline(always))]
    fn unzip(self, other: Self) -> [Self; 2] {
        [self.reals(other), self.swap().reals(other.swap())]
    }

    /// The first of those.
    fn reals(self, other: Self) -> Self;

    /// The complex product with a vector in memory, after which one more real number may be read.
    unsafe fn times(self, factors: *const u8) -> Self;

    /// The complex product with one number.
    #[cfg_attr(optimised, inline(always))]
    fn times_one(self, factor: [Self::Real; 2]) -> Self {
        // SAFETY: the array is longer than any vector.
        unsafe { self.times([factor; MAX_LANES + 1].as_ptr().cast()) }
    }

    /// Transposes a square of `LANES` vectors.
    #[cfg_attr(optimised, inline(always))]
    unsafe fn transpose(from: *const Self, to: *mut Self) {
        // SAFETY: the caller vouches for both. This serves for one lane.
        unsafe { *to = *from }
    }

    #[cfg_attr(optimised, inline(always))]
    unsafe fn splat(value: f64) -> Self {
        // SAFETY: passed on.
        unsafe { Self::broadcast(real(value)) }
    }
}

/// Asks for a cache line. Any address will do.
#[cfg_attr(optimised, inline(always))]
pub(crate) fn prefetch(_address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a hint never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
}

/// Declares a register type, and names its instructions.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! register {
    (
        $name:ident($raw:ty) of $real:ty, $isa:ident, $features:literal, $registers:literal,
        [$splat:ident, $add:ident, $sub:ident, $mul:ident], fma = $has_fma:literal,
        |$sum:ident, $x:ident, $y:ident| [$add_product:expr, $sub_product:expr]
    ) => {
        #[derive(Clone, Copy)]
        #[repr(transparent)]
        pub(crate) struct $name($raw);

        #[allow(unused_unsafe, reason = "some instructions are in the baseline")]
        impl Arithmetic for $name {
            type Real = $real;
            const ISA: Isa = Isa::$isa;
            const REGISTERS: usize = $registers;
            const HAS_FMA: bool = $has_fma;

            #[target_feature(enable = $features)]
            unsafe fn enter<R: Routine<Self>>(with: &R::Arguments, from: *const u8, to: *mut u8) {
                // SAFETY: passed on.
                unsafe { R::run(with, from, to) }
            }

            #[cfg_attr(optimised, inline(always))]
            unsafe fn broadcast(value: $real) -> Self {
                // SAFETY: the caller vouches for the ISA.
                Self(unsafe { $splat(value) })
            }

            register!(@ add(self, other) $add(self.0, other.0));
            register!(@ sub(self, other) $sub(self.0, other.0));
            register!(@ mul(self, other) $mul(self.0, other.0));
            register!(@ add_product(self, x, y) {
                let ($sum, $x, $y) = (self.0, x.0, y.0);
                $add_product
            });
            register!(@ sub_product(self, x, y) {
                let ($sum, $x, $y) = (self.0, x.0, y.0);
                $sub_product
            });
        }
    };
    (@ $method:ident($this:ident $(, $other:ident)*) $body:expr) => {
        #[cfg_attr(optimised, inline(always))]
        fn $method($this $(, $other: Self)*) -> Self {
            // SAFETY: a value exists, so the processor has the ISA.
            Self(unsafe { $body })
        }
    };
}
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
use register;
