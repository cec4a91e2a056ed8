//! Which vector types each precision's kernels are compiled for.

use vitrum_base::{Real, Target};

use crate::kernels::Unit;
use crate::vector;

pub(crate) trait Precision: Real + Default {
    /// Widest first. The last has one lane, and every processor can run it.
    const UNITS: &[Unit];

    /// Those that `target` allows.
    fn units(target: &Target) -> impl Iterator<Item = &'static Unit> {
        Self::UNITS.iter().filter(|unit| target.isa().includes(unit.isa))
    }
}

#[inline(always)]
pub(crate) fn widen<T: Real>(value: T) -> f64 {
    value.to_f64().expect("a double holds it")
}

macro_rules! units {
    ($($real:ty: $($vector:ty),*;)*) => {$(
        impl Precision for $real {
            const UNITS: &[Unit] = &[$(Unit::of::<$vector>()),*];
        }
    )*};
}

#[cfg(target_arch = "x86_64")]
units! {
    f32: vector::x86::Zmm32, vector::x86::Ymm32, vector::x86::Xmm32, vector::x86::HalfXmm32;
    f64: vector::x86::Zmm64, vector::x86::Ymm64, vector::x86::FmaXmm64, vector::x86::Xmm64;
}
#[cfg(target_arch = "aarch64")]
units! {
    f32: vector::neon::Quad32, vector::neon::Double32, vector::scalar::Scalar<f32>;
    f64: vector::neon::Quad64, vector::scalar::Scalar<f64>;
}
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
units! {
    f32: vector::scalar::Scalar<f32>;
    f64: vector::scalar::Scalar<f64>;
}
