//! Who is being timed, and how to start a worker for them.

use std::fmt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use vitrum::Isa;

use super::shape::Shape;
use super::worker::{Answer, Request, Timing};

const TIME_FOR_EACH_SHAPE: Duration = Duration::from_millis(40);

pub enum Contender {
    Vitrum(Option<Isa>),
    Library(PathBuf),
}

impl Contender {
    /// The first is always vitrum.
    pub fn all(caps: &[Isa], libraries: &[PathBuf]) -> Vec<Self> {
        let uncapped = caps.is_empty().then_some(Self::Vitrum(None));
        let capped = caps.iter().map(|&cap| Self::Vitrum(Some(cap)));
        uncapped
            .into_iter()
            .chain(capped)
            .chain(libraries.iter().cloned().map(Self::Library))
            .collect()
    }

    pub fn time(&self, shapes: &[Shape]) -> Result<Vec<Timing>> {
        self.ask_worker(shapes).with_context(|| match self {
            Self::Library(path) => path.display().to_string(),
            Self::Vitrum(_) => self.to_string(),
        })
    }

    fn ask_worker(&self, shapes: &[Shape]) -> Result<Vec<Timing>> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg("bench-worker").stdin(Stdio::piped());
        for library in ["VITRUM", "OMP", "MKL", "OPENBLAS", "BLIS", "RAYON"] {
            command.env(format!("{library}_NUM_THREADS"), vitrum::get_num_threads().to_string());
        }
        let mut library = None;
        match self {
            Self::Vitrum(None) => {}
            Self::Vitrum(Some(cap)) => {
                let present = vitrum_service::cpu::host().isas.contains(cap);
                ensure!(present, "this CPU does not have {cap}; `vitrum info` lists what it has");
                command.env("VITRUM_MAX_CPU_ISA", cap.name());
            }
            // Resolved, since oneMKL looks for its siblings beside the name it was loaded by. What
            // is not a file is left for the loader to search for.
            Self::Library(path) => library = Some(path.canonicalize().unwrap_or(path.clone())),
        }

        let answer = tempfile::NamedTempFile::new()?;
        let (shapes, time_for_each) = (shapes.to_vec(), TIME_FOR_EACH_SHAPE);
        let request = Request { library, shapes, time_for_each, answer: answer.path().into() };
        let mut worker = command.spawn()?;
        serde_json::to_writer(worker.stdin.take().context("the worker has no input")?, &request)?;
        let status = worker.wait()?;
        let answer: Answer = serde_json::from_slice(&std::fs::read(answer.path())?)
            .map_err(|_| anyhow!("it ended with {status} and gave no result"))?;
        answer.map_err(|message| anyhow!(message))
    }
}

impl fmt::Display for Contender {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Vitrum(None) => write!(f, "vitrum"),
            Self::Vitrum(Some(cap)) => write!(f, "vitrum:{cap}"),
            Self::Library(path) => {
                write!(f, "{}", path.file_name().unwrap_or(path.as_ref()).display())
            }
        }
    }
}
