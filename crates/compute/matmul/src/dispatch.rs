//! The implementations, best first, and why each may be refused.

use vitrum_base::Target;
use vitrum_base::tuning::matmul::is_worth_narrowing;
use vitrum_service::{FpmathMode, Isa, cpu, isa_allowed, log};

use crate::engine::{Gain, Method, Precision, Problem, Unit, bf16_gain};
use crate::{DataType, Description, ROUTINE};

pub(crate) fn candidates(description: &Description) -> &'static [Method] {
    if description.is_integer() { &Method::INTEGER } else { &Method::FLOAT }
}

/// Such as `jit:bf16:avx512_core_bf16`.
pub(crate) fn full_name(method: Method) -> String {
    let ymm = if method.unit == Some(Unit::Avx512Ymm) { "_ymm" } else { "" };
    format!("{}:{}{ymm}", method.name(), method.isa(Target::current()))
}

/// Why `method` cannot or should not do the problem.
pub(crate) fn refusal(method: Method, problem: &Problem, mode: FpmathMode) -> Option<String> {
    let isa = method.isa(Target::current());
    let narrows = |data_type| method.precision == Precision::Bf16 && data_type != DataType::Bf16;
    let types = [problem.src.data_type, problem.weights.data_type];
    let rounds = types.into_iter().any(narrows);
    Some(if rounds && types.contains(&DataType::F16) {
        "bf16 cannot stand in for f16".to_owned()
    } else if rounds && !mode.includes(FpmathMode::Bf16) {
        format!("the math mode {} does not allow bf16", mode.name())
    } else if !cpu::host().isas.contains(&isa) {
        format!("the processor lacks {isa}")
    } else if !isa_allowed(isa) {
        format!("the ISA cap excludes {isa}")
    } else if method.unit == Some(Unit::Avx512) && Target::current().unit() != method.unit {
        // The processor has the unit and the cap allows it, so only the hint is left.
        "the hint prefer_ymm rules out 512-bit registers".to_owned()
    } else if narrows(types[1]) && !is_worth_narrowing(usize::MAX, problem.n, problem.k) {
        // The rows play no part, so that packed weights serve any number of them.
        "the weights are too small to repay rounding".to_owned()
    } else if rounds && bf16_gain() != Gain::Clear {
        "bf16 is no faster than f32 on this processor".to_owned()
    } else if method.precision == Precision::Bf16 && bf16_gain() == Gain::Loss {
        "bf16 is slower than f32 on this processor".to_owned()
    } else {
        return None;
    })
}

/// Says which of the processor's units would suit the types, but have no kernels.
pub(crate) fn tell_of_unused_units(description: &Description) {
    let unused: &[_] = match description.weights.data_type {
        DataType::F32 => &[],
        DataType::F16 => &[Isa::Avx10_1_512AmxFp16, Isa::Avx10_1_512],
        _ => &[Isa::Avx10_1_512Amx],
    };
    for isa in unused.iter().filter(|&&isa| isa_allowed(isa)) {
        log::passed_over(
            ROUTINE,
            isa.name(),
            "vitrum has no kernels for its AMX or FP16 instructions",
        );
    }
}
