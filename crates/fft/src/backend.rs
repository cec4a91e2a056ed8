//! One-dimensional complex transforms from rustfft, within the ISA cap.

use std::sync::Arc;

use num_complex::Complex;
use rustfft::{
    Fft, FftDirection, FftNum, FftPlannerAvx, FftPlannerNeon, FftPlannerScalar, FftPlannerSse,
};
use vitrum_service::{Error, Isa, Result, Status, isa_allowed, process};

use crate::Direction;

/// rustfft's AVX planner has only scalar code for these lengths, and its SSE planner has vectors.
const SCALAR_UNDER_AVX: [usize; 10] = [2, 3, 4, 6, 13, 17, 19, 23, 29, 31];

/// Plans a transform, and says which instructions it uses.
pub(crate) fn plan<T: FftNum>(len: usize, direction: Direction) -> Result<(Arc<dyn Fft<T>>, Isa)> {
    check_memory::<T>(len)?;
    let direction = match direction {
        Direction::Forward => FftDirection::Forward,
        Direction::Inverse => FftDirection::Inverse,
    };
    let allowed = |isa| len > 1 && isa_allowed(isa);
    // The AVX planner needs FMA, and uses AVX2 wherever the processor has it.
    if allowed(Isa::Avx2)
        && !SCALAR_UNDER_AVX.contains(&len)
        && let Ok(mut planner) = FftPlannerAvx::new()
    {
        return Ok((planner.plan_fft(len, direction), Isa::Avx2));
    }
    if allowed(Isa::Sse41)
        && let Ok(mut planner) = FftPlannerSse::new()
    {
        return Ok((planner.plan_fft(len, direction), Isa::Sse41));
    }
    if allowed(Isa::Neon)
        && let Ok(mut planner) = FftPlannerNeon::new()
    {
        return Ok((planner.plan_fft(len, direction), Isa::Neon));
    }
    Ok((FftPlannerScalar::new().plan_fft(len, direction), Isa::Baseline))
}

/// rustfft aborts when an allocation fails, so more than it will need is asked for first.
fn check_memory<T>(len: usize) -> Result<()> {
    let rough_part = [2, 3, 5, 7].into_iter().fold(len, |mut rest, prime| {
        while rest.is_multiple_of(prime) {
            rest /= prime;
        }
        rest
    });
    // A large prime factor becomes a convolution up to four times as long, with several tables.
    let per_element = if rough_part == 1 { 6 } else { 24 };
    let mut probe = Vec::<Complex<T>>::new();
    let reserved = probe.try_reserve_exact(len.saturating_mul(per_element)).is_ok();
    std::hint::black_box(&probe);
    if reserved && process::memory_is_ample() {
        return Ok(());
    }
    Err(Error::new(Status::OutOfMemory, "there is no memory for the tables of these lengths"))
}
