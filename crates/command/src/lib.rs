//! Internal to vitrum, with no stable API: all that the `vitrum` command does.

mod bench;
#[cfg(target_os = "linux")]
mod compare;
mod completions;
mod devices;
mod disasm;
mod info;
#[cfg(target_os = "linux")]
mod install;
mod logs;
mod machine;
mod parts;
mod path;
mod progress;
mod report;
#[cfg(target_os = "linux")]
mod run;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
pub use parts::Carried;

/// Runs math on generated kernels, and shows every call.
#[derive(Parser)]
#[command(name = "vitrum", version)]
enum Command {
    /// Run a program with its BLAS calls and factorizations on vitrum's kernels, then report on them
    ///
    /// Routines that vitrum lacks stay on the program's own library, and are counted too. The program
    /// keeps its input, output and exit status. The report goes to standard error.
    #[cfg(target_os = "linux")]
    Run(run::Options),
    /// Count a program's BLAS, LAPACK, ScaLAPACK and FFTW calls, then report on them
    ///
    /// Every call stays on the program's own library. The program keeps its input, output and exit
    /// status. The report goes to standard error.
    #[cfg(target_os = "linux")]
    Trace(run::Options),
    #[cfg(target_os = "linux")]
    Compare(compare::Options),
    Report(report::Options),
    Bench(bench::Options),
    Info(info::Options),
    Disasm(disasm::Options),
    Path(path::Options),
    #[cfg(target_os = "linux")]
    Install(install::Options),
    Completions(completions::Options),
    #[command(hide = true)]
    BenchWorker,
    #[command(hide = true)]
    CheckWorker {
        device: String,
    },
}

/// Does what the process's arguments ask. With nothing carried, the libraries are looked for beside
/// the executable.
pub fn main(carried: Option<&'static Carried>) -> ExitCode {
    carried.into_iter().for_each(parts::carry);
    if let Some(refusal) = refusal_off_linux() {
        tell(&refusal);
        return ExitCode::FAILURE;
    }
    let done = |result: Result<()>| result.map(|()| ExitCode::SUCCESS);
    let outcome = match Command::parse() {
        #[cfg(target_os = "linux")]
        Command::Run(options) => run::run(&options, run::Kernels::Vitrums),
        #[cfg(target_os = "linux")]
        Command::Trace(options) => run::run(&options, run::Kernels::Own),
        #[cfg(target_os = "linux")]
        Command::Compare(options) => compare::run(&options),
        Command::Report(options) => done(report::run(&options)),
        Command::Bench(options) => done(bench::run(&options)),
        Command::Info(options) => done(info::run(&options)),
        Command::Disasm(options) => done(disasm::run(&options)),
        Command::Path(options) => done(path::run(&options)),
        #[cfg(target_os = "linux")]
        Command::Install(options) => done(install::run(&options)),
        Command::Completions(options) => done(completions::run(&options)),
        Command::BenchWorker => done(bench::serve()),
        Command::CheckWorker { device } => done(vitrum_selftest::serve(&device)),
    };
    outcome.unwrap_or_else(|error| {
        tell(&format!("vitrum: {error:#}\n"));
        ExitCode::FAILURE
    })
}

/// What to say if the command that is asked for is one that this system does not have.
fn refusal_off_linux() -> Option<String> {
    let name = std::env::args_os().nth(1).filter(|_| !cfg!(target_os = "linux"))?;
    let instead = match name.to_str()? {
        "run" | "trace" | "compare" => {
            "Here, save the program's output with MKL_VERBOSE=1, ONEDNN_VERBOSE=1 or \
             VITRUM_VERBOSE=1 set, and give that to `vitrum report` or `vitrum bench`"
        }
        "install" => "Here, `vitrum path lib` and `vitrum path include` say where the files are",
        _ => return None,
    };
    Some(format!("vitrum: `{}` needs Linux. {instead}.\n", name.display()))
}

/// Writes to standard output. A reader that has had enough, such as `head`, is no error.
fn print(text: impl AsRef<[u8]>) -> Result<()> {
    match std::io::stdout().write_all(text.as_ref()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Writes to standard error, where a failure has nowhere to be told.
fn tell(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}
