//! Probes an x86-64 processor.

use std::arch::x86_64::{__cpuid, __cpuid_count, _xgetbv};

use raw_cpuid::{CacheType, CpuId};

use super::{Caches, Cpu, Isa, sysfs};

/// The CPUID and XCR0 words that decide the ISAs.
#[derive(Clone, Copy, Default)]
struct Features {
    leaf1_ecx: u32,
    leaf7_ebx: u32,
    leaf7_ecx: u32,
    leaf7_edx: u32,
    leaf7_1_eax: u32,
    leaf7_1_edx: u32,
    extended_ecx: u32,
    /// The register files that the operating system saves.
    xcr0: u32,
}

fn has(word: u32, bits: &[u32]) -> bool {
    bits.iter().all(|bit| word >> bit & 1 == 1)
}

impl Features {
    fn read() -> Self {
        const OSXSAVE: u32 = 27;
        let mut features = Self {
            leaf1_ecx: __cpuid(1).ecx,
            extended_ecx: __cpuid(0x8000_0001).ecx,
            ..Self::default()
        };
        if __cpuid(0).eax >= 7 {
            let leaf = __cpuid_count(7, 0);
            (features.leaf7_ebx, features.leaf7_ecx) = (leaf.ebx, leaf.ecx);
            features.leaf7_edx = leaf.edx;
            if leaf.eax >= 1 {
                let leaf = __cpuid_count(7, 1);
                (features.leaf7_1_eax, features.leaf7_1_edx) = (leaf.eax, leaf.edx);
            }
        }
        if has(features.leaf1_ecx, &[OSXSAVE]) {
            // SAFETY: OSXSAVE says that xgetbv is enabled.
            features.xcr0 = unsafe { _xgetbv(0) } as u32;
        }
        features
    }

    /// Whether the features that `isa` adds to the ISAs below it are present.
    fn adds(&self, isa: Isa) -> bool {
        match isa {
            Isa::Baseline => true,
            // SSE3, SSSE3, SSE4.1
            Isa::Sse41 => has(self.leaf1_ecx, &[0, 9, 19]),
            // SSE4.2, POPCNT, AVX; XMM and YMM state
            Isa::Avx => has(self.leaf1_ecx, &[20, 23, 28]) && has(self.xcr0, &[1, 2]),
            // FMA, F16C; BMI1, AVX2, BMI2; LZCNT
            Isa::Avx2 => {
                has(self.leaf1_ecx, &[12, 29])
                    && has(self.leaf7_ebx, &[3, 5, 8])
                    && has(self.extended_ecx, &[5])
            }
            Isa::Avx2Vnni => has(self.leaf7_1_eax, &[4]),
            // AVX-VNNI-INT8, AVX-NE-CONVERT
            Isa::Avx2Vnni2 => has(self.leaf7_1_edx, &[4, 5]),
            // F, DQ, CD, BW, VL; mask and ZMM state
            Isa::Avx512Core => {
                has(self.leaf7_ebx, &[16, 17, 28, 30, 31]) && has(self.xcr0, &[5, 6, 7])
            }
            Isa::Avx512CoreVnni => has(self.leaf7_ecx, &[11]),
            Isa::Avx512CoreBf16 => has(self.leaf7_1_eax, &[5]),
            // AVX512-FP16
            Isa::Avx10_1_512 => has(self.leaf7_edx, &[23]),
            // AMX-BF16, AMX-TILE, AMX-INT8; tile state
            Isa::Avx10_1_512Amx => has(self.leaf7_edx, &[22, 24, 25]) && has(self.xcr0, &[17, 18]),
            Isa::Avx10_1_512AmxFp16 => has(self.leaf7_1_eax, &[21]),
            Isa::Neon => false,
        }
    }

    /// CPUID tells of the core that it runs on. Where cores differ, block sizes and so the bits of
    /// results would depend on where the process began.
    fn caches(&self, of_this_core: Caches) -> Caches {
        let is_hybrid = self.leaf7_edx >> 15 & 1 == 1;
        if is_hybrid { sysfs::caches() } else { of_this_core }
    }

