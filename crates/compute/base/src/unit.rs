//! The vector units that code is generated for.

use vitrum_service::Isa;

/// The vector unit that code is generated for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Sixteen 256-bit registers.
    Avx2,
    /// Thirty-two 512-bit registers, and masks.
    Avx512,
    /// Their low halves, for the instructions that AVX2 lacks.
    Avx512Ymm,
}

impl Unit {
    /// Every unit, best first.
    pub const ALL: [Self; 3] = [Self::Avx512, Self::Avx512Ymm, Self::Avx2];

    /// The ISA that has the unit.
    #[inline]
    pub const fn isa(self) -> Isa {
        match self {
            Self::Avx2 => Isa::Avx2,
            Self::Avx512 | Self::Avx512Ymm => Isa::Avx512Core,
        }
    }

    /// Bytes in one vector.
    #[inline]
    pub const fn vector_bytes(self) -> usize {
        if matches!(self, Self::Avx512) { 64 } else { 32 }
    }

    /// Whether masks have registers of their own.
    #[inline]
    pub const fn has_opmasks(self) -> bool {
        !matches!(self, Self::Avx2)
    }

    /// How many vector registers there are.
    #[inline]
    pub const fn registers(self) -> usize {
        if matches!(self, Self::Avx2) { 16 } else { 32 }
    }
}
