//! Tables of typed cells, which each format writes in its own way.

use super::words::time;
use crate::routines::plain;
use crate::summary::{By, Group, Tally};
use crate::{Machine, Summary};

/// What stands for the groups that were folded to save memory.
pub(crate) const FOLDED: &str = "(other)";

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cell {
    Text(String),
    Count(u64),
    /// Nanoseconds.
    Time(f64),
    /// Nanoseconds more or fewer.
    Change(f64),
    /// A part of 1.
    Share(f64),
    Rate(f64),
    Ratio(f64),
    Unknown,
}

impl Cell {
    pub fn text(text: &str) -> Self {
        if text.is_empty() { Self::Unknown } else { Self::Text(text.to_owned()) }
    }

    /// For people.
    pub fn shown(&self) -> String {
        match *self {
            Self::Text(ref text) => text.clone(),
            Self::Count(count) => count.to_string(),
            Self::Time(ns) => time(ns),
            Self::Change(ns) => format!("{}{}", if ns < 0.0 { '-' } else { '+' }, time(ns.abs())),
            Self::Share(share) if 0.0 < share && share < 0.0005 => "<0.1%".into(),
            Self::Share(share) => format!("{:.1}%", 100.0 * share),
            Self::Rate(rate) if rate < 1.0 => format!("{rate:.2}"),
            Self::Rate(rate) => format!("{rate:.1}"),
            Self::Ratio(ratio) => format!("{ratio:.2}x"),
            Self::Unknown => "-".into(),
        }
    }

    /// For programs. Times are in milliseconds.
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Count(count) => Some(count as f64),
            Self::Time(ns) | Self::Change(ns) => Some(ns / 1e6),
            Self::Share(value) | Self::Rate(value) | Self::Ratio(value) => Some(value),
            Self::Text(_) | Self::Unknown => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Column {
    /// For JSON and CSV.
    pub key: &'static str,
    /// For people, who are not shown a column that has none.
    pub title: &'static str,
    pub is_text: bool,
}

impl Column {
    pub const fn text(key: &'static str) -> Self {
        Self { key, title: key, is_text: true }
    }

    pub const fn number(key: &'static str, title: &'static str) -> Self {
        Self { key, title, is_text: false }
    }
}

#[derive(Debug)]
pub(crate) struct Sheet {
    /// What its rows are told apart by. These are its first columns.
    pub by: Vec<By>,
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Cell>>,
}

const FIGURES: [Column; 10] = [
    Column::number("calls", "calls"),
    Column::number("total_ms", "time"),
    Column::number("share", "share"),
    Column::number("mean_ms", "mean"),
    Column::number("min_ms", ""),
    Column::number("max_ms", ""),
    Column::number("flops", ""),
    Column::number("bytes", ""),
    Column::number("gflops", "GFLOP/s"),
    Column::number("of_limit", "of limit"),
];

/// A key's fields.
pub(crate) fn fields(key: &str, count: usize) -> impl Iterator<Item = &str> {
    key.splitn(count, '\n').chain(std::iter::repeat("")).take(count)
}

impl Sheet {
    pub fn of(summary: &Summary, by: &[By], tally: &Tally, machine: Option<&Machine>) -> Self {
        let mut columns: Vec<_> =
            by.iter().map(|by| Column::text(by.name())).chain(FIGURES).collect();
        let (has_shape, has_rank) = (by.contains(&By::Shape), by.contains(&By::Rank));
        if has_shape {
            let threads = Column { is_text: false, ..Column::text("threads") };
            columns.extend([threads, Column::text("impl"), Column::text("isa")]);
            columns.extend([
                Column { title: "", ..Column::text("work") },
                Column::number("of_bandwidth", ""),
            ]);
        }
        columns.extend(has_rank.then_some(Column::text("grid")));
        let [routine_at, shape_at, line_at] =
            [By::Routine, By::Shape, By::Line].map(|it| by.iter().position(|&by| by == it));
        columns.extend(line_at.map(|_| Column::text("source")));

        let total_ns = summary.ns();
        let folded = (tally.rest.calls > 0).then_some((FOLDED, &tally.rest));
        let rows = tally.sorted().into_iter().chain(folded).map(|(key, group)| {
            let mut row: Vec<_> = fields(key, by.len()).map(Cell::text).collect();
            let field = |at: Option<usize>| {
                at.and_then(|at| fields(key, by.len()).nth(at)).unwrap_or_default()
            };
            row.extend(figures(group, total_ns, machine));
            if has_shape {
                let [work, _] = plain::describe(field(routine_at), field(shape_at));
                row.push(threads(group));
                row.extend([&*group.implementations.0, &group.isas.0, &work].map(Cell::text));
                row.push(
                    machine
                        .and_then(|it| group.of_bandwidth(it))
                        .map_or(Cell::Unknown, Cell::Share),
                );
            }
            if has_rank {
                let place = group
                    .grid
                    .map(|it| format!("({},{}) of {}x{}", it.row, it.col, it.rows, it.cols));
                row.push(place.map_or(Cell::Unknown, Cell::Text));
            }
            if line_at.is_some() {
                row.push(Cell::text(
                    summary.source_text(field(line_at)).unwrap_or_default().trim_start(),
                ));
            }
            row
        });
        Self { by: by.to_vec(), rows: rows.collect(), columns }
    }

