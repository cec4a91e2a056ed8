//! What a replay's times mean for the program.

use vitrum_report::{counted, printable, table, time};

use crate::Plan;
use crate::plan::Row;

const MOST_ROWS: usize = 20;
const MOST_OMISSIONS: usize = 40;

/// A contender's name, and its time for one of each job that it has.
type Contender = (String, Vec<Option<f64>>);

/// The time that a row's calls would take.
fn weighted(row: &Row, times: &[Option<f64>]) -> Option<f64> {
    row.jobs.iter().map(|&(job, count)| Some(times[job]? * count)).sum()
}

/// The report on a replay. The first contender is the one that the others are compared with.
pub fn gain(plan: &Plan, contenders: &[Contender], threads: usize) -> String {
    let Some((first, others)) = contenders.split_first().filter(|_| !plan.rows.is_empty()) else {
        return omissions(plan);
    };
    let replayed = || plan.rows.values().filter_map(|row| Some((row, weighted(row, &first.1)?)));
    let calls: u64 = replayed().map(|(row, _)| row.calls).sum();
    let logged: f64 = replayed().map(|(row, _)| row.logged_ns).sum();
    let ours: f64 = replayed().map(|(_, ns)| ns).sum();

    let mut lines = vec![
        format!(
            "Replayed {calls} of {} on up to {}, with every result checked. They took {} of the log's {}.",
            counted(plan.calls, "call"),
            counted(threads as u64, "thread"),
            time(logged),
            time(plan.logged_ns)
        ),
        format!("Against the log: {}", verdict(&first.0, ours, logged)),
    ];
    for (name, times) in others {
        let both =
            || replayed().filter_map(|(row, ours)| Some((row.calls, ours, weighted(row, times)?)));
        let shared: u64 = both().map(|it| it.0).sum();
        let verdict = verdict(&first.0, both().map(|it| it.1).sum(), both().map(|it| it.2).sum());
        lines.push(match shared {
            0 => format!("{name} has none of these routines."),
            _ if shared == calls => format!("Against {name}: {verdict}"),
            _ => {
                format!("Against {name}, on the {} that it has: {verdict}", counted(shared, "call"))
            }
        });
    }
    lines.push(
        "The log's times include start-up and cold caches, and may be from another machine. Only \
         --against and --isa compare like with like."
            .into(),
    );
    let lines: String = lines.iter().map(|line| printable(line) + "\n").collect();
    let omissions = omissions(plan);
    let gap = if omissions.is_empty() { "" } else { "\n" };
    format!("{}\n{omissions}{gap}{lines}", times(plan, contenders))
}

fn verdict(name: &str, ours: f64, theirs: f64) -> String {
    let (change, ratio) = (time((theirs - ours).abs()), theirs / ours);
    let outcome = if ours <= theirs { "gain" } else { "lose" };
    let (ours, theirs) = (time(ours), time(theirs));
    format!(
        "{name} takes {ours} in place of {theirs}, so the program would {outcome} {change} ({ratio:.2}x)."
    )
}

fn times(plan: &Plan, contenders: &[Contender]) -> String {
    let titles: Vec<_> = contenders.iter().map(|(name, _)| format!(">{name}")).collect();
    let titles = ["routine", "shape", ">calls", ">in the log"]
        .into_iter()
        .chain(titles.iter().map(String::as_str));
    let rows = plan.rows.iter().take(MOST_ROWS).map(|(names, row)| {
        let ours = weighted(row, &contenders[0].1);
        let cells = contenders.iter().enumerate().map(|(index, (_, times))| {
            match (weighted(row, times), ours) {
                (Some(ns), Some(ours)) if index > 0 => format!("{} ({:.2}x)", time(ns), ns / ours),
                (Some(ns), _) => time(ns),
                (None, _) => "-".into(),
            }
        });
        let known = [row.calls.to_string(), time(row.logged_ns)];
        names.iter().cloned().chain(known).chain(cells).collect()
    });
    let mut text = table(&titles.collect::<Vec<_>>(), rows) + "\n";
    if let Some(more @ 1..) = plan.rows.len().checked_sub(MOST_ROWS) {
        text += &format!("and {}, counted below\n", counted(more as u64, "more shape"));
    }
    if contenders.len() > 1 {
        text += &format!("In brackets, how many times as fast {} is.\n", contenders[0].0);
    }
    text
}

fn omissions(plan: &Plan) -> String {
    if plan.omissions.is_empty() {
        return String::new();
    }
    let (shown, rest) =
        plan.omissions.as_slice().split_at(plan.omissions.len().min(MOST_OMISSIONS));
    let rows = shown.iter().map(|([routine, reason], it)| {
        vec![routine.clone(), it.calls.to_string(), time(it.logged_ns), reason.clone()]
    });
    let mut text = table(&["not replayed", ">calls", ">in the log", "because"], rows) + "\n";
    if !rest.is_empty() {
        let calls = counted(rest.values().map(|it| it.calls).sum(), "more call");
        text += &format!("and {calls}, {}\n", time(rest.values().map(|it| it.logged_ns).sum()));
    }
    text
}
