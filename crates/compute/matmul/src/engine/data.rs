//! Real types that are known only at run time, and conversions that vectorise.
//!
//! The `half` crate's own probe the CPU, which would ignore the ISA cap.

use vitrum_base::Matrix;

/// The type of a tensor's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DataType {
    /// `f32`
    F32,
    /// bfloat16
    Bf16,
    /// IEEE half precision
    F16,
    /// `i32`
    S32,
    /// `i8`
    S8,
    /// `u8`
    U8,
}

impl DataType {
    /// The name used in logs, which is oneDNN's.
    pub const fn name(self) -> &'static str {
        ["f32", "bf16", "f16", "s32", "s8", "u8"][self as usize]
    }

    /// Bytes in one element.
    pub const fn bytes(self) -> usize {
        [4, 2, 2, 4, 1, 1][self as usize]
    }
}

/// A matrix whose strides count elements of a run-time type.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub data_type: DataType,
    pub row_stride: isize,
    pub col_stride: isize,
}

impl Operand {
    pub(crate) fn of<T>(data_type: DataType, matrix: Matrix<T>) -> Self {
        Self { data_type, row_stride: matrix.row_stride, col_stride: matrix.col_stride }
    }

    pub(super) fn at(self, start: *const u8) -> Placed {
        Placed { operand: self, start: start.cast_mut() }
    }
}

/// An operand with its address.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub operand: Operand,
    pub start: *mut u8,
}

// SAFETY: as for `Matrix`, this is only an address.
unsafe impl Sync for Placed {}

impl Placed {
    #[inline(always)]
    pub fn typed<T>(self) -> Matrix<T> {
        let Operand { data_type, row_stride, col_stride } = self.operand;
        debug_assert_eq!(size_of::<T>(), data_type.bytes());
        Matrix { start: self.start.cast(), row_stride, col_stride }
    }

    #[inline(always)]
    pub fn from(self, row: usize, col: usize) -> Self {
        let Operand { data_type, row_stride, col_stride } = self.operand;
        let elements = row as isize * row_stride + col as isize * col_stride;
        Self { start: self.start.wrapping_offset(elements * data_type.bytes() as isize), ..self }
    }

    pub fn transposed(self) -> Self {
        let Operand { data_type, row_stride, col_stride } = self.operand;
        let operand = Operand { data_type, row_stride: col_stride, col_stride: row_stride };
        Self { operand, ..self }
    }
}

#[inline(always)]
pub(crate) fn widen_bf16(bits: u16) -> f32 {
    f32::from_bits(u32::from(bits) << 16)
}

/// Rounds to nearest, ties to even.
#[inline(always)]
pub(super) fn round_to_bf16(value: f32) -> u16 {
    let bits = value.to_bits();
    let rounded = bits.wrapping_add(0x7fff + (bits >> 16 & 1));
    let quiet_nan = bits | 0x0040_0000;
    (if bits & 0x7fff_ffff > 0x7f80_0000 { quiet_nan } else { rounded } >> 16) as u16
}

/// Adding this to a small number leaves the nearest integer in the low bits.
pub(super) const ROUNDER: f32 = 12_582_912.0;

/// What turns an f16's exponent into an f32's.
const REBIAS: u32 = (127 - 15) << 23;
const LEAST_NORMAL_F16: u32 = REBIAS + (1 << 23);

#[inline(always)]
pub(super) fn widen_f16(bits: u16) -> f32 {
    let (sign, size) = (u32::from(bits & 0x8000) << 16, u32::from(bits & 0x7fff));
    // Counting in units of 2^-24 keeps every operand normal, whatever flush-to-zero says.
    let subnormal = (size as i32 as f32 / 16_777_216.0).to_bits();
    let normal = (size << 13) + if size >= 0x7c00 { 2 * REBIAS } else { REBIAS };
    f32::from_bits(sign | if size < 0x400 { subnormal } else { normal })
}

