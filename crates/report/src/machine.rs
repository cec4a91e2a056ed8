//! The limits of the machine that a log was made on.

use std::hint::black_box;
use std::time::{Duration, Instant};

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
    /// Describes this machine, which takes about a tenth of a second. The multiply-add limit is
    /// passed in because measuring it takes vector kernels.
    pub fn measure(f64_gflops: f64) -> Self {
        let cpu = vitrum_service::cpu::host();
        let hundredths = |value: f64| (value * 100.0).round() / 100.0;
        Self {
            cpu: cpu.name.clone(),
            cores: std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32),
            f64_gflops: hundredths(f64_gflops),
            memory_gbs: measure_memory(cpu.caches.l3.unwrap_or(0)).map(hundredths),
        }
    }

    /// Whether the figures are ones that can be divided by and plotted.
    pub(crate) fn is_possible(&self) -> bool {
        let mut rates = self.memory_gbs.into_iter().chain([self.f64_gflops]);
        self.cores > 0 && rates.all(|rate| (1e-3..1e9).contains(&rate))
    }

    /// The record as a line of JSON Lines, with its line end.
    pub fn record(&self) -> String {
        #[derive(Serialize)]
        struct Record<'a> {
            v: u8,
            event: &'a str,
            #[serde(flatten)]
            machine: &'a Machine,
            pid: u32,
            tid: u32,
        }
        let pid = std::process::id();
        let record = Record { v: 1, event: "machine", machine: self, pid, tid: pid };
        serde_json::to_string(&record).expect("text and numbers always serialise") + "\n"
    }
}

/// Reads a buffer that the last cache cannot hold. The median of short pieces is not moved by other
/// programs taking turns on the core.
fn measure_memory(cache_bytes: usize) -> Option<f64> {
    const MIB: usize = 1 << 20;
    let words = (2 * cache_bytes).clamp(32 * MIB, 256 * MIB) / size_of::<u64>();
    let mut buffer = Vec::new();
    buffer.try_reserve_exact(words).ok()?;
    buffer.resize(words, 1u64);
    let (began, mut times) = (Instant::now(), Vec::new());
    for piece in buffer.chunks_exact(MIB / size_of::<u64>()).cycle() {
        let start = Instant::now();
        // One word brings in its whole cache line, so the loop's own speed does not matter.
        black_box(black_box(piece).iter().step_by(8).fold(0, |sum, word| sum ^ word));
        times.push(start.elapsed());
        if began.elapsed() >= Duration::from_millis(10) {
            break;
        }
    }
    times.sort();
    Some(MIB as f64 / times[times.len() / 2].as_nanos().max(1) as f64)
}
