//! What the runs of a comparison add up to.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use vitrum_report::{fitted_table, time, wrapped};

use super::output::Difference;

const MOST_ROWS: usize = 12;
/// A row is shown if its time on either side is this part of the program's.
const LEAST_SHARE: f64 = 0.005;

/// The parts of a run's JSON report that are compared.
#[derive(Deserialize)]
pub struct Counted {
    calls: u64,
    by_line: BTreeMap<String, Figures>,
    by_routine: BTreeMap<String, Figures>,
    headline: Headline,
}

#[derive(Deserialize)]
struct Figures {
    total_ms: f64,
    #[serde(default)]
    source: Option<String>,
}

#[derive(Deserialize)]
struct Headline {
    vitrum_ms: f64,
    was_busy: bool,
}

/// The least time that a line's or routine's calls took, on each side.
#[derive(Serialize)]
struct Row {
    alone_ms: f64,
    vitrum_ms: f64,
    speedup: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
}

/// Keys are only ever added.
#[derive(Serialize)]
pub struct Verdict {
    /// The median time alone over that on vitrum.
    speedup: f64,
    /// The same for the extremes: the quickest alone over the slowest on vitrum, and the reverse.
    speedup_range: [f64; 2],
    within_noise: bool,
    alone_ms: Vec<f64>,
    vitrum_ms: Vec<f64>,
    same_output: bool,
    #[serde(skip)]
    is_silent: bool,
    /// Whether the runs alone differed among themselves.
    output_varies: bool,
    /// If the outputs differ only in numbers.
    largest_relative_difference: Option<f64>,
    was_busy: bool,
    by_line: BTreeMap<String, Row>,
    by_routine: BTreeMap<String, Row>,
    #[serde(skip)]
    differences: [Difference; 2],
    #[serde(skip)]
    idle_reason: Option<&'static str>,
}

/// The least, the median and the most.
fn spread(times: &[f64]) -> [f64; 3] {
    let mut sorted = times.to_vec();
    sorted.sort_by(f64::total_cmp);
    let last = sorted.len() - 1;
    [sorted[0], (sorted[last / 2] + sorted[last.div_ceil(2)]) / 2.0, sorted[last]]
}

fn rows(
    counts: &[Vec<Counted>; 2],
    table: fn(&Counted) -> &BTreeMap<String, Figures>,
) -> BTreeMap<String, Row> {
    let all: BTreeMap<_, _> = counts.iter().flatten().flat_map(table).collect();
    let rows = all.into_iter().map(|(name, figures)| {
        let least = |runs: &Vec<Counted>| {
            let times = runs.iter().filter_map(|run| table(run).get(name));
            times.map(|it| it.total_ms).reduce(f64::min).unwrap_or(0.0)
        };
        let [alone_ms, vitrum_ms] = counts.each_ref().map(least);
        let speedup = (alone_ms > 0.0 && vitrum_ms > 0.0).then(|| alone_ms / vitrum_ms);
        (name.clone(), Row { alone_ms, vitrum_ms, speedup, source: figures.source.clone() })
    });
    rows.collect()
}

impl Verdict {
    /// Each pair has the program on its own libraries first, and then on vitrum.
    pub fn new(
        times: [Vec<f64>; 2],
        counts: &[Vec<Counted>; 2],
        differences: [Difference; 2],
        is_silent: bool,
    ) -> Self {
        let [alone, vitrum] = times.each_ref().map(|it| spread(it));
        let speedup_range = [alone[0] / vitrum[2], alone[2] / vitrum[0]];
        let [alone_ms, vitrum_ms] = times;
        let idle_reason = if counts[1].iter().all(|run| run.calls == 0) {
            Some("vitrum saw no call of a math library, so it changed nothing.")
        } else if counts[1].iter().all(|run| run.headline.vitrum_ms == 0.0) {
            Some("Every call stayed on the program's own library.")
        } else {
            None
        };
        let runs = || counts.iter().flatten();
        Self {
            speedup: alone[1] / vitrum[1],
            speedup_range,
            within_noise: speedup_range[0] <= 1.0 && 1.0 <= speedup_range[1],
            alone_ms,
            vitrum_ms,
            is_silent,
            same_output: differences == [Difference::None; 2],
            output_varies: differences[0] != Difference::None,
            largest_relative_difference: match differences[1] {
                Difference::Numbers(part) => Some(part),
                _ => None,
            },
            was_busy: 3 * runs().filter(|run| run.headline.was_busy).count() >= runs().count(),
            by_line: rows(counts, |it| &it.by_line),
            by_routine: rows(counts, |it| &it.by_routine),
            differences,
            idle_reason,
        }
    }

