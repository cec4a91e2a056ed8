//! The limits of the machine that a log was made on.

use std::hint::black_box;
use std::time::Instant;

use serde::{Deserialize, Serialize};

/// The log's `machine` record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    /// The processor's name.
    #[serde(default)]
    pub cpu: String,
    /// How many cores the program could use.
    pub cores: u32,
    /// One core's multiply-add limit in f64. A vector holds twice as many f32.
    pub f64_gflops: f64,
    /// How fast one core reads main memory, in GB/s. Absent if there was no room to measure it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub memory_gbs: Option<f64>,
}

impl Machine {
    /// Describes this machine, which takes some hundredths of a second. The multiply-add limit is
    /// passed in because measuring it takes vector kernels.
    pub fn measure(f64_gflops: f64) -> Self {
        let cpu = vitrum_service::cpu::host();
        let hundredths = |value: f64| (value * 100.0).round() / 100.0;
        Self {
            cpu: cpu.name.clone(),
            cores: Self::cores_here(),
            f64_gflops: hundredths(f64_gflops),
            memory_gbs: measure_memory().map(hundredths),
        }
    }

    /// How many cores this process may use.
    pub fn cores_here() -> u32 {
        std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32)
    }

    /// Whether the figures are ones that can be divided by and plotted.
    pub fn is_possible(&self) -> bool {
        let mut rates = self.memory_gbs.into_iter().chain([self.f64_gflops]);
        self.cores > 0 && rates.all(|rate| (1e-3..1e9).contains(&rate))
    }

    /// The record as a line of JSON Lines, with its line end.
    pub fn record(&self) -> String {
        crate::record::line("machine", |record| {
            record.put("cpu", &*self.cpu).count("cores", self.cores.into());
            record.put("f64_gflops", self.f64_gflops);
            self.memory_gbs.map(|rate| record.put("memory_gbs", rate));
        })
    }
}

/// Reads a buffer that has been put out of the caches. One that they could not hold would take
/// hundreds of megabytes. The median of short pieces is not moved by other programs taking turns on
/// the core. A pass is so short that one disturbance can spoil all of it, so the best of several counts.
fn measure_memory() -> Option<f64> {
    const PIECE: usize = (1 << 20) / size_of::<u64>();
    let mut buffer = Vec::new();
    buffer.try_reserve_exact(9 * PIECE).ok()?;
    buffer.resize(9 * PIECE, 1u64);
    let time = |piece: &[u64]| {
        let start = Instant::now();
        // One word brings in its whole cache line, so the loop's own speed does not matter.
        black_box(black_box(piece).iter().step_by(8).fold(0, |sum, word| sum ^ word));
        start.elapsed()
    };
    let pass = |_| {
        buffer.iter().step_by(8).try_for_each(evict)?;
        std::sync::atomic::fence(std::sync::atomic::Ordering::SeqCst);
        let mut times: Vec<_> = buffer.chunks_exact(PIECE).map(time).collect();
        times.sort();
        Some(times[times.len() / 2])
    };
    let best = (0..8).filter_map(pass).min()?;
    Some(size_of::<[u64; PIECE]>() as f64 / best.as_nanos().max(1) as f64)
}

/// Writes a word's cache line back to memory and drops it, on processors that let a program do so.
fn evict(word: &u64) -> Option<()> {
    let address = std::ptr::from_ref(word);
    // SAFETY: the word can be read, and its value does not change.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::x86_64::_mm_clflush(address.cast());
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("dc civac, {}", in(reg) address);
    }
    cfg!(any(target_arch = "x86_64", target_arch = "aarch64")).then_some(())
}
