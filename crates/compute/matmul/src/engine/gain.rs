//! What the bf16 kernels gain over the f32 ones on this processor.
//!
//! The instruction does twice the work of a multiply-add, and takes once, twice or four times as long.
//! No feature says which, so it is inferred from the features that came with each design. Timing it could
//! give another answer in each run, and so other bits.

use vitrum_base::Target;
use vitrum_service::{Isa, cpu, isa_allowed};

use super::Method;

/// The speed of the bf16 kernels beside that of the f32 ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gain {
    /// They are slower, or cannot run.
    Loss,
    /// They only save memory.
    Level,
    /// They repay rounding f32.
    Clear,
}

/// The first of `Method::FLOAT` that the cap and the hints allow, if it multiplies bf16.
pub(crate) fn best_for_bf16(target: &Target) -> Option<Method> {
    let wide = target.unit() == Some(super::Unit::Avx512);
    let method = Method::FLOAT[usize::from(!wide)];
    (target.unit().is_some() && isa_allowed(method.isa(target))).then_some(method)
}

/// It is the same in every run on one processor.
pub fn bf16_gain() -> Gain {
    let host = cpu::host();
    match best_for_bf16(Target::current()) {
        None => Gain::Loss,
        Some(_) => of_features(host.isas.contains(&Isa::Avx10_1_512), host.has_vbmi2),
    }
}

fn of_features(has_fp16: bool, has_vbmi2: bool) -> Gain {
    match (has_fp16, has_vbmi2) {
        // Such cores leave bf16 to AMX, even where a hypervisor hides that.
        (true, _) => Gain::Loss,
        (false, true) => Gain::Clear,
        (false, false) => Gain::Level,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_designs_with_a_fast_instruction_round_f32() {
        let [cooper_lake, zen_4, sapphire_rapids] = [(false, false), (false, true), (true, true)]
            .map(|(has_fp16, has_vbmi2)| of_features(has_fp16, has_vbmi2));
        assert_eq!([cooper_lake, zen_4, sapphire_rapids], [Gain::Level, Gain::Clear, Gain::Loss]);
    }
}
