//! A whole small product: the input for an exact kernel, and its key.

use std::fmt;

use crate::{BLayout, Precision, Unit};

/// Computes `C = alpha A B + beta C`, given `(a, b, c, alpha, beta)`, for one [`Shape`].
#[cfg(target_arch = "x86_64")]
pub type ExactKernel<T> = unsafe extern "sysv64" fn(*const T, *const T, *mut T, T, T);
/// The same where there is no generator.
#[cfg(not(target_arch = "x86_64"))]
pub type ExactKernel<T> = unsafe extern "C" fn(*const T, *const T, *mut T, T, T);

/// All of a product in `f32` or `f64` but its addresses and scalars. A and C have contiguous columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the fields are the formula's, and the descriptor's")]
pub struct Shape {
    pub unit: Unit,
    pub precision: Precision,
    pub m: usize,
    pub n: usize,
    pub k: usize,
    pub b: BLayout,
    /// Of A, B and C along the axis that is not contiguous, in elements.
    pub strides: [usize; 3],
    /// Whether alpha is other than 1.
    pub scales: bool,
    /// Whether beta is other than 0.
    pub reads_c: bool,
}

const SIZE_BITS: u32 = 6;
/// Few enough that every offset fits an instruction.
const STRIDE_BITS: u32 = 13;

impl Shape {
    /// No size is above this.
    pub const MAX_SIZE: usize = 1 << SIZE_BITS;

    /// A number other than 0 that no other shape has. `None` if there can be no kernel.
    #[inline(always)]
    pub fn key(&self) -> Option<u64> {
        let ([m, n, k], [a, b, c]) =
            ([self.m, self.n, self.k].map(|it| it.wrapping_sub(1)), self.strides);
        if (m | n | k) >> SIZE_BITS | (a | b | c) >> STRIDE_BITS != 0 {
            return None;
        }
        let flags = [
            self.unit == Unit::Avx512,
            self.precision == Precision::F64,
            self.b == BLayout::Rows,
            self.scales,
            self.reads_c,
        ];
        let flags = flags.into_iter().fold(1, |key, flag| key << 1 | u64::from(flag));
        let pack =
            |parts: [usize; 3], bits| parts.into_iter().fold(0, |key, it| key << bits | it as u64);
        let (sizes, strides) = (pack([m, n, k], SIZE_BITS), pack([a, b, c], STRIDE_BITS));
        Some((flags << (3 * SIZE_BITS) | sizes) << (3 * STRIDE_BITS) | strides)
    }
}

/// The kernel's name, such as `gemm_f64_3x3x3_avx512_core_exact_columns_ld3_3_3_beta`.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { m, n, k, strides: [a, b, c], .. } = *self;
        let (name, isa) = (self.precision.name(), self.unit.isa());
        let layout = if self.b == BLayout::Columns { "columns" } else { "rows" };
        let alpha = if self.scales { "_alpha" } else { "" };
        let beta = if self.reads_c { "_beta" } else { "" };
        write!(f, "gemm_{name}_{m}x{n}x{k}_{isa}_exact_{layout}_ld{a}_{b}_{c}{alpha}{beta}")
    }
}
