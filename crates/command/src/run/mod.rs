//! `vitrum run` and `vitrum trace`

mod child;
mod files;
mod inherited;
mod load;
mod preload;
mod python;
mod witness;

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::{Instant, SystemTime};

use anyhow::{Context, Result, ensure};
use files::{Log, Output};
use vitrum_channel::{FOLDER_VARIABLE, LIBRARY_VARIABLE, PYTHON_VARIABLE, Wishes};
use vitrum_collector::{Collector, Outcome};
use vitrum_report::{Machine, Page, Run};
use vitrum_service::log::json::Object;

use crate::parts::Library;
use crate::tell;

#[derive(clap::Args)]
pub struct Options {
    /// Also keep a record of every call in this file, as JSON Lines; %r stands for this command's MPI rank
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Also write the report to this file, in the format of its ending: json, csv, html, or else a table
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print no report. Unless a file is asked for, nothing is counted and the program replaces this command
    #[arg(long)]
    no_report: bool,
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
needs none for integer arrays or elementwise work), or vitrum could not come between it and its
library: that happens when the library is linked statically, or the program is setuid or drops
LD_PRELOAD.
";

/// After a call, these libraries' workers spin for 30 ms or more, on the cores that vitrum's need
/// next. Half a millisecond or so still carries them from one of their own calls to the next.
const SHORT_SPINS: [(&str, &str); 2] = [("OPENBLAS_THREAD_TIMEOUT", "20"), ("KMP_BLOCKTIME", "1")];

pub fn run(options: &Options, kernels: Kernels) -> Result<ExitCode> {
    let program = &options.command[0];
    // Checked first, so that a mistyped name does not cost the user an earlier log.
    let Ok(executable) = which::which(program) else { return Ok(refuse(Path::new(program))) };
    crate::info::warn_of_unknown_variables();
    let mut command = prepare(&executable, options, kernels)?;
    let cannot_run = || format!("cannot run {program:?}");
    if options.no_report && options.log.is_none() && options.output.is_none() {
        ensure!(
            !options.check_nan,
            "with --no-report, --check-nan needs --log or --output to tell"
        );
        return Err(command.exec()).with_context(cannot_run);
    }

    let given = [&options.command[..], &[executable.into()]].concat();
    let [log, output] =
        [&options.log, &options.output].map(|it| it.as_deref().map(files::with_rank));
    let output = output.map(|path| Output::open(&path, log.as_deref(), &given)).transpose()?;
    let log = log.map(|path| Log::open(&path, &given)).transpose()?;
    // SAFETY: no thread has been started yet.
    let relay = unsafe { child::Relay::new(options.command.len()) }.with_context(cannot_run)?;
    let wishes = (Wishes::default().with(Wishes::LOG, log.is_some()))
        .with(Wishes::CHECK_NAN, options.check_nan)
        .with(Wishes::NESTED, options.nested);
    let collector =
        Collector::new(wishes).context("cannot make a folder to share with the program")?;
    command.env(FOLDER_VARIABLE, collector.folder());
    let header = if kernels == Kernels::Own { header() } else { Vec::new() };

    let (load, started) = (load::Load::now(), SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default());
    let (status, time, outcome) = std::thread::scope(|scope| {
        let drain = || collector.drain(log.as_ref().map(|log| &log.file), &header);
        let (drain, began) =
            (std::thread::Builder::new().spawn_scoped(scope, drain)?, Instant::now());
        let (status, time) = (relay.run(&mut command), began.elapsed());
        collector.close();
        status.map(|status| (status, time, drain.join()))
    })
    .with_context(cannot_run)?;
    drop(collector);

    // The program has run, so from here on its status stands whatever goes wrong.
    if let Ok(mut outcome) = outcome {
        outcome.summary.run = Some(Run {
            timestamp_ns: started.as_nanos() as u64,
            ns: time.as_nanos() as u64,
            watching_ns: outcome.watching.as_nanos() as u64,
            others_share: load.and_then(|it| it.others_share()),
            cell: false,
        });
        report(outcome, log, output, options);
    }
    Ok(child::end_like(status))
}

fn prepare(executable: &Path, options: &Options, kernels: Kernels) -> Result<Command> {
    let mut command = Command::new(executable);
    command
        .arg0(&options.command[0])
        .args(&options.command[1..])
        .env("LD_PRELOAD", preload::list()?);
    // The tap says this too, but not to a program that has default options of its own.
    let mut sanitizer = OsString::from("verify_asan_link_order=0:");
    sanitizer.push(std::env::var_os("ASAN_OPTIONS").unwrap_or_default());
    command.env("ASAN_OPTIONS", sanitizer);
    match python::folder() {
        Ok(path) => _ = command.env(PYTHON_VARIABLE, path),
        Err(error) => {
            tell(&format!("vitrum: NumPy's and SciPy's transforms will not be seen: {error:#}\n"))
        }
    }
    match kernels {
        Kernels::Vitrums => {
            let unset =
                SHORT_SPINS.into_iter().filter(|(name, _)| std::env::var_os(name).is_none());
            command.envs(unset).env(LIBRARY_VARIABLE, Library::Blas.path()?)
        }
        Kernels::Own => command.env_remove(LIBRARY_VARIABLE),
    };
    inherited::hand_on(&mut command);
    Ok(command)
}

/// Under `trace` no process has vitrum's kernels, whose log would begin with a header.
fn header() -> Vec<u8> {
    let (version, pid, mut line) = (vitrum_service::version(), std::process::id(), Vec::new());
    let mut record = Object::record(&mut line, "header");
    record
        .put("library", "vitrum_tap")
        .put("version", &*version.to_string())
        .put("hash", version.hash);
    record.put("cpu", &*vitrum_service::cpu::host().name).nest("settings", |_| {}).end(pid, pid);
    line.push(b'\n');
    line
}

fn report(outcome: Outcome, log: Option<Log>, output: Option<Output>, options: &Options) {
    let Outcome { mut summary, saw_a_call, lost, error, .. } = outcome;
    summary.machine = (saw_a_call || log.is_some()).then(crate::machine::remembered);
    let machine = summary.machine.as_ref().map(Machine::record).unwrap_or_default();
    let records = summary.run.as_ref().map(Run::record).unwrap_or_default() + &machine;
    let logged = log.map(|log| error.map_or_else(|| log.finish(&records), Err));
    let page = Page::of(&summary);
    if saw_a_call && !options.no_report {
        tell(&format!("\n{}", page.text(Page::ROWS)));
    }
    let failures = [
        (logged, "cannot write the log, so it is incomplete"),
        (output.map(|output| output.write(&page)), "cannot write the report's file"),
    ];
    for (written, what) in failures {
        written.and_then(Result::err).inspect(|error| tell(&format!("vitrum: {what}: {error}\n")));
    }
    if lost > 0 {
        tell(&format!(
            "vitrum: records were lost on their way from the program: at least {lost}\n"
        ));
    } else if !saw_a_call && !options.no_report {
        tell(NO_CALLS);
        summary.unseen_math().inspect(|sentence| tell(&format!("{sentence}\n")));
    }
}

/// The statuses are the shell's.
pub fn refuse(program: &Path) -> ExitCode {
    let is_path = program.as_os_str().as_bytes().contains(&b'/');
    let (reason, status) = match (is_path, program.exists()) {
        (true, true) => ("it is not an executable file", 126),
        (true, false) => ("there is no such file", 127),
        (false, _) => ("there is no such program on PATH", 127),
    };
    tell(&format!("vitrum: cannot run {program:?}: {reason}\n"));
    ExitCode::from(status)
}
