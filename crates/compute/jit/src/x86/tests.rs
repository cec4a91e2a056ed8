//! Checks on the code itself, which need no particular CPU. The engine's tests run it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use iced_x86::CpuidFeature::{self, *};
use iced_x86::{Decoder, DecoderOptions, Mnemonic, Register};
use vitrum_service::Isa;

use super::{Emitted, generate, generate_exact};
use crate::cache::place;
use crate::hot::MAX_KERNEL_BYTES;
use crate::{BLayout, Descriptor, Precision, Shape, Unit};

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

/// Returns the memory that the kernel takes.
fn check(name: &dyn Display, code: Emitted<Vec<u8>>, unit: Unit, needed: Isa) -> usize {
    let code = code.unwrap_or_else(|error| panic!("{name}: {error}"));
    assert_eq!(code[..4], [0x55, 0x48, 0x89, 0xe5], "{name}: push rbp; mov rbp, rsp");
    let (mut features, mut reserved) = (BTreeSet::new(), 0);
    for instruction in Decoder::new(64, &code, DecoderOptions::NONE) {
        let wide = (0..instruction.op_count()).any(|at| instruction.op_register(at).is_zmm());
        let fine = !instruction.is_invalid() && (!wide || unit == Unit::Avx512);
        assert!(fine, "{name}: {:?}", instruction.code());
        if (instruction.mnemonic(), instruction.op0_register()) == (Mnemonic::Sub, Register::RSP) {
            reserved += instruction.immediate(1) as i64;
        }
        // Windows may overwrite what is below the stack pointer, and needs a probe for each page.
        let lowest = match instruction.memory_base() {
            Register::RBP => reserved + instruction.memory_displacement64() as i64,
            Register::RSP => instruction.memory_displacement64() as i64,
            _ => 0,
        };
        assert!(lowest >= if cfg!(windows) { 0 } else { -128 } && reserved < 4096, "{name}");
        features.extend(instruction.cpuid_features());
    }
    for cap in Isa::all().filter(|cap| cap.includes(needed)) {
        let beyond = features.iter().find(|&&feature| !cap.includes(home(feature)));
        assert_eq!(beyond, None, "{name} under {cap}");
    }
    code.len().next_multiple_of(4096)
}

#[test]
fn every_kernel_has_a_frame_and_keeps_to_every_cap_that_admits_it() {
    let bytes = |it: Descriptor| check(&it, generate(it), it.unit, it.precision.isa_on(it.unit));
    let total: usize = Descriptor::all().map(bytes).sum();
    assert!(total <= 32 << 20, "the cache's documented bound is exceeded: {total}");
}

#[test]
fn so_does_an_exact_kernel_of_every_height_and_each_has_a_key_of_its_own() {
    let mut keys = BTreeSet::new();
    for (m, kind) in (1..=Shape::MAX_SIZE).flat_map(|m| (0..4).map(move |kind| (m, kind))) {
        let shape = Shape {
            unit: [Unit::Avx2, Unit::Avx512][kind % 2],
            precision: [Precision::F32, Precision::F64][kind / 2],
            m,
            n: m * 37 % Shape::MAX_SIZE + 1,
            k: m * 21 % Shape::MAX_SIZE + 1,
            b: [BLayout::Columns, BLayout::Rows][m / 2 % 2],
            strides: [8191; 3],
            scales: m % 3 == 0,
            reads_c: m % 5 > 1,
        };
        assert!(
            check(&shape, generate_exact(&shape), shape.unit, shape.unit.isa()) <= MAX_KERNEL_BYTES
        );
        assert!(keys.insert(shape.key().unwrap()));
        assert_eq!(Shape { strides: [1, 8192, 1], ..shape }.key(), None);
    }
}
