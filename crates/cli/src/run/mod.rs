//! `vitrum run`

mod child;
mod log;

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use log::Log;

use crate::tell;

/// Run a program with its BLAS calls and factorizations on vitrum's kernels, then report on them
///
/// The program keeps its input, output and exit status. The report goes to standard error.
#[derive(clap::Args)]
pub struct Options {
    /// Also keep every record in this file, as JSON Lines
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "CMD")]
    command: Vec<OsString>,
}

const NO_CALLS: &str = "\
vitrum: saw no call. Either the program called no BLAS or LAPACK routine that vitrum has (NumPy
needs none for integer arrays or elementwise work), or vitrum could not come between it and its
library: that happens when the library is linked statically, reached through dlsym or RTLD_DEEPBIND
(as in Julia), or the program is setuid or drops LD_PRELOAD.
";

pub fn run(options: &Options) -> Result<ExitCode> {
    let program = &options.command[0];
    // Checked first, so that a mistyped name does not cost the user an earlier log.
    let Ok(executable) = which::which(program) else { return Ok(refuse(Path::new(program))) };
    crate::info::warn_of_unknown_variables();
    let folder = tempfile::Builder::new().prefix("vitrum-").tempdir();
    let folder = folder.context("cannot make a temporary folder")?;
    let preload = preload_list(folder.path())?;
    let log = Log::create(options.log.as_deref(), folder.path())?;

    let mut command = Command::new(executable);
    command.arg0(program).args(&options.command[1..]);
    command.env("LD_PRELOAD", preload).env("VITRUM_INTERNAL_COLLECTOR", log.collector());
    let status = child::run(&mut command).with_context(|| format!("cannot run {program:?}"))?;

    // The program has run, so from here on its status stands whatever goes wrong.
    match log.finish(&crate::measure_machine()) {
        Ok(summary) => {
            tell(&format!("\n{}", vitrum_report::render(&summary)));
            if summary.calls() == 0 {
                tell(NO_CALLS);
            }
        }
        Err(error) => tell(&format!("vitrum: {error:#}\n")),
    }
    drop(folder);
    Ok(child::end_like(status))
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

/// The library goes after what the user preloads, since sanitizers must come first.
fn preload_list(folder: &Path) -> Result<OsString> {
    let mut library = crate::path::library()?;
    // The loader splits the list at these, and has no way to quote them.
    if library.as_os_str().as_bytes().iter().any(|byte| b" :".contains(byte)) {
        let link = folder.join("libvitrum.so");
        std::os::unix::fs::symlink(&library, &link).context("cannot link to the library")?;
        library = link;
    }
    let mut list = std::env::var_os("LD_PRELOAD").unwrap_or_default();
    if !list.is_empty() {
        list.push(":");
    }
    list.push(library);
    Ok(list)
}
