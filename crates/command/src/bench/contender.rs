//! Who is being timed, and how to start a worker for them.

use std::fmt;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, anyhow, bail, ensure};
use vitrum::Isa;

use super::socket;
use super::worker::{Answer, Request, Task, Timing};
use crate::parts;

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

    /// Gives `take` each task's timing as it comes, or `None` where a library lacks the routine.
    pub fn time(&self, tasks: &[Task], take: impl FnMut(Option<Timing>)) -> Result<()> {
        self.ask_worker(tasks, take).with_context(|| match self {
            Self::Library(path) => path.display().to_string(),
            Self::Vitrum(_) => self.to_string(),
        })
    }

    fn ask_worker(&self, tasks: &[Task], mut take: impl FnMut(Option<Timing>)) -> Result<()> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg("bench-worker");
        for library in ["VITRUM", "OMP", "MKL", "OPENBLAS", "BLIS", "RAYON"] {
            command.env(format!("{library}_NUM_THREADS"), vitrum::get_num_threads().to_string());
        }
        let is_replay = matches!(tasks, [Task::Replay(_), ..]);
        if is_replay {
            // The shell that made the log may still have these set.
            for variable in ["VITRUM_VERBOSE", "ONEDNN_VERBOSE", "DNNL_VERBOSE", "MKL_VERBOSE"] {
                command.env_remove(variable);
            }
        }
        if let Self::Vitrum(Some(cap)) = self {
            let present = vitrum_service::cpu::host().isas.contains(cap);
            ensure!(present, "this CPU does not have {cap}; `vitrum info` lists what it has");
            command.env("VITRUM_MAX_CPU_ISA", cap.name());
        }
        let library = match self {
            // A replay calls vitrum as the program would.
            Self::Vitrum(_) => is_replay.then(|| parts::Library::Blas.path()).transpose()?,
            // Resolved, since oneMKL looks for its siblings beside the name it was loaded by. What
            // is not a file is left for the loader to search for.
            Self::Library(path) => Some(parts::real_path(path).unwrap_or(path.clone())),
        };

        let [mut ours, theirs] = socket::pair()?;
        let mut worker = command.stdin(theirs).spawn()?;
        // It holds the worker's end, which would hide the worker's death.
        drop(command);
        let request = serde_json::to_string(&Request { library, tasks: tasks.to_vec() })? + "\n";
        // If this fails, so does the first answer, which says more.
        let _ = ours.write_all(request.as_bytes());
        let mut lines = BufReader::new(ours).lines();
        let answered = tasks.iter().try_for_each(|task| {
            let Some(Ok(line)) = lines.next() else {
                bail!("{task}: it ended with {} and gave no result", worker.wait()?);
            };
            serde_json::from_str::<Answer>(&line)?
                .map(&mut take)
                .map_err(|message| anyhow!(message))
        });
        worker.wait()?;
        answered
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
