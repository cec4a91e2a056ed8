//! Checks on the code itself, which need no particular CPU. The engine's tests run it.

use std::collections::{BTreeMap, BTreeSet};

use iced_x86::CpuidFeature::{self, *};
use iced_x86::{Decoder, DecoderOptions};
use vitrum_service::Isa;

use super::generate;
use crate::cache::place;
use crate::{Descriptor, Unit};

/// The lowest ISA that has a feature.
fn home(feature: CpuidFeature) -> Isa {
    match feature {
        INTEL8086 | INTEL186 | INTEL286 | INTEL386 | X64 | CMOV | SSE => Isa::Baseline,
        AVX => Isa::Avx,
        AVX2 | FMA | BMI2 => Isa::Avx2,
        AVX_VNNI => Isa::Avx2Vnni,
        AVX512F | AVX512VL | AVX512DQ | AVX512BW => Isa::Avx512Core,
        AVX512_VNNI => Isa::Avx512CoreVnni,
        AVX512_BF16 => Isa::Avx512CoreBf16,
        other => panic!("no ISA is known to have {other:?}"),
    }
}

#[test]
fn each_kernel_has_a_place_in_the_cache_and_a_name_of_its_own() {
    let names: BTreeMap<_, _> = Descriptor::all().map(|it| (place(it), it.to_string())).collect();
    assert_eq!(names.values().collect::<BTreeSet<_>>().len(), Descriptor::all().count());
    for listed in Descriptor::all().filter(|it| it.cols == 1) {
        let tiles = (1..=128).map(|rows| Descriptor { rows, ..listed });
        tiles.filter(|it| it.fits()).for_each(|it| assert_eq!(names[&place(it)], it.to_string()));
    }
}

#[test]
fn every_kernel_has_a_frame_and_keeps_to_every_cap_that_admits_it() {
    let mut total_bytes = 0;
    for descriptor in Descriptor::all() {
        let code = generate(descriptor).unwrap_or_else(|error| panic!("{descriptor}: {error}"));
        assert_eq!(code[..4], [0x55, 0x48, 0x89, 0xe5], "{descriptor}: push rbp; mov rbp, rsp");
        let mut features = BTreeSet::new();
        for instruction in Decoder::new(64, &code, DecoderOptions::NONE) {
            let wide = (0..instruction.op_count()).any(|at| instruction.op_register(at).is_zmm());
            let fine = !instruction.is_invalid() && (!wide || descriptor.unit == Unit::Avx512);
            assert!(fine, "{descriptor}: {:?}", instruction.code());
            features.extend(instruction.cpuid_features());
        }
        let needed = descriptor.precision.isa_on(descriptor.unit);
        for cap in Isa::all().filter(|cap| cap.includes(needed)) {
            let beyond = features.iter().find(|&&feature| !cap.includes(home(feature)));
            assert_eq!(beyond, None, "{descriptor} under {cap}");
        }
        total_bytes += code.len().next_multiple_of(4096);
    }
    assert!(total_bytes <= 32 << 20, "the cache's documented bound is exceeded: {total_bytes}");
}
