//! What the bf16 kernels gain over the f32 ones on this processor.
//!
//! No feature tells, so it is measured. The instruction does twice the work of a multiply-add, and
//! takes once, twice or four times as long. The thresholds lie midway, far from any of those.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use vitrum_jit::Precision;
use vitrum_service::{isa_allowed, process};

use super::{DataType, Finish, Inputs, Method, Operand, Plan, Problem, Weights};
use crate::Target;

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
    let wide = target.unit == Some(super::Unit::Avx512);
    let method = Method::FLOAT[usize::from(!wide)];
    (target.unit.is_some() && isa_allowed(method.isa(target))).then_some(method)
}

/// It is measured once.
pub fn bf16_gain() -> Gain {
    static MEASURED: OnceLock<Gain> = OnceLock::new();
    let measure = || {
        let target = Target::current().with_threads(1);
        let methods =
            [best_for_bf16(&target)?, Method { precision: Precision::F32, unit: target.unit }];
        // SAFETY: both methods are allowed, so the CPU has them.
        let [narrow, wide] = unsafe { best_times(&target, methods) }?;
        let gain = match () {
            () if 7 * narrow < 5 * wide => Gain::Clear,
            () if 5 * narrow < 7 * wide => Gain::Level,
            () => Gain::Loss,
        };
        Some(*MEASURED.get_or_init(|| gain))
    };
    // A failure may pass, so it is not kept.
    let known = || MEASURED.get().copied();
    known().or_else(|| process::exclusive(|| known().or_else(measure))).unwrap_or(Gain::Loss)
}

/// The least of many short times for each method, on a product that stays in the cache.
unsafe fn best_times(target: &Target, methods: [Method; 2]) -> Option<[Duration; 2]> {
    const SIZES: [usize; 3] = [48, 48, 192];
    let [m, n, k] = SIZES;
    let mut memory = Vec::<u32>::new();
    memory.try_reserve_exact((m + n) * k + m * n + 16).ok()?;
    memory.resize(memory.capacity(), 0);
    let weights = memory.as_mut_ptr().wrapping_add(memory.as_ptr().align_offset(64).min(16));
    let (src, dst) = (weights.wrapping_add(n * k).cast(), weights.wrapping_add((m + n) * k).cast());
    let inputs = Inputs {
        src,
        weights: Weights::Packed(weights),
        dst,
        scalars: [1.0, 0.0],
        finish: Finish::NOTHING,
    };
    let plans = methods.map(|method| {
        let data_type =
            if method.precision == Precision::Bf16 { DataType::Bf16 } else { DataType::F32 };
        let rows = |data_type, cols: usize| Operand {
            data_type,
            row_stride: cols as isize,
            col_stride: 1,
        };
        let (src, weights, dst) = (rows(data_type, k), rows(data_type, n), rows(DataType::F32, n));
        let problem =
            Problem { m, n, k, src, weights, dst, batch: Problem::SINGLE, reads_dst: false };
        // SAFETY: the caller vouches for the ISA, and the types are the method's own.
        unsafe { Plan::new(target, method, problem) }
    });
    let mut best = [Duration::MAX; 2];
    for _ in 0..32 {
        for (plan, best) in plans.iter().zip(&mut best) {
            let start = Instant::now();
            // SAFETY: the memory holds all three operands, and zeros are valid packed weights.
            unsafe { plan.as_ref()?.execute(&inputs) }?;
            *best = start.elapsed().min(*best);
        }
    }
    Some(best)
}
