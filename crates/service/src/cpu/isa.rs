//! Instruction sets, as feature sets compared by inclusion.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// An instruction set. The x86 values are oneDNN's, in which inclusion of bits is the order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(u32)]
#[allow(non_camel_case_types, reason = "AVX10.1/512 cannot be told from its neighbours otherwise")]
pub enum Isa {
    /// What the compiler assumes of every processor of the target, such as SSE2 on x86-64.
    Baseline = 0,
    /// SSE4.1.
    Sse41 = 0x1,
    /// AVX.
    Avx = 0x3,
    /// AVX2 with FMA, F16C, BMI1 and BMI2.
    Avx2 = 0x7,
    /// AVX2 with AVX-VNNI.
    Avx2Vnni = 0xf,
    /// The above with AVX-VNNI-INT8 and AVX-NE-CONVERT.
    Avx2Vnni2 = 0x1f,
    /// AVX-512 F, CD, BW, DQ and VL.
    Avx512Core = 0x27,
    /// The above with AVX-512 VNNI.
    Avx512CoreVnni = 0x67,
    /// The above with AVX-512 BF16.
    Avx512CoreBf16 = 0xe7,
    /// The above with AVX-512 FP16 and AVX-VNNI.
    Avx10_1_512 = 0x1ef,
    /// The above with AMX for int8 and bf16.
    Avx10_1_512Amx = 0xfef,
    /// The above with AMX for f16.
    Avx10_1_512AmxFp16 = 0x1fef,
    /// AArch64's Advanced SIMD.
    Neon = 0x1000_0000,
}

/// In ascending order: an ISA comes after all that it includes.
const NAMES: [(Isa, &str); 13] = [
    (Isa::Baseline, "baseline"),
    (Isa::Sse41, "sse41"),
    (Isa::Avx, "avx"),
    (Isa::Avx2, "avx2"),
    (Isa::Avx2Vnni, "avx2_vnni"),
    (Isa::Avx2Vnni2, "avx2_vnni_2"),
    (Isa::Avx512Core, "avx512_core"),
    (Isa::Avx512CoreVnni, "avx512_core_vnni"),
    (Isa::Avx512CoreBf16, "avx512_core_bf16"),
    (Isa::Avx10_1_512, "avx10_1_512"),
    (Isa::Avx10_1_512Amx, "avx10_1_512_amx"),
    (Isa::Avx10_1_512AmxFp16, "avx10_1_512_amx_fp16"),
    (Isa::Neon, "neon"),
];

const ALIASES: [(Isa, &str); 3] = [
    (Isa::Avx10_1_512, "avx512_core_fp16"),
    (Isa::Avx10_1_512Amx, "avx512_core_amx"),
    (Isa::Avx10_1_512AmxFp16, "avx512_core_amx_fp16"),
];

impl Isa {
    /// Every ISA, each after all those that it includes.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> {
        NAMES.iter().map(|&(isa, _)| isa)
    }

    /// The lower-case name used in logs and settings, such as `avx512_core`.
    pub fn name(self) -> &'static str {
        NAMES.iter().find(|(isa, _)| *isa == self).map_or("", |(_, name)| name)
    }

    /// Whether every instruction of `other` belongs to `self` too. This is a partial order.
    pub const fn includes(self, other: Self) -> bool {
        self as u32 & other as u32 == other as u32
    }

    pub(crate) fn names() -> String {
        NAMES.map(|(_, name)| name).join(", ")
    }
}

impl fmt::Display for Isa {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Accepts names and oneDNN's aliases, in any letter case.
impl FromStr for Isa {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut known = NAMES.iter().chain(&ALIASES);
        match known.find(|(_, name)| name.eq_ignore_ascii_case(text.trim())) {
            Some(&(isa, _)) => Ok(isa),
            None => Err(Error::invalid_arguments(format!(
                "unknown ISA {text:?}: expected one of {}",
                Self::names()
            ))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Isa::{self, *};

    #[test]
    fn inclusion_is_the_closure_of_the_documented_chains() {
        let chains: [&[Isa]; 4] = [
            &[Baseline, Sse41, Avx, Avx2, Avx2Vnni, Avx2Vnni2],
            &[
                Avx2,
                Avx512Core,
                Avx512CoreVnni,
                Avx512CoreBf16,
                Avx10_1_512,
                Avx10_1_512Amx,
                Avx10_1_512AmxFp16,
            ],
            &[Avx2Vnni, Avx10_1_512],
            &[Baseline, Neon],
        ];
        fn reaches(chains: &[&[Isa]], low: Isa, high: Isa) -> bool {
            let mut steps = chains.iter().flat_map(|chain| chain.windows(2));
            low == high || steps.any(|step| step[0] == low && reaches(chains, step[1], high))
        }
        for low in Isa::all() {
            for high in Isa::all() {
                assert_eq!(high.includes(low), reaches(&chains, low, high), "{low} in {high}");
            }
        }
    }

    #[test]
    fn names_and_aliases_parse() {
        for isa in Isa::all() {
            assert_eq!(format!(" {} ", isa.name().to_uppercase()).parse(), Ok(isa));
        }
        assert_eq!("AVX512_CORE_FP16".parse(), Ok(Avx10_1_512));
        assert_eq!("AVX512_CORE_AMX".parse(), Ok(Avx10_1_512Amx));
        assert_eq!("AVX512_CORE_AMX_FP16".parse(), Ok(Avx10_1_512AmxFp16));
        let error = "avx512".parse::<Isa>().unwrap_err();
        assert!(error.message().contains("\"avx512\"") && error.message().contains("avx512_core"));
    }
}
