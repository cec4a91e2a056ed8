//! `vitrum compare`

mod input;
mod output;
mod verdict;

use std::ffi::OsString;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::process::{Command, ExitCode, ExitStatus};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use input::Input;
use output::Difference;
use verdict::{Counted, Verdict};

use crate::progress::Progress;

/// Run a program several times, alone and on vitrum in turns, and say what it gains and where
///
/// The program runs 2 * ROUNDS + 2 times, and does all that it does each time: it writes its files and
/// sends its messages again. Its standard output is compared and not shown. Each run gets the same
/// standard input, or none if that is a terminal.
#[derive(clap::Args)]
pub struct Options {
    /// How to write the result
    #[arg(long, ignore_case = true, default_value = "table")]
    format: Format,
    /// How many times to run it each way. Two more runs time the lines on its own libraries
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(2..))]
    rounds: u16,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "CMD")]
    #[arg(value_hint = clap::ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// Plain text
    Table,
    /// One object
    Json,
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Alone,
    OnVitrum,
    Traced,
}

struct Finished {
    ms: f64,
    status: ExitStatus,
    stdout: File,
    stderr: File,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let program = &options.command[0];
    if which::which(program).is_err() {
        return Ok(crate::run::refuse(Path::new(program)));
    }
    crate::info::warn_of_unknown_variables();
    // Measured now, or else the first run on vitrum would be charged for it.
    crate::machine::remembered();
    let verdict = measure(options)?;
    crate::print(match options.format {
        Format::Table => verdict.text(),
        Format::Json => serde_json::to_string_pretty(&verdict)? + "\n",
    })?;
    Ok(ExitCode::SUCCESS)
}

fn measure(options: &Options) -> Result<Verdict> {
    // The first run also warms the caches of files. The order changes, so that neither way always
    // follows the other.
    let turns = [[Way::Alone, Way::OnVitrum], [Way::OnVitrum, Way::Alone]].into_iter().cycle();
    let turns = turns.take(options.rounds.into()).flatten();
    let ways: Vec<_> = [Way::Traced].into_iter().chain(turns).chain([Way::Traced]).collect();
    let (input, mut progress) = (Input::new()?, Progress::of_steps("running", ways.len()));
    let report = tempfile::Builder::new().prefix("vitrum-compare-").suffix(".json").tempfile()?;

    let (mut times, mut counts) = ([Vec::new(), Vec::new()], [Vec::new(), Vec::new()]);
    let (mut reference, mut differences) = (None::<File>, [Difference::None; 2]);
    for way in ways {
        report.as_file().set_len(0)?;
        let finished = start(way, &options.command, report.path(), &input)?;
        let how = match way {
            Way::Alone => "alone",
            Way::OnVitrum => "on vitrum",
            Way::Traced => "on its own libraries",
        };
        ensure!(
            finished.status.success(),
            "the program ended with {} {how}, so there is nothing to compare{}",
            finished.status,
            last_words(&finished.stderr)
        );
        let side = usize::from(way == Way::OnVitrum);
        if way != Way::Alone {
            let counted: Counted =
                serde_json::from_slice(&std::fs::read(&report)?).context("a run left no report")?;
            counts[side].push(counted);
        }
        if way != Way::Traced {
            times[side].push(finished.ms);
            match &reference {
                None => reference = Some(finished.stdout),
                Some(first) => {
                    let difference = output::difference(first, &finished.stdout)?;
                    if difference > differences[side] {
                        differences[side] = difference;
                    }
                }
            }
        }
        progress.advance(1);
    }
    let is_silent = reference.is_none_or(|it| it.metadata().is_ok_and(|it| it.len() == 0));
    Ok(Verdict::new(times, &counts, differences, is_silent))
}

fn start(way: Way, program: &[OsString], report: &Path, input: &Input) -> Result<Finished> {
    let mut command = Command::new(if way == Way::Alone {
        (&program[0]).into()
    } else {
        std::env::current_exe()?
    });
    if way != Way::Alone {
        let mode = if way == Way::Traced { "trace" } else { "run" };
        command.args([mode, "--no-report", "-o"]).arg(report).arg("--").arg(&program[0]);
    }
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command
        .args(&program[1..])
        .stdin(input.stdio()?)
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?);
    let began = Instant::now();
    let mut child = command.spawn().with_context(|| format!("cannot run {:?}", program[0]))?;
    child.stdin.take().map(|stdin| input.feed(stdin)).transpose()?;
    let status = child.wait()?;
    Ok(Finished { ms: began.elapsed().as_secs_f64() * 1e3, status, stdout, stderr })
}

/// The end of what a failed run wrote to standard error.
fn last_words(mut stderr: &File) -> String {
    let mut bytes = Vec::new();
    _ = stderr.seek(SeekFrom::End(-2000)).or_else(|_| stderr.seek(SeekFrom::Start(0)));
    _ = stderr.read_to_end(&mut bytes);
    String::from_utf8_lossy(&bytes)
        .lines()
        .map(|line| format!("\n  {}", vitrum_report::printable(line)))
        .collect()
}
