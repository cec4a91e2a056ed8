//! `vitrum report`

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use vitrum_report::{By, Page, Summary, Timeline, printable};

use crate::logs;

/// Summarise logs of vitrum, oneMKL or oneDNN
///
/// They may be mixed with each other and with a program's output, and may be gzipped or in UTF-16.
#[derive(clap::Args)]
pub struct Options {
    /// The logs, which are added together. `-` is standard input
    #[arg(required = true, value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// How to write the report [default: by the ending of --output, or else table]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Show one table with every column, grouped by these
    #[arg(long, value_name = "A,B", value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(By::NAMES).try_map(|name| name.parse::<By>()))]
    by: Vec<By>,
    /// Show this many rows of a table, or with 0 all
    #[arg(long, value_name = "N", default_value_t = Page::ROWS)]
    top: usize,
    /// Compare two logs: before, then after
    #[arg(long)]
    diff: bool,
    /// The logs were made on this machine: set the calls against its limits
    #[arg(long, conflicts_with = "diff")]
    this_machine: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    /// Plain text
    Table,
    /// One object, with every grouping
    Json,
    /// Every row of one grouping
    Csv,
    /// One page that needs no other file, with the script, a timeline, a roofline and tables
    Html,
    /// Every call on a timeline, for ui.perfetto.dev or chrome://tracing
    Perfetto,
}

impl Format {
    pub fn by_ending(path: &Path) -> Option<Self> {
        Self::from_str(path.extension()?.to_str()?, true).ok()
    }

    /// A table has at most `rows` rows.
    pub fn write(self, page: &Page, rows: usize, mut out: impl Write) -> io::Result<()> {
        match self {
            Self::Json => page.write_json(&mut out),
            Self::Csv => page.write_csv(&mut out),
            Self::Html => out.write_all(page.html().as_bytes()),
            _ => out.write_all(page.text(rows).as_bytes()),
        }?;
        out.flush()
    }
}

pub fn run(options: &Options) -> Result<()> {
    let ending = || Format::by_ending(options.output.as_ref()?);
    let format = options.format.or_else(ending).unwrap_or(Format::Table);
    let count = options.logs.len();
    ensure!(!options.diff || count == 2, "--diff compares two logs, but was given {count}");
    if let Some(output) = &options.output {
        ensure!(
            !options.logs.iter().any(|log| logs::is_same_file(log, output)),
            "--output would overwrite the log {}",
            output.display()
        );
    }
    if format == Format::Perfetto {
        ensure!(
            !options.diff && options.by.is_empty(),
            "a timeline has no groups, so --diff and --by do not apply"
        );
        return timeline(options);
    }

    let sides = options.logs.chunks(if options.diff { 1 } else { count });
    let runs = sides.map(|paths| logs::summarise(paths, Summary::grouped_by(&options.by)));
    let mut runs = runs.collect::<Result<Vec<_>>>()?;
    if options.this_machine {
        runs[0].machine = Some(crate::machine::remembered());
    }
    let page = if options.diff { Page::diff(&runs[0], &runs[1]) } else { Page::of(&runs[0]) };
    let rows = if options.top == 0 { usize::MAX } else { options.top };
    finish(format.write(&page, rows, open(options)?))?;
    // A table on standard output has said these already.
    if format != Format::Table || options.output.is_some() {
        warn(page.warnings().iter().chain(page.alerts()));
    }
    Ok(())
}

fn timeline(options: &Options) -> Result<()> {
    // The trace is written as the logs are read, so their names are checked before it is opened.
    logs::for_each(&options.logs, |_, _| Ok(()))?;
    let (mut timeline, mut warnings) = (Timeline::new(open(options)?), Vec::new());
    logs::for_each(&options.logs, |name, log| {
        timeline.add(name, log).map(|it| warnings.extend(it))
    })?;
    finish(timeline.finish())?;
    warn(&warnings);
    Ok(())
}

fn open(options: &Options) -> Result<BufWriter<Box<dyn Write>>> {
    Ok(BufWriter::new(match &options.output {
        Some(path) => Box::new(
            File::create(path).with_context(|| format!("cannot write {}", path.display()))?,
        ),
        None => Box::new(io::stdout()),
    }))
}

/// A reader that has had enough, such as `head`, is no error.
fn finish(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write the report"),
    }
}

pub fn warn<'a>(warnings: impl IntoIterator<Item = &'a String>) {
    warnings.into_iter().for_each(|it| crate::tell(&format!("vitrum: {}\n", printable(it))));
}
