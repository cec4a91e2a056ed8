//! `vitrum info --check`. Internal: nothing here is stable.
//!
//! Each device is checked in a process of its own. A driver that crashes then costs only that
//! device's remaining checks, and the worker can set up the log as it needs.

mod checks;
mod reference;
mod stored;
mod subject;

use std::fmt;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
pub use checks::sources;
use serde::{Deserialize, Serialize};
use subject::Subject;

/// How a check ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It passed.
    Ok,
    /// The results were right, but a target for speed was missed.
    Slow,
    /// The hardware cannot do it.
    Skipped,
    /// A result was wrong, or a call failed.
    Failed,
}

/// One check on one device.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Outcome {
    pub device: String,
    pub check: String,
    pub verdict: Verdict,
    pub detail: String,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = match self.verdict {
            Verdict::Ok => "ok",
            Verdict::Slow => "slow",
            Verdict::Skipped => "skipped",
            Verdict::Failed => "FAILED",
        };
        write!(f, "{:9} {verdict:8} {:32} {}", self.device, self.check, self.detail)
    }
}

/// Checks `device` in `worker`, a command that calls [`serve`], and reports each outcome as it comes.
pub fn run(device: &str, mut worker: Command, report: &mut dyn FnMut(Outcome)) -> Result<()> {
    let log = tempfile::NamedTempFile::new().context("cannot make a temporary file")?;
    worker.env("VITRUM_VERBOSE_OUTPUT", log.path());
    worker.envs([("VITRUM_VERBOSE", "0"), ("VITRUM_VERBOSE_FORMAT", "json")]);
    let mut child = worker.stdout(Stdio::piped()).spawn().context("cannot start a worker")?;
    let mut last = "its start".to_owned();
    for line in BufReader::new(child.stdout.take().context("no pipe")?).split(b'\n') {
        let line = line?;
        match serde_json::from_slice::<Outcome>(&line) {
            Ok(outcome) => {
                last.clone_from(&outcome.check);
                report(outcome);
            }
            // Drivers and sanitizers print too.
            Err(_) => eprintln!("{}", String::from_utf8_lossy(&line)),
        }
    }
    let status = child.wait()?;
    if !status.success() {
        let (check, detail) = ("the remaining checks".into(), format!("{status}, after {last}"));
        report(Outcome { device: device.into(), check, verdict: Verdict::Failed, detail });
    }
    Ok(())
}

/// The worker's side of [`run`].
pub fn serve(device: &str) -> Result<()> {
    vitrum_service::set_default_fpmath_mode(vitrum_service::FpmathMode::Strict);
    checks::all(&Subject::new(vitrum_gpu::device(device)?)?);
    Ok(())
}
