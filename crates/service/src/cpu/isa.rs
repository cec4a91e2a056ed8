//! Instruction sets, as feature sets compared by inclusion.

use std::fmt;
use std::str::FromStr;

use crate::named::named;
use crate::{Error, Result};

named! {
    /// An instruction set. The x86 values are oneDNN's, in which inclusion of bits is the order.
    // Each comes after all that it includes.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[non_exhaustive]
    #[repr(u32)]
    #[allow(non_camel_case_types, reason = "AVX10.1/512 must be told from its neighbours")]
    pub enum Isa {
        /// What the compiler assumes of every processor of the target, such as SSE2 on x86-64.
        Baseline = 0 => "baseline",
        /// SSE4.1.
        Sse41 = 0x1 => "sse41",
        /// AVX.
        Avx = 0x3 => "avx",
        /// AVX2 with FMA, F16C, BMI1 and BMI2.
        Avx2 = 0x7 => "avx2",
        /// AVX2 with AVX-VNNI.
        Avx2Vnni = 0xf => "avx2_vnni",
        /// The above with AVX-VNNI-INT8 and AVX-NE-CONVERT.
        Avx2Vnni2 = 0x1f => "avx2_vnni_2",
        /// AVX-512 F, CD, BW, DQ and VL.
        Avx512Core = 0x27 => "avx512_core",
        /// The above with AVX-512 VNNI.
        Avx512CoreVnni = 0x67 => "avx512_core_vnni",
        /// The above with AVX-512 BF16.
        Avx512CoreBf16 = 0xe7 => "avx512_core_bf16",
        /// The above with AVX-512 FP16 and AVX-VNNI.
        Avx10_1_512 = 0x1ef => "avx10_1_512",
        /// The above with AMX for int8 and bf16.
        Avx10_1_512Amx = 0xfef => "avx10_1_512_amx",
        /// The above with AMX for f16.
        Avx10_1_512AmxFp16 = 0x1fef => "avx10_1_512_amx_fp16",
        /// AArch64's Advanced SIMD.
        Neon = 0x1000_0000 => "neon",
    }
}

const ALIASES: [(&str, Isa); 3] = [
    ("avx512_core_fp16", Isa::Avx10_1_512),
    ("avx512_core_amx", Isa::Avx10_1_512Amx),
    ("avx512_core_amx_fp16", Isa::Avx10_1_512AmxFp16),
];

impl Isa {
    /// Every ISA, each after all those that it includes.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> {
        Self::NAMES.iter().map(|&(_, isa)| isa)
    }

    /// Whether every instruction of `other` belongs to `self` too. This is a partial order.
    pub const fn includes(self, other: Self) -> bool {
        self as u32 & other as u32 == other as u32
    }

    pub(crate) fn names() -> String {
        Self::all().map(Self::name).collect::<Vec<_>>().join(", ")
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
        let mut known = Self::NAMES.iter().chain(&ALIASES);
        match known.find(|(name, _)| name.eq_ignore_ascii_case(text.trim())) {
            Some(&(_, isa)) => Ok(isa),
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
