//! The most arithmetic that one core can do.

use std::hint::black_box;
use std::time::{Duration, Instant};

use crate::Real;
use crate::simd::{Level, VectorTask, Vectors};

/// Multiply-adds that depend on nothing but registers. It returns how many operations it did.
struct Chains;

impl VectorTask for Chains {
    type Output = usize;

    #[inline(always)]
    unsafe fn run<S: Vectors>(self, simd: S) -> usize {
        // Enough independent chains to cover the latency of every pipe.
        if S::MANY_REGISTERS { chains::<S, 24>(simd) } else { chains::<S, 12>(simd) }
    }
}

#[inline(always)]
fn chains<S: Vectors, const COUNT: usize>(simd: S) -> usize {
    const STEPS: usize = 20_000;
    let (x, y) = (f64::splat(simd, black_box(0.999)), f64::splat(simd, black_box(0.125)));
    let mut sums = black_box([x; COUNT]);
    for _ in 0..STEPS {
        for sum in &mut sums {
            *sum = simd.multiply_add::<f64>(*sum, x, y);
        }
    }
    black_box(sums);
    2 * STEPS * COUNT * simd.lanes::<f64>()
}

/// One core's multiply-add limit in f64, in GFLOP/s, on the machine's best ISA whatever the cap.
/// The limit in f32 is twice that. It is the best of many short bursts over `time`.
pub fn measure_peak_gflops(time: Duration) -> f64 {
    let (level, began) = (Level::best(|_| true), Instant::now());
    let mut best = 0f64;
    loop {
        let start = Instant::now();
        // SAFETY: the task touches no memory.
        let flops = unsafe { level.run(Chains) };
        best = best.max(flops as f64 / start.elapsed().as_nanos().max(1) as f64);
        if began.elapsed() >= time {
            return best;
        }
    }
}