    /// What a row is, such as `shape`.
    pub fn noun(&self) -> &'static str {
        match self.by[..] {
            [only] | [By::Routine, only @ By::Shape] => only.name(),
            _ => "group",
        }
    }

    /// Whether it says more than the total does.
    pub fn is_telling(&self) -> bool {
        let is_plain = |row: &Vec<Cell>| row[0] == Cell::Unknown || row[0] == Cell::text("cpu");
        match self.by[..] {
            [By::Thread | By::Rank] => self.rows.iter().filter(|row| !is_plain(row)).count() > 1,
            _ => !self.rows.iter().all(is_plain),
        }
    }

    /// The columns to show people: those with a title, and something in them.
    pub fn shown_columns(&self) -> Vec<usize> {
        let is_filled = |index: usize| self.rows.iter().any(|row| row[index] != Cell::Unknown);
        let is_shown = |&index: &usize| {
            index < self.by.len() || (!self.columns[index].title.is_empty() && is_filled(index))
        };
        (0..self.columns.len()).filter(is_shown).collect()
    }

    /// What the rows after the first `shown` add up to.
    pub fn remainder(&self, shown: usize) -> Option<String> {
        use super::words::counted;
        let rest = self.rows.get(shown..).filter(|rest| !rest.is_empty())?;
        let more = format!("and {}", counted(rest.len() as u64, &format!("more {}", self.noun())));
        let sum = |key| {
            let index = self.columns.iter().position(|column| column.key == key)?;
            rest.iter().map(|row| row[index].number()).sum::<Option<f64>>()
        };
        Some(match sum("calls").zip(sum("total_ms")) {
            Some((calls, ms)) => {
                format!("{more}: {}, {}", counted(calls as u64, "call"), time(ms * 1e6))
            }
            None => more,
        })
    }
}

pub(super) fn threads(group: &Group) -> Cell {
    match group.threads {
        [0, _] => Cell::Unknown,
        [fewest, most] if fewest == most => Cell::Text(most.to_string()),
        [fewest, most] => Cell::Text(format!("{fewest}-{most}")),
    }
}

fn figures(group: &Group, total_ns: f64, machine: Option<&Machine>) -> [Cell; FIGURES.len()] {
    let amount = |value: f64| if value > 0.0 { Cell::Count(value as u64) } else { Cell::Unknown };
    [
        Cell::Count(group.calls),
        Cell::Time(group.ns),
        Cell::Share(if total_ns > 0.0 { group.ns / total_ns } else { 0.0 }),
        Cell::Time(group.mean_ns()),
        Cell::Time(group.min_ns),
        Cell::Time(group.max_ns),
        amount(group.flops + group.untimed_flops),
        amount(group.bytes),
        group.gflops().map_or(Cell::Unknown, Cell::Rate),
        machine.and_then(|it| group.load.of_limit(it)).map_or(Cell::Unknown, Cell::Share),
    ]
}
