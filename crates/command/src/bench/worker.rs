//! Times one contender, in a process of its own.
//!
//! There an ISA cap can take effect, a crash harms nothing else, and no other library's threads
//! are still spinning. Its standard input is a socket, on which it gets one line of JSON and answers
//! with one for each task. Standard output would not do, since a library may print there.

use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use libloading::Library;
use serde::{Deserialize, Serialize};
use vitrum_replay::Job;

use super::product;
use super::shape::Shape;

const TIME_FOR_EACH_SHAPE: Duration = Duration::from_millis(40);
/// Less, since a log has many.
const TIME_FOR_EACH_JOB: Duration = Duration::from_millis(15);

#[derive(Serialize, Deserialize)]
pub struct Request {
    /// `None` for vitrum's Rust API.
    pub library: Option<PathBuf>,
    pub tasks: Vec<Task>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Task {
    Product(Shape),
    Replay(Job),
}

pub type Answer = Result<Option<Timing>, String>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Timing {
    /// The median time of a call.
    pub ns: f64,
    pub implementation: String,
    pub isa: String,
    pub threads: u32,
}

pub fn serve() -> Result<()> {
    let mut line = String::new();
    std::io::stdin().read_line(&mut line)?;
    let request: Request = serde_json::from_str(&line)?;
    let mut socket = super::socket::standard_input()?;
    let mut answer = |answer: Answer| -> Result<()> {
        Ok(socket.write_all((serde_json::to_string(&answer)? + "\n").as_bytes())?)
    };
    let mut time_all = || {
        let library = request.library.as_deref().map(open).transpose()?;
        request
            .tasks
            .iter()
            .try_for_each(|task| answer(Ok(time(task, library).with_context(|| task.to_string())?)))
    };
    time_all().or_else(|error| answer(Err(format!("{error:#}"))))
}

/// The library is never unloaded, since its threads may still be running.
fn open(path: &Path) -> Result<&'static Library> {
    // SAFETY: running the library is what the user asked for, and this process is only a worker.
    let library = unsafe {
        match path {
            // Otherwise the libraries that it needs would not be looked for beside it.
            #[cfg(windows)]
            _ if path.is_absolute() => {
                use libloading::os::windows;
                let flags = windows::LOAD_WITH_ALTERED_SEARCH_PATH;
                windows::Library::load_with_flags(path, flags).map(Library::from)
            }
            _ => Library::new(path),
        }
    };
    Ok(Box::leak(Box::new(library.context("cannot load it")?)))
}

fn time(task: &Task, library: Option<&Library>) -> Result<Option<Timing>> {
    let replay = |job: &Job, budget| {
        let library = library.context("a replay needs a library")?;
        // SAFETY: the user has named it as a math library, and this process is only a worker.
        let ns = unsafe { vitrum_replay::replay(job, library, budget) }?;
        anyhow::Ok(ns.map(|ns| Timing { ns, ..Timing::default() }))
    };
    match task {
        Task::Replay(job) => replay(job, TIME_FOR_EACH_JOB),
        Task::Product(shape) if library.is_none() => {
            product::time(*shape, TIME_FOR_EACH_SHAPE).map(Some)
        }
        Task::Product(shape) => {
            let absent =
                || format!("it has no {}, under its Fortran, CBLAS or NumPy name", shape.routine());
            replay(&shape.job()?, TIME_FOR_EACH_SHAPE)?.with_context(absent).map(Some)
        }
    }
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Product(shape) => shape.fmt(f),
            Self::Replay(job) => job.fmt(f),
        }
    }
}
