//! Which of a log's calls are replayed, and why the others are not.

use std::collections::HashMap;

use vitrum_report::Summary;

use crate::Job;
use crate::job::NOT_COVERED;

/// Calls of one routine and shape.
#[derive(Debug, Default)]
pub(crate) struct Row {
    pub routine: String,
    pub shape: String,
    pub calls: u64,
    pub logged_ns: f64,
    /// Each job's index, and how often it stands for these calls.
    pub jobs: Vec<(usize, f64)>,
}

/// Calls of one routine that are left out for one reason.
#[derive(Debug)]
pub(crate) struct Omission {
    pub routine: String,
    pub reason: String,
    pub calls: u64,
    pub logged_ns: f64,
}

/// A log, as work to do.
#[derive(Debug, Default)]
pub struct Plan {
    /// The distinct calls to time.
    pub jobs: Vec<Job>,
    pub(crate) rows: Vec<Row>,
    pub(crate) omissions: Vec<Omission>,
    pub(crate) calls: u64,
    pub(crate) logged_ns: f64,
}

impl Plan {
    /// Takes the `most_jobs` that took longest in the log. `summary` was made for replay.
    pub fn of(summary: &Summary, most_jobs: usize) -> Self {
        let mut plan = Self { calls: summary.calls(), logged_ns: summary.ns(), ..Self::default() };
        let (mut jobs, mut rows, mut omissions) = (HashMap::new(), HashMap::new(), HashMap::new());
        let (mut unseen_calls, mut unseen_ns) = (plan.calls, plan.logged_ns);
        for problem in summary.problems() {
            (unseen_calls, unseen_ns) = (unseen_calls - problem.calls, unseen_ns - problem.ns);
            let call = problem.call.map_err(|reason| reason.unwrap_or(NOT_COVERED).to_owned());
            let job = call.and_then(|(routine, words)| Job::new(routine, words)).and_then(|it| {
                let has_room = jobs.len() < most_jobs || jobs.contains_key(&it.0);
                has_room
                    .then_some(it)
                    .ok_or_else(|| format!("it is not among the {most_jobs} longest; see --top"))
            });
            let (routine, shape) = (problem.routine, problem.shape);
            match job {
                Ok((job, repeats)) => {
                    let job = *jobs.entry(job.clone()).or_insert_with(|| push(&mut plan.jobs, job));
                    let blank =
                        || Row { routine: routine.into(), shape: shape.into(), ..Row::default() };
                    let row = *rows
                        .entry((routine, shape))
                        .or_insert_with(|| push(&mut plan.rows, blank()));
                    let row = &mut plan.rows[row];
                    row.calls += problem.calls;
                    row.logged_ns += problem.ns;
                    row.jobs.push((job, problem.calls as f64 * repeats as f64));
                }
                Err(reason) => {
                    let (calls, ns) = omissions.entry((routine, reason)).or_insert((0, 0.0));
                    (*calls, *ns) = (*calls + problem.calls, *ns + problem.ns);
                }
            }
        }
        if unseen_calls > 0 {
            let reason = "the log has too many distinct calls to keep them all".to_owned();
            omissions.insert(("(other)", reason), (unseen_calls, unseen_ns.max(0.0)));
        }
        for ((routine, reason), (calls, logged_ns)) in omissions {
            plan.omissions.push(Omission { routine: routine.into(), reason, calls, logged_ns });
        }
        plan.rows.sort_by(|x, y| y.logged_ns.total_cmp(&x.logged_ns));
        let name = |it: &Omission| (it.routine.clone(), it.reason.clone());
        plan.omissions.sort_by(|x, y| {
            y.logged_ns.total_cmp(&x.logged_ns).then_with(|| name(x).cmp(&name(y)))
        });
        plan
    }
}

/// Returns the new item's index.
fn push<T>(items: &mut Vec<T>, item: T) -> usize {
    items.push(item);
    items.len() - 1
}