    fn isas(&self) -> Vec<Isa> {
        let complete = |isa: &Isa| Isa::all().all(|part| !isa.includes(part) || self.adds(part));
        Isa::all().filter(complete).collect()
    }
}

pub(super) fn cpu() -> Cpu {
    let cpuid = CpuId::new();
    let brand = cpuid.get_processor_brand_string();
    let levels = (cpuid.get_cache_parameters().into_iter().flatten())
        .filter(|cache| cache.cache_type() != CacheType::Instruction)
        .map(|cache| {
            let lines = cache.associativity() * cache.physical_line_partitions() * cache.sets();
            (cache.level(), lines * cache.coherency_line_size())
        });
    let features = Features::read();
    Cpu {
        name: brand.as_ref().map_or("x86_64", |brand| brand.as_str().trim()).to_owned(),
        isas: features.isas(),
        caches: features.caches(Caches::from_levels(levels)),
        has_vbmi2: has(features.leaf7_ecx, &[6]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hybrid_processors_caches_do_not_depend_on_the_core() {
        let cores = [32 << 10, 48 << 10].map(|l1| Caches::from_levels([(1, l1)].into_iter()));
        let [small, large] = cores.map(|core| EVERYTHING.caches(core).l1);
        assert_eq!(small, large);
        assert_eq!(cores.map(|core| Features::default().caches(core).l1), cores.map(|it| it.l1));
    }

    const EVERYTHING: Features = Features {
        leaf1_ecx: !0,
        leaf7_ebx: !0,
        leaf7_ecx: !0,
        leaf7_edx: !0,
        leaf7_1_eax: !0,
        leaf7_1_edx: !0,
        extended_ecx: !0,
        xcr0: !0,
    };

    fn highest(features: Features) -> Isa {
        *features.isas().last().unwrap()
    }

    #[test]
    fn registers_that_the_system_does_not_save_are_not_used() {
        assert_eq!(highest(EVERYTHING), Isa::Avx10_1_512AmxFp16);
        assert_eq!(highest(Features { xcr0: 0xe7, ..EVERYTHING }), Isa::Avx10_1_512);
        assert_eq!(highest(Features { xcr0: 0x7, ..EVERYTHING }), Isa::Avx2Vnni2);
        assert_eq!(highest(Features { xcr0: 0x3, ..EVERYTHING }), Isa::Sse41);
        assert_eq!(highest(Features::default()), Isa::Baseline);
    }

    #[test]
    fn a_missing_feature_removes_every_isa_above_it() {
        assert_eq!(highest(Features { leaf1_ecx: !(1 << 12), ..EVERYTHING }), Isa::Avx);
        let no_avx_vnni = Features { leaf7_1_eax: !(1 << 4), ..EVERYTHING };
        assert_eq!(highest(no_avx_vnni), Isa::Avx512CoreBf16);
        assert!(!no_avx_vnni.isas().contains(&Isa::Avx2Vnni2));
    }

    #[test]
    fn the_probe_agrees_with_the_standard_library() {
        use std::arch::is_x86_feature_detected as detected;
        let has = |isa| crate::cpu::host().isas.contains(&isa);
        assert_eq!(has(Isa::Sse41), detected!("sse4.1"));
        assert_eq!(has(Isa::Avx), detected!("avx"));
        assert_eq!(has(Isa::Avx2), detected!("avx2") && detected!("fma"));
        assert_eq!(has(Isa::Avx2Vnni), detected!("avxvnni"));
        assert_eq!(has(Isa::Avx2Vnni2), detected!("avxvnniint8") && detected!("avxneconvert"));
        assert_eq!(has(Isa::Avx512Core), detected!("avx512vl"));
        assert_eq!(has(Isa::Avx512CoreVnni), detected!("avx512vnni"));
        assert_eq!(has(Isa::Avx512CoreBf16), detected!("avx512bf16"));
        assert_eq!(has(Isa::Avx10_1_512), detected!("avx512fp16") && detected!("avxvnni"));
    }
}
