//! The report as text.

use std::collections::BTreeSet;
use std::fmt::{Display, Write};
use std::time::Duration;

use comfy_table::{CellAlignment, Table, presets};

use crate::Summary;
use crate::summary::Group;

const MOST_GROUPS: usize = 20;
const MOST_REMARKS: usize = 10;

/// One core's measured multiply-add limit.
#[derive(Clone, Copy, Debug)]
struct Limit {
    /// GFLOP/s in f64. A vector holds twice as many f32.
    f64_gflops: f64,
}

impl Limit {
    /// `gemm_bf16bf16f32` is the one routine whose name does not start with its type.
    fn gflops(self, routine: &str) -> f64 {
        self.f64_gflops * if routine.starts_with(['s', 'c', 'g']) { 2.0 } else { 1.0 }
    }
}

/// Lays out rows under a header. Columns whose title starts with `>` are aligned to the right.
pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_header(header.iter().map(|it| it.trim_start_matches('>')));
    table.add_rows(
        rows.into_iter().map(|row| row.iter().map(|it| printable(it)).collect::<Vec<_>>()),
    );
    for (column, title) in table.column_iter_mut().zip(header) {
        column.set_padding((0, 2));
        if title.starts_with('>') {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}

/// Text from a log must not drive the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

fn time(ns: f64) -> String {
    format!("{:.1?}", Duration::from_nanos(ns as u64))
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn list(items: &BTreeSet<impl Display>) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
}

fn figures(group: &Group, total_ns: f64, limit_gflops: f64) -> [String; 5] {
    let rate = |text| if group.flops > 0.0 && group.ns > 0.0 { text } else { "-".to_owned() };
    [
        group.count.to_string(),
        time(group.ns),
        format!("{:.1}%", 100.0 * group.ns / total_ns.max(1.0)),
        rate(format!("{:.1}", group.flops / group.ns)),
        rate(format!("{:.0}%", 100.0 * group.flops / group.thread_ns / limit_gflops)),
    ]
}

/// The groups that took the most time, and then whatever else the log had to say.
pub fn render(summary: &Summary) -> String {
    let limit = Limit { f64_gflops: summary.machine.as_ref().map_or(f64::NAN, |it| it.f64_gflops) };
    let mut text = String::new();
    if !summary.groups.is_empty() {
        let _ = write_groups(&mut text, summary, limit);
    }
    let _ = write_remarks(&mut text, summary);
    text
}

fn write_groups(text: &mut String, summary: &Summary, limit: Limit) -> std::fmt::Result {
    const HEADER: [&str; 10] = [
        "routine",
        "shape",
        ">calls",
        ">time",
        ">share",
        ">GFLOP/s",
        ">of limit",
        ">threads",
        "impl",
        "isa",
    ];
    let mut groups: Vec<_> = summary.groups.iter().collect();
    groups.sort_by(|(_, x), (_, y)| y.ns.total_cmp(&x.ns));
    let total_ns: f64 = groups.iter().map(|(_, group)| group.ns).sum();
    let (shown, rest) = groups.split_at(groups.len().min(MOST_GROUPS));

    let rows = shown.iter().map(|(key, group)| {
        let mut row = vec![key.routine.clone(), key.shape.clone()];
        row.extend(figures(group, total_ns, limit.gflops(&key.routine)));
        row.extend([list(&group.threads), list(&group.implementations), list(&group.isas)]);
        row
    });
    writeln!(text, "{}", table(&HEADER, rows))?;
    if !rest.is_empty() {
        let calls = counted(rest.iter().map(|(_, group)| group.count).sum(), "call");
        let time = time(rest.iter().map(|(_, group)| group.ns).sum());
        writeln!(text, "and {}: {calls}, {time}", counted(rest.len() as u64, "more shape"))?;
    }
    write!(text, "\n{} in {}", counted(summary.calls(), "call"), time(total_ns))?;
    if summary.kernels > 0 {
        let (time, kernels) = (time(summary.kernel_ns), counted(summary.kernels, "kernel"));
        write!(text, ", of which {time} went to generating {kernels}")?;
    }
    let (double, single) = (limit.gflops("d"), limit.gflops("s"));
    writeln!(text, ".\nLimit for each thread: {double:.0} GFLOP/s in f64, {single:.0} in f32.")
}

fn write_remarks(text: &mut String, summary: &Summary) -> std::fmt::Result {
    for (remark, count) in summary.remarks.iter().take(MOST_REMARKS) {
        writeln!(text, "{} ({})", printable(remark), counted(*count, "time"))?;
    }
    if let Some(more @ 1..) = summary.remarks.len().checked_sub(MOST_REMARKS) {
        writeln!(text, "and {}", counted(more as u64, "more such message"))?;
    }
    if let Some(first) = summary.first_damaged_line {
        let lines = counted(summary.damaged_lines, "damaged line");
        writeln!(text, "Left out {lines} of the log, the first at line {first}.")?;
    }
    Ok(())
}
