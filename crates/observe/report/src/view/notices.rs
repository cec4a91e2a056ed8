//! What a report says in sentences: of calls that went wrong, of the totals, and of the files.

use std::collections::BTreeSet;

use super::findings::Imbalance;
use super::lines::Labels;
use super::words::{counted, listed, time};
use crate::summary::{By, Group, Incident, Incidents, Lines, MOST_GROUPS, Source};
use crate::{Library, Machine, Summary};

const MOST_INCIDENTS: usize = 10;
const MOST_REMARKS: usize = 10;

/// What the user must not miss.
pub(super) fn alerts(summary: &Summary) -> Vec<String> {
    let (mut all, labels) = (Vec::new(), Labels::of(summary));
    let mut list = |incidents: &Incidents, noun: &str| {
        all.extend(incidents.first.iter().take(MOST_INCIDENTS).map(|it| sentence(it, &labels)));
        if let Some(more @ 1..) = incidents.count.checked_sub(MOST_INCIDENTS as u64) {
            all.push(format!("and {}", counted(more, noun)));
        }
    };
    list(&summary.unfinished, "more unfinished call");
    list(&summary.nonfinite, "more non-finite operand");
    all
}

fn sentence(incident: &Incident, labels: &Labels) -> String {
    let Incident { routine, shape, caller, line, library_function, .. } = incident;
    let call = format!("{routine} {shape}");
    let call = call.trim_end();
    let what = match &incident.found {
        None => format!("Unfinished: {call} never returned"),
        Some(found) => {
            let value = if found.value == "nan" { "NaN" } else { "Inf" };
            let verb = if found.stage == "output" { "produced" } else { "received" };
            format!("Not finite: {call} {verb} {value} in its {} {}", found.stage, found.operand)
        }
    };
    let ids = [("rank", incident.rank), ("process", incident.pid), ("thread", incident.tid)];
    let ids = ids.into_iter().filter_map(|(noun, id)| Some(format!("{noun} {}", id?)));
    let caller = match (&**line, &**library_function) {
        ("", _) => caller.clone(),
        (line, "") => labels.label(line),
        (line, function) => format!("{} through {function}", labels.label(line)),
    };
    let caller = (!caller.is_empty()).then(|| format!("called from {caller}"));
    let origin = caller.into_iter().chain(ids).collect::<Vec<_>>().join(", ");
    if origin.is_empty() { what + "." } else { format!("{what} ({origin}).") }
}

/// The totals, and what the rates are measured against.
pub(super) fn totals(summary: &Summary, machine: Option<&Machine>) -> Vec<String> {
    let total = summary.total();
    if total.calls == 0 {
        return Vec::new();
    }
    let mut first = format!("{} in {}", counted(total.calls, "call"), time(total.ns));
    let mut created = summary.created.total();
    created.merge(&summary.reused.total());
    if created.calls > 0 {
        let creations = counted(created.calls, "creation");
        first +=
            &format!(", and {creations} of kernels, primitives or plans in {}", time(created.ns));
    }
    let copies: Group = summary.sites().iter().filter(|it| it.is_helper()).map(|it| it.group).sum();
    let apart =
        [(&summary.queries, "workspace query", "workspace queries"), (&copies, "copy", "copies")];
    let apart = apart.into_iter().filter(|it| it.0.calls > 0).map(|(group, one, many)| {
        format!(
            "{} {} ({})",
            group.calls,
            if group.calls == 1 { one } else { many },
            time(group.ns)
        )
    });
    let apart = Some(listed(apart)).filter(|it| !it.is_empty());
    let apart =
        apart.map(|it| format!(" That includes {it} around the work itself.")).unwrap_or_default();
    let limit = match machine {
        Some(machine) => {
            let memory = machine.memory_gbs.map(|rate| format!(", {rate:.0} GB/s from memory"));
            let (double, memory) = (machine.f64_gflops, memory.unwrap_or_default());
            let single = 2.0 * double;
            format!(
                "Limit for each thread: {double:.0} GFLOP/s in f64, {single:.0} in f32{memory}."
            )
        }
        None if summary.sources.iter().any(|source| !source.machines.is_empty()) => {
            "No limit is shown, since the calls are not all known to be from one machine.".into()
        }
        None => "No limit is shown, since the log does not say which machine it is from. If it is \
                 this one, add --this-machine."
            .into(),
    };
    // Calls that have no vector code run on the baseline, whatever the machine.
    let isas =
        summary.by(By::Shape).total().isas.0.replace("baseline,", "").replace(",baseline", "");
    let isas = (summary.vitrum_ns() > 0.0 && !isas.is_empty())
        .then(|| format!(" vitrum used {}.", isas.replace(',', ", ")));
    let limit = limit + &isas.unwrap_or_default();
    let ranks = Imbalance::of(summary).map(|imbalance| imbalance.sentence());
    [first + "." + &apart].into_iter().chain(ranks).chain([limit]).collect()
}