    pub fn text(&self) -> String {
        let [alone, vitrum] = [&self.alone_ms, &self.vitrum_ms].map(|it| spread(it));
        let [least, most] = self.speedup_range;
        let outcome = match self.speedup {
            speedup if self.within_noise => {
                format!("The difference is within the noise: {speedup:.2}x")
            }
            speedup @ 1.0.. => format!("The program is {speedup:.2} times as fast on vitrum"),
            speedup => format!("The program is slower on vitrum: {speedup:.2} times as fast"),
        };
        let [alone_text, vitrum_text] = [alone, vitrum].map(|times| {
            let [least, median, most] = times.map(|ms| time(ms * 1e6));
            format!("{median} ({least} to {most})")
        });
        let sentences = [
            format!("{outcome}, or from {least:.2} to {most:.2} between single runs."),
            format!(
                "Medians of {} runs: {alone_text} alone, and {vitrum_text} on vitrum.",
                self.alone_ms.len()
            ),
            self.about_output(),
        ];
        let busy = self
            .was_busy
            .then_some("The machine was busy with other programs, so these times are unsure.");
        let caveats = self.idle_reason.into_iter().chain(busy);
        let text: String =
            sentences.iter().map(String::as_str).chain(caveats).map(wrapped).collect();
        text + &self.table(alone[1])
    }

    fn about_output(&self) -> String {
        let how = |difference| match difference {
            Difference::None => "not at all".to_owned(),
            Difference::Numbers(part) => {
                format!("only in numbers, by a relative {part:.1e} at most")
            }
            Difference::Text(line) => format!("at line {line}"),
        };
        match self.differences {
            [Difference::None, Difference::None] if self.is_silent => {
                "The program printed nothing, and files are not compared.".into()
            }
            [Difference::None, Difference::None] => "The output was the same in every run.".into(),
            [Difference::None, ours] => format!("The output on vitrum differs {}.", how(ours)),
            [own, ours] => format!(
                "The output varies even alone, {}. On vitrum it differs {}.",
                how(own),
                how(ours)
            ),
        }
    }

    fn table(&self, program_ms: f64) -> String {
        let (noun, rows) = if self.by_line.is_empty() {
            ("routine", &self.by_routine)
        } else {
            ("line", &self.by_line)
        };
        let is_notable = |row: &Row| row.alone_ms.max(row.vitrum_ms) >= LEAST_SHARE * program_ms;
        let mut rows: Vec<_> = rows.iter().filter(|(_, row)| is_notable(row)).collect();
        let saved = |row: &Row| row.alone_ms - row.vitrum_ms;
        rows.sort_by(|(_, x), (_, y)| saved(y).abs().total_cmp(&saved(x).abs()));
        rows.truncate(MOST_ROWS);
        if rows.is_empty() {
            return String::new();
        }
        let has_source = rows.iter().any(|(_, row)| row.source.is_some());
        let names: Vec<_> = rows.iter().map(|it| it.0).collect();
        let cells = rows.into_iter().map(|(name, row)| {
            vec![
                label(name, &names).to_owned(),
                time(row.alone_ms * 1e6),
                time(row.vitrum_ms * 1e6),
                format!(
                    "{}{}",
                    if saved(row) < 0.0 { "-" } else { "" },
                    time(saved(row).abs() * 1e6)
                ),
                row.speedup.map_or("-".into(), |it| format!("{it:.2}x")),
                row.source.clone().unwrap_or_default(),
            ]
        });
        let titles = [
            noun,
            ">alone",
            ">on vitrum",
            ">saved",
            ">speed",
            if has_source { "source" } else { "" },
        ];
        let table = fitted_table(titles.map(String::from).into(), cells.collect(), &[]);
        format!("\n{table}These are the times in math calls, each the least of its runs.\n")
    }
}

/// The shortest end of a line's path that tells its file from the others'.
fn label<'a>(line: &'a str, all: &[&String]) -> &'a str {
    let file = |line: &str| line.rsplit_once(':').map_or(0, |it| it.0.len());
    let others = || all.iter().map(|it| &it[..file(it)]).filter(|&it| it != &line[..file(line)]);
    let mut starts = line[..file(line)].rmatch_indices('/').map(|it| it.0);
    starts
        .find(|&at| !others().any(|it| it.ends_with(&line[at..file(line)])))
        .map_or(line, |at| &line[at + 1..])
}

#[cfg(test)]
mod tests {
    #[test]
    fn namesakes_keep_their_folders() {
        let lines = ["/w/a/util.py:2", "/w/b/util.py:2", "/w/main.py:1", "/w/main.py:9", "dgemm"]
            .map(String::from);
        let labels = lines.each_ref().map(|it| super::label(it, &lines.each_ref()));
        assert_eq!(labels, ["a/util.py:2", "b/util.py:2", "main.py:1", "main.py:9", "dgemm"]);
    }
}