/// Rounds to nearest, ties to even.
#[inline(always)]
pub(super) fn round_to_f16(value: f32) -> u16 {
    let (sign, size) = (value.to_bits() >> 16 & 0x8000, value.to_bits() & 0x7fff_ffff);
    // Beside a half, the last place of an f32 is that of a subnormal f16, so the adder rounds.
    let subnormal = (f32::from_bits(size.min(LEAST_NORMAL_F16)) + 0.5).to_bits() & 0x7ff;
    let normal =
        (size.wrapping_sub(REBIAS).wrapping_add(0xfff + (size >> 13 & 1)) >> 13).min(0x7c00);
    let finite = if size < LEAST_NORMAL_F16 { subnormal } else { normal };
    (sign | if size > 0x7f80_0000 { 0x7e00 } else { finite }) as u16
}

/// Rounds to nearest, ties to even, and saturates. NaN becomes zero.
#[inline(always)]
pub(super) fn round_to_i32(value: f32) -> i32 {
    /// From here on every f32 is whole.
    const WHOLE: f32 = 8_388_608.0;
    const BEYOND: u32 = 2_147_483_648f32.to_bits();
    let (negative, size) = (value.is_sign_negative(), value.to_bits() & 0x7fff_ffff);
    let within = f32::from_bits(size.min(BEYOND - 1));
    let shift = if size < WHOLE.to_bits() { WHOLE } else { 0.0 };
    // SAFETY: it is finite and below 2^31.
    let whole: i32 = unsafe { (within + shift - shift).to_int_unchecked() };
    let limit = if negative { i32::MIN } else { i32::MAX };
    let special = if size > 0x7f80_0000 { 0 } else { limit };
    let signed = if negative { -whole } else { whole };
    if size < BEYOND { signed } else { special }
}

/// Rounds to nearest, ties to even, and saturates at `least` and 255 above it. NaN becomes zero.
#[inline(always)]
pub(super) fn round_to_byte(value: f32, least: i32) -> u8 {
    let (sign, size) = (value.to_bits() & 0x8000_0000, value.to_bits() & 0x7fff_ffff);
    let size = if size > 0x7f80_0000 { 0 } else { size.min(256f32.to_bits()) };
    let whole = (f32::from_bits(sign | size) + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits());
    (whole as i32).max(least).min(least + 255) as u8
}

#[cfg(test)]
mod tests {
    use half::{bf16, f16};

    use super::*;

    /// Every f16 and bf16, the ties between neighbours, and the numbers beside those.
    fn edges() -> impl Iterator<Item = f32> {
        let exact = (0..=u16::MAX).flat_map(|bits| [widen_bf16(bits), widen_f16(bits)]);
        let nudges = [0, 1, 0xfff, 0x1000, 0x1001, 0x7fff, 0x8000, 0x8001, u32::MAX];
        exact.flat_map(move |it| nudges.map(|by| f32::from_bits(it.to_bits().wrapping_add(by))))
    }

    fn same(ours: f32, theirs: f32) -> bool {
        ours.to_bits() == theirs.to_bits() || (ours.is_nan() && theirs.is_nan())
    }

    #[test]
    fn conversions_agree_with_the_half_crate_and_the_language() {
        for bits in 0..=u16::MAX {
            assert!(same(widen_f16(bits), f16::from_bits(bits).to_f32()), "{bits:#x}");
        }
        for value in edges() {
            let (brain, half) = (round_to_bf16(value), round_to_f16(value));
            assert!(same(widen_bf16(brain), bf16::from_f32(value).to_f32()), "{value:e}");
            assert!(same(widen_f16(half), f16::from_f32(value).to_f32()), "{value:e}");
            assert_eq!(round_to_i32(value), value.round_ties_even() as i32, "{value:e}");
            assert_eq!(round_to_byte(value, 0), value.round_ties_even() as u8, "{value:e}");
            assert_eq!(
                round_to_byte(value, -128) as i8,
                value.round_ties_even() as i8,
                "{value:e}"
            );
        }
    }
}