impl Summary {
    /// A sentence on the math that the program has loaded, and that a report cannot show.
    pub fn unseen_math(&self) -> Option<String> {
        let names: BTreeSet<_> =
            self.own_libraries.iter().filter_map(Library::unseen_math).collect();
        let names = Vec::from_iter(names).join("; ");
        (!names.is_empty())
            .then(|| format!("The program also loaded math that vitrum cannot see: {names}."))
    }
}

/// The libraries' own complaints.
pub(super) fn remarks(summary: &Summary) -> Vec<String> {
    let remarks = summary.remarks.sorted();
    let shown = remarks.iter().take(MOST_REMARKS);
    let mut all: Vec<_> =
        shown.clone().map(|(text, it)| format!("{text} ({})", counted(it.calls, "time"))).collect();
    let more = summary.remarks.total().calls - shown.map(|(_, it)| it.calls).sum::<u64>();
    if more > 0 {
        all.push(format!("and {}", counted(more, "more such message")));
    }
    all
}

/// All that keeps a report from being the whole of its logs.
pub(super) fn warnings(summary: &Summary) -> Vec<String> {
    let mut all: Vec<_> = summary.sources.iter().flat_map(of_source).collect();
    let folded = summary.groupings.iter().filter(|(_, tally)| tally.rest.calls > 0);
    if let Some(by) = folded.filter_map(|(by, _)| by.last()).find(|&&by| by != By::Replay) {
        all.push(format!(
            "There are over {MOST_GROUPS} distinct {}s. To bound memory, those with the least time \
             were summed as (other), and a row may lack its early calls. Totals are exact.",
            by.name()
        ));
    }
    all
}

pub(crate) fn of_source(source: &Source) -> Vec<String> {
    let (name, mut all) = (&source.name, Vec::new());
    if source.damaged.count > 0 {
        let lines = counted(source.damaged.count, "damaged line");
        all.push(format!("Left out {lines} of {name}: {}.", numbers(&source.damaged, 20)));
    }
    if source.is_cut_short {
        all.push(format!("The compressed data of {name} ends early, after line {}.", source.lines));
    }
    if source.has_doubtful_end {
        let line = source.lines + 1;
        all.push(format!(
            "Line {line} of {name} has no line end. It is counted, but its time may be cut short."
        ));
    }
    if source.calls == 0 {
        let hint = match source {
            Source { records: 1.., .. } => "",
            Source { has_nul: true, .. } => {
                " It is not text, or is UTF-16 with no byte-order mark."
            }
            Source {
                lines: 0,
                other: Lines { count: 0, .. },
                damaged: Lines { count: 0, .. },
                ..
            } => " It is empty.",
            _ => {
                " Logs come from `vitrum trace --log`, VITRUM_VERBOSE=1, MKL_VERBOSE=1 or ONEDNN_VERBOSE=1."
            }
        };
        all.push(format!("There is no call in {name}.{hint}"));
    }
    all
}

/// The lines that were not records, which is no fault in a program's output.
pub(super) fn passed_over(summary: &Summary) -> impl Iterator<Item = String> {
    summary.sources.iter().filter(|it| it.other.count > 0 && it.calls > 0).map(|source| {
        let lines = counted(source.other.count, "other line");
        format!("Passed over {lines} of {}: {}.", source.name, numbers(&source.other, 5))
    })
}

fn numbers(lines: &Lines, most: usize) -> String {
    let shown: Vec<_> = lines.first.iter().take(most).map(u64::to_string).collect();
    let more = if lines.count > shown.len() as u64 { ", …" } else { "" };
    format!("line{} {}{more}", if lines.count == 1 { "" } else { "s" }, shown.join(", "))
}
