//! Decides what a report says, apart from the format that it is said in.

mod diff;
mod findings;
mod headline;
mod lines;
mod notices;
mod sheet;
mod spans;
mod words;
mod work;

pub(crate) use findings::{Finding, Imbalance};
pub(crate) use headline::{Headline, Whole};
pub(crate) use lines::Line;
pub(crate) use notices::of_source;
pub(crate) use sheet::{Cell, Sheet};
pub use words::{counted, time};

use crate::summary::By;
use crate::{Machine, Summary};

/// A report, ready to be written.
#[derive(Debug)]
pub struct Page<'a> {
    /// One run, or the two of a comparison.
    pub(crate) runs: Vec<&'a Summary>,
    pub(crate) machine: Option<Machine>,
    pub(crate) whole: Whole,
    pub(crate) headline: Option<Headline>,
    pub(crate) lines: Vec<Line<'a>>,
    /// The shapes in plain words, unless the columns of a grouping are wanted in their place.
    pub(crate) work: Option<Sheet>,
    pub(crate) alerts: Vec<String>,
    pub(crate) totals: Vec<String>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) notes: Vec<String>,
    /// One for each of a summary's groupings.
    pub(crate) sheets: Vec<Sheet>,
}

/// A shape, for the roofline plot.
pub(crate) struct Point {
    pub label: String,
    pub flops_per_byte: f64,
    pub gflops_per_thread: f64,
    pub share: f64,
    pub is_double: bool,
}

impl Summary {
    /// What keeps it from being the whole of its logs, such as damaged lines.
    pub fn warnings(&self) -> Vec<String> {
        notices::warnings(self)
    }
}

impl<'a> Page<'a> {
    /// How many rows a table in a terminal has, unless the user chooses.
    pub const ROWS: usize = 20;

    /// The report on one run.
    pub fn of(summary: &'a Summary) -> Self {
        let (machine, whole) = (summary.known_machine(), Whole::of(summary));
        let sheets =
            summary.groupings.iter().map(|(by, it)| Sheet::of(summary, by, it, machine.as_ref()));
        let notes = summary
            .unseen_math()
            .into_iter()
            .chain(notices::remarks(summary))
            .chain(notices::passed_over(summary));
        Self {
            runs: vec![summary],
            whole,
            headline: Headline::of(summary),
            lines: lines::lines(summary),
            work: summary.chosen.is_none().then(|| work::sheet(summary, machine.as_ref(), whole)),
            alerts: notices::alerts(summary),
            totals: notices::totals(summary, machine.as_ref()),
            findings: findings::findings(summary, machine.as_ref(), whole),
            notes: notes.collect(),
            sheets: sheets.collect(),
            machine,
        }
    }

    /// What changed between two runs, which were grouped alike.
    pub fn diff(before: &'a Summary, after: &'a Summary) -> Self {
        let groupings = before.groupings.iter().zip(&after.groupings);
        let alerts = [("Before", before), ("After", after)].into_iter().flat_map(|(when, run)| {
            notices::alerts(run).into_iter().map(move |alert| format!("{when}: {alert}"))
        });
        Self {
            runs: vec![before, after],
            machine: None,
            whole: Whole::of(after),
            headline: None,
            lines: Vec::new(),
            work: None,
            alerts: alerts.collect(),
            totals: diff::totals(before, after),
            findings: Vec::new(),
            notes: Vec::new(),
            sheets: groupings
                .map(|((by, first), (_, second))| diff::sheet(by, [first, second]))
                .collect(),
        }
    }

    /// For calls that are not a program's: no advice, and every column of the shapes.
    #[must_use]
    pub fn for_benchmark(self) -> Self {
        Self { findings: Vec::new(), work: None, ..self }
    }

    /// Calls that never returned or met a NaN, for a format with no room for sentences.
    pub fn alerts(&self) -> &[String] {
        &self.alerts
    }

    /// The warnings of its runs.
    pub fn warnings(&self) -> Vec<String> {
        self.runs.iter().flat_map(|run| run.warnings()).collect()
    }

    /// Whether calls that took this long deserve a row of a short table. Where math is a small part
    /// of the run, its longest calls still do.
    pub(crate) fn is_worth_a_row(&self, ns: f64) -> bool {
        const LEAST_SHARE: f64 = 0.001;
        let math_ns = self.runs[0].ns();
        match self.whole.share(math_ns) < headline::SMALL_PART {
            true => ns >= LEAST_SHARE / headline::SMALL_PART * math_ns,
            false => ns >= LEAST_SHARE * self.whole.ns,
        }
    }

    /// The grouping that was asked for, or else that by shape.
    pub(crate) fn main_sheet(&self) -> &Sheet {
        &self.sheets[self.runs[0].chosen.unwrap_or(By::Shape as usize)]
    }

    /// The main sheet, and then those of `others` that have something to tell.
    pub(crate) fn sheets_with(&self, others: &[By]) -> impl Iterator<Item = &Sheet> {
        let main = self.main_sheet();
        let others = others.iter().map(|&by| &self.sheets[by as usize]);
        let others = others.filter(move |sheet| sheet.is_telling() && sheet.by != main.by);
        [main].into_iter().filter(|sheet| !sheet.rows.is_empty()).chain(others)
    }

    /// The shapes that have a place under the roofline, longest time first.
    pub(crate) fn points(&self, machine: &Machine) -> Vec<Point> {
        let total_ns = self.runs[0].ns();
        let shapes = self.runs[0].by(By::Shape).sorted().into_iter();
        let points = shapes.filter_map(|(key, group)| {
            Some(Point {
                gflops_per_thread: group.load.rate(machine)?,
                flops_per_byte: (group.bytes > 0.0).then(|| group.flops / group.bytes)?,
                label: words::phrase(key),
                share: group.ns / total_ns,
                is_double: group.load.is_mostly_double(),
            })
        });
        points.collect()
    }
}
