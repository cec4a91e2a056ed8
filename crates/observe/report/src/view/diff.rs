//! Two runs, side by side.

use std::collections::BTreeMap;

use super::sheet::{Cell, Column, FOLDED, Sheet, fields};
use super::words::{counted, time};
use crate::Summary;
use crate::summary::{By, Group, Tally};

const FIGURES: [Column; 8] = [
    Column::number("calls_before", "calls before"),
    Column::number("calls_after", "calls after"),
    Column::number("before_ms", "time before"),
    Column::number("after_ms", "time after"),
    Column::number("change_ms", "change"),
    Column::number("speedup", "speed of a call"),
    Column::number("gflops_before", "GFLOP/s before"),
    Column::number("gflops_after", "GFLOP/s after"),
];

/// The groups of both runs, the largest change first.
pub(super) fn sheet(by: &[By], runs: [&Tally; 2]) -> Sheet {
    // oneMKL's DGEMM is vitrum's dgemm.
    let mut pairs = BTreeMap::<String, (&str, [Group; 2])>::new();
    for (run, tally) in runs.into_iter().enumerate() {
        let folded = (tally.rest.calls > 0).then_some((FOLDED, &tally.rest));
        for (key, group) in tally.iter().chain(folded) {
            let (_, pair) = pairs.entry(key.to_lowercase()).or_insert((key, Default::default()));
            pair[run].merge(group);
        }
    }
    let mut pairs: Vec<_> = pairs.into_values().collect();
    let change = |[before, after]: &[Group; 2]| after.ns - before.ns;
    pairs.sort_by(|(_, x), (_, y)| change(y).abs().total_cmp(&change(x).abs()));

    let rows = pairs.iter().map(|(key, pair)| {
        let [before, after] = pair;
        let is_in_both = before.ns > 0.0 && after.ns > 0.0;
        let speedup = is_in_both.then(|| Cell::Ratio(before.mean_ns() / after.mean_ns()));
        let mut row: Vec<_> = fields(key, by.len()).map(Cell::text).collect();
        row.extend(pair.iter().map(|group| Cell::Count(group.calls)));
        row.extend(pair.iter().map(|group| Cell::Time(group.ns)));
        row.extend([Cell::Change(change(pair)), speedup.unwrap_or(Cell::Unknown)]);
        row.extend(pair.iter().map(|group| group.gflops().map_or(Cell::Unknown, Cell::Rate)));
        row
    });
    let columns = by.iter().map(|by| Column::text(by.name())).chain(FIGURES).collect();
    Sheet { by: by.to_vec(), columns, rows: rows.collect() }
}

pub(super) fn totals(before: &Summary, after: &Summary) -> Vec<String> {
    let total = |it: &Summary| format!("{} in {}", counted(it.calls(), "call"), time(it.ns()));
    let mut all = vec![format!("Before: {}. After: {}.", total(before), total(after))];
    if before.ns() > 0.0 && after.ns() > 0.0 {
        let change = after.ns() - before.ns();
        let way = if change > 0.0 { "more" } else { "less" };
        let (amount, percent) = (time(change.abs()), 100.0 * change / before.ns());
        all.push(match change {
            0.0 => "The time in calls is the same.".into(),
            _ => format!("That is {amount} {way} in calls ({percent:+.1}%)."),
        });
    }
    if let (Some(first), Some(second)) = (before.known_machine(), after.known_machine())
        && (&first.cpu, first.cores) != (&second.cpu, second.cores)
    {
        let [first, second] =
            [first, second].map(|it| format!("{} of {}", counted(it.cores.into(), "core"), it.cpu));
        all.push(format!("The machines differ: {first}, then {second}."));
    }
    all
}
