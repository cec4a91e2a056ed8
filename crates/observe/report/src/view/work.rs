//! The table of shapes, as people read it.

use foldhash::HashMap;
use indexmap::IndexMap;

use super::headline::Whole;
use super::sheet::{Cell, Column, FOLDED, Sheet, threads};
use crate::routines::plain;
use crate::summary::{By, Group};
use crate::{Machine, Summary};

pub(super) fn sheet(summary: &Summary, machine: Option<&Machine>, whole: Whole) -> Sheet {
    let columns = vec![
        Column::text("work"),
        Column::text("routine"),
        Column::number("calls", "calls"),
        Column::number("total_ms", "time"),
        Column::number("share", whole.title()),
        Column::number("mean_ms", "mean"),
        Column::number("gflops", "GFLOP/s"),
        Column::number("of_limit", "of limit"),
        Column::number("threads", "threads"),
        Column::text("impl"),
    ];
    let mut helpers = HashMap::<_, u64>::default();
    for site in summary.sites().into_iter().filter(|site| site.is_helper()) {
        *helpers.entry((site.routine, site.shape)).or_default() += site.group.calls;
    }
    let shapes = summary.by(By::Shape);
    let folded = (shapes.rest.calls > 0).then_some((FOLDED, &shapes.rest));
    // Shapes that differ only in their layout share a row.
    let mut groups = IndexMap::<_, Group>::new();
    for (key, group) in shapes.sorted().into_iter().chain(folded) {
        let (routine, shape) = key.split_once('\n').unwrap_or((key, ""));
        if helpers.get(&(routine, shape)) != Some(&group.calls) {
            groups.entry(plain::describe(routine, shape)).or_default().merge(group);
        }
    }
    groups.sort_by(|_, x, _, y| y.ns.total_cmp(&x.ns));
    let rows = groups.iter().map(|([work, routine], group)| {
        vec![
            Cell::text(work),
            Cell::text(routine),
            Cell::Count(group.calls),
            Cell::Time(group.ns),
            Cell::Share(whole.share(group.ns)),
            Cell::Time(group.mean_ns()),
            group.gflops().map_or(Cell::Unknown, Cell::Rate),
            machine.map_or(Cell::Unknown, |machine| of_limit(group, machine)),
            threads(group),
            Cell::text(&implementations(summary, group)),
        ]
    });
    Sheet { by: vec![By::Routine, By::Shape], columns, rows: rows.collect() }
}

fn of_limit(group: &Group, machine: &Machine) -> Cell {
    match group.of_bandwidth(machine) {
        // A measurement of the bandwidth is good to a fifth or so.
        Some(1.2..) => Cell::text("cached"),
        Some(share) => Cell::Text(format!("{:.0}% mem", 100.0 * share.min(1.0))),
        None => group.load.of_limit(machine).map_or(Cell::Unknown, Cell::Share),
    }
}

fn implementations(summary: &Summary, group: &Group) -> String {
    let mut names: Vec<_> =
        group.implementations.0.split(',').map(|it| summary.library_name(it)).collect();
    names.dedup();
    // A repeated shape moves from one generated kernel to another.
    if names.len() > 1 && names.iter().all(|name| name.starts_with("jit:")) {
        return "jit".into();
    }
    names.join(",")
}
