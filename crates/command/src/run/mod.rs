//! `vitrum run` and `vitrum trace`

mod child;
mod log;
mod preload;

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use log::Log;
use vitrum_collector::{Collector, FOLDER_VARIABLE, LIBRARY_VARIABLE, Outcome, Wishes};

use crate::parts::Library;
use crate::tell;

#[derive(clap::Args)]
pub struct Options {
    /// Also keep every record in this file, as JSON Lines; %r stands for this command's MPI rank
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Name the first BLAS call or factorization that receives or produces NaN or infinity
    #[arg(long)]
    check_nan: bool,
    /// Also log the calls that libraries make inside other calls, with their depth
    #[arg(long)]
    nested: bool,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "CMD")]
    #[arg(value_hint = clap::ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

/// Whose kernels do the program's work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kernels {
    Vitrums,
    Own,
}

const NO_CALLS: &str = "\
vitrum: saw no call. Either the program called no BLAS, LAPACK, ScaLAPACK or FFTW routine (NumPy
needs none for integer arrays, elementwise work or its own FFT), or vitrum could not come between it
and its library: that happens when the library is linked statically, reached through dlsym or
RTLD_DEEPBIND (as in Julia), or the program is setuid or drops LD_PRELOAD.
";

pub fn run(options: &Options, kernels: Kernels) -> Result<ExitCode> {
    let program = &options.command[0];
    // Checked first, so that a mistyped name does not cost the user an earlier log.
    let Ok(executable) = which::which(program) else { return Ok(refuse(Path::new(program))) };
    crate::info::warn_of_unknown_variables();
    let collector = Collector::new(Wishes { check_nan: options.check_nan, nested: options.nested });
    let collector = collector.context("cannot make a folder to share with the program")?;

    let mut command = Command::new(executable);
    command.arg0(program).args(&options.command[1..]).env(FOLDER_VARIABLE, collector.folder());
    let preload = preload::List::new()?;
    command.env("LD_PRELOAD", &preload.value);
    match kernels {
        Kernels::Vitrums => command.env(LIBRARY_VARIABLE, Library::Blas.path()?),
        Kernels::Own => command.env_remove(LIBRARY_VARIABLE),
    };
    let log = Log::create(options.log.as_deref())?;
    if kernels == Kernels::Own {
        log.write_header()?;
    }

    let (status, outcome) = std::thread::scope(|scope| {
        let drain = child::spawn_deaf(scope, || collector.drain(log.file()))?;
        let status = child::run(&mut command);
        collector.close();
        status.map(|status| (status, drain.join()))
    })
    .with_context(|| format!("cannot run {program:?}"))?;
    drop((collector, preload));

    // The program has run, so from here on its status stands whatever goes wrong.
    report(log, outcome.ok());
    Ok(child::end_like(status))
}

fn report(log: Log, outcome: Option<Outcome>) {
    let complain = |error: anyhow::Error| tell(&format!("vitrum: {error:#}\n"));
    let Some(Outcome { calls, lost, error }) = outcome else { return };
    let written = error.map_or_else(|| log.finish(&crate::measure_machine()), Err);
    match log.read().and_then(vitrum_report::read_log) {
        Ok(summary) => tell(&format!("\n{}", vitrum_report::render(&summary))),
        Err(error) => complain(anyhow::Error::new(error).context("cannot read the log")),
    }
    if let Err(error) = written {
        complain(anyhow::Error::new(error).context("cannot write the log, so it is incomplete"));
    }
    if lost > 0 {
        tell(&format!(
            "vitrum: records were lost on their way from the program: at least {lost}\n"
        ));
    } else if calls == 0 {
        tell(NO_CALLS);
    }
}

/// The statuses are the shell's.
fn refuse(program: &Path) -> ExitCode {
    let is_path = program.as_os_str().as_bytes().contains(&b'/');
    let (reason, status) = match (is_path, program.exists()) {
        (true, true) => ("it is not an executable file", 126),
        (true, false) => ("there is no such file", 127),
        (false, _) => ("there is no such program on PATH", 127),
    };
    tell(&format!("vitrum: cannot run {program:?}: {reason}\n"));
    ExitCode::from(status)
}
