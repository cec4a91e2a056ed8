//! Checks on the code itself, which need no particular CPU. The engine's tests run it.

use std::collections::BTreeMap;

use iced_x86::CpuidFeature::{self, *};
use iced_x86::{Decoder, DecoderOptions};

use super::generate;
use crate::cache::place;
use crate::{ALayout, BLayout, Descriptor, Form, Precision, Unit};

fn descriptors() -> Vec<Descriptor> {
    let mut forms = vec![Form::Dot];
    for a in [ALayout::Packed, ALayout::Strided, ALayout::Streamed, ALayout::Packing] {
        forms.extend([Form::Outer(a, BLayout::Columns), Form::Outer(a, BLayout::Rows)]);
    }
    let mut all = Vec::new();
    for unit in Unit::ALL {
        for precision in [Precision::F32, Precision::F64] {
            for &form in &forms {
                let tiles = (1..=128).flat_map(|rows| (1..=16).map(move |cols| (rows, cols)));
                all.extend(tiles.map(|(rows, cols)| Descriptor {
                    unit,
                    precision,
                    form,
                    rows,
                    cols,
                }));
            }
        }
    }
    all.retain(|descriptor| descriptor.fits());
    all
}

fn allowed(unit: Unit, feature: CpuidFeature) -> bool {
    let avx2 = [INTEL8086, INTEL186, INTEL286, INTEL386, X64, CMOV, SSE, AVX, AVX2, FMA, BMI2];
    let avx512 = [AVX512F, AVX512VL, AVX512DQ, AVX512BW];
    avx2.contains(&feature) || (unit == Unit::Avx512 && avx512.contains(&feature))
}

#[test]
fn a_place_in_the_cache_belongs_to_one_kernel() {
    let mut names = BTreeMap::new();
    for descriptor in descriptors() {
        let name = descriptor.to_string();
        assert_eq!(*names.entry(place(descriptor)).or_insert_with(|| name.clone()), name);
    }
}

#[test]
fn every_kernel_has_a_frame_and_keeps_to_its_isa() {
    let kernels: BTreeMap<_, _> = descriptors().into_iter().map(|it| (place(it), it)).collect();
    let mut total_bytes = 0;
    for descriptor in kernels.into_values() {
        let code = generate(descriptor).unwrap_or_else(|error| panic!("{descriptor}: {error}"));
        assert_eq!(code[..4], [0x55, 0x48, 0x89, 0xe5], "{descriptor}: push rbp; mov rbp, rsp");
        for instruction in Decoder::new(64, &code, DecoderOptions::NONE) {
            let needs = instruction.cpuid_features();
            let fine = needs.iter().all(|&feature| allowed(descriptor.unit, feature));
            assert!(fine && !instruction.is_invalid(), "{descriptor}: {:?}", instruction.code());
        }
        total_bytes += code.len().next_multiple_of(4096);
    }
    assert!(total_bytes <= 32 << 20, "the cache's documented bound is exceeded: {total_bytes}");
}
