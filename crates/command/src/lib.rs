//! Internal to vitrum, with no stable API: all that the `vitrum` command does.

mod bench;
mod compare;
mod completions;
mod devices;
mod disasm;
mod info;
mod install;
mod logs;
mod machine;
mod parts;
mod path;
mod progress;
mod report;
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
    Run(run::Options),
    /// Count a program's BLAS, LAPACK, ScaLAPACK and FFTW calls, then report on them
    ///
    /// Every call stays on the program's own library. The program keeps its input, output and exit
    /// status. The report goes to standard error.
    Trace(run::Options),
    Compare(compare::Options),
    Report(report::Options),
    Bench(bench::Options),
    Info(info::Options),
    Disasm(disasm::Options),
    Path(path::Options),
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
    let done = |result: Result<()>| result.map(|()| ExitCode::SUCCESS);
    let outcome = match Command::parse() {
        Command::Run(options) => run::run(&options, run::Kernels::Vitrums),
        Command::Trace(options) => run::run(&options, run::Kernels::Own),
        Command::Compare(options) => compare::run(&options),
        Command::Report(options) => done(report::run(&options)),
        Command::Bench(options) => done(bench::run(&options)),
        Command::Info(options) => done(info::run(&options)),
        Command::Disasm(options) => done(disasm::run(&options)),
        Command::Path(options) => done(path::run(&options)),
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
