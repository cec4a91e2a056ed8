//! The device under test, and what every check needs.

use std::fmt;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use vitrum_gpu::{Attribute, DataType, Device, Platform, Queue};
use vitrum_service::{GpuTiming, set_gpu_timing, set_verbose};

use crate::{Outcome, Verdict};

pub struct Subject {
    pub device: &'static Device,
    pub queue: Queue,
    /// The order of matrices. It is odd, and spans several tiles and panels.
    pub order: usize,
}

/// Ends a check with a verdict other than failure.
#[derive(Debug)]
pub struct Ended(pub Verdict, pub String);

impl fmt::Display for Ended {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.1)
    }
}

impl std::error::Error for Ended {}

pub fn skipped(why: &str) -> anyhow::Error {
    Ended(Verdict::Skipped, why.into()).into()
}

pub fn skip_unless(condition: bool, why: &str) -> Result<()> {
    if condition { Ok(()) } else { Err(skipped(why)) }
}

impl Subject {
    pub fn new(device: &'static Device) -> Result<Self> {
        let mut subject = Self { device, queue: Queue::new(device)?, order: 131 };
        if subject.is_simulated() {
            subject.order = 19;
        } else if subject.is_gpu() && subject.compute_units() >= 8 {
            subject.order = 387;
        }
        Ok(subject)
    }

    pub fn platform(&self) -> Platform {
        self.device.description().platform
    }

    /// False for an OpenCL driver that runs on the CPU.
    pub fn is_gpu(&self) -> bool {
        self.device.description().attribute("class") == Some(&Attribute::Text("gpu".into()))
    }

    /// Oclgrind interprets kernels, thousands of times more slowly than a CPU runs them.
    pub fn is_simulated(&self) -> bool {
        self.device.description().kind.contains("Oclgrind")
    }

    pub fn compute_units(&self) -> usize {
        match self.device.description().attribute("compute_units") {
            Some(&Attribute::Int(units)) => units as usize,
            _ => 1,
        }
    }

    pub fn has_doubles(&self) -> bool {
        self.device.description().attribute("fp64") == Some(&Attribute::Int(1))
    }

    /// Whether it is a CUDA device below this compute capability, times ten.
    pub fn is_older_than(&self, capability: u32) -> bool {
        let own = self.device.description().isa.strip_prefix("sm_").and_then(|it| it.parse().ok());
        own.is_some_and(|own: u32| own < capability)
    }

    pub fn needs(&self, data_type: DataType) -> Result<()> {
        let is_double = matches!(data_type, DataType::F64 | DataType::C64);
        skip_unless(!is_double || self.has_doubles(), "the device has no f64")?;
        skip_unless(data_type != DataType::Bf16 || !self.is_older_than(80), "bf16 needs sm_80")
    }

    /// Runs one check, which returns its details, and prints the outcome.
    pub fn check(&self, name: &str, body: impl FnOnce() -> Result<String>) {
        let (verdict, detail) = match body().map_err(anyhow::Error::downcast) {
            Ok(detail) => (Verdict::Ok, detail),
            Err(Ok(Ended(verdict, detail))) => (verdict, detail),
            Err(Err(error)) => (Verdict::Failed, format!("{error:#}")),
        };
        let outcome =
            Outcome { device: self.device.to_string(), check: name.into(), verdict, detail };
        println!("{}", serde_json::json!(outcome));
    }

    /// The time from before `work` until the queue is idle.
    pub fn time(&self, work: impl FnOnce() -> vitrum_gpu::Result<()>) -> Result<Duration> {
        self.queue.finish()?;
        let began = Instant::now();
        work()?;
        self.queue.finish()?;
        Ok(began.elapsed())
    }

    /// Runs a case that returns its error and time, and describes the worst of `cases` and the time
    /// of the first. That one also runs beforehand, so that compiling does not count.
    pub fn cases<C: Copy + fmt::Debug>(
        &self,
        shape: &str,
        tolerance: f64,
        cases: &[C],
        run: impl Fn(C) -> Result<(f64, Duration)>,
    ) -> Result<String> {
        let (mut worst, mut last_time) = (0f64, Duration::ZERO);
        let warm_up = cases.first().filter(|_| !self.is_simulated());
        for &case in warm_up.into_iter().chain(cases.iter().rev()) {
            let (error, time) = run(case).with_context(|| format!("{shape}, {case:?}"))?;
            ensure!(
                error <= tolerance,
                "{shape}, {case:?}: error {error:.1e} is over {tolerance:.0e}"
            );
            (worst, last_time) = (worst.max(error), time);
        }
        Ok(format!("{last_time:.2?} for {shape}, error {worst:.1e}"))
    }
}

/// Runs `work` with calls logged. It must finish its queues.
pub fn logging<T>(timing: GpuTiming, work: impl FnOnce() -> Result<T>) -> Result<T> {
    set_gpu_timing(timing);
    set_verbose(1)?;
    let result = work();
    set_verbose(0)?;
    result
}

/// The calls that have been logged since this was last called.
pub fn take_records() -> Result<Vec<Value>> {
    let path = std::env::var_os("VITRUM_VERBOSE_OUTPUT").context("the log has no file")?;
    let text = std::fs::read_to_string(&path)?;
    std::fs::write(&path, "")?;
    let records: Vec<Value> = text.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    Ok(records.into_iter().filter(|it| it["event"] == "call").collect())
}
