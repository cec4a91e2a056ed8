//! Which of a log's calls are replayed, and why the others are not.

use indexmap::{IndexMap, IndexSet};
use vitrum_report::Summary;

use crate::Job;
use crate::job::NOT_COVERED;

/// Calls of one routine that have one shape, or that are left out for one reason.
#[derive(Debug, Default)]
pub(crate) struct Row {
    pub calls: u64,
    pub logged_ns: f64,
    /// Each job's index, and how often it stands for these calls.
    pub jobs: Vec<(usize, f64)>,
}

/// By the routine, and the shape or the reason.
pub(crate) type Rows = IndexMap<[String; 2], Row>;

/// A log, as work to do.
#[derive(Debug, Default)]
pub struct Plan {
    /// The distinct calls to time.
    pub jobs: Vec<Job>,
    pub(crate) rows: Rows,
    pub(crate) omissions: Rows,
    pub(crate) calls: u64,
    pub(crate) logged_ns: f64,
}

impl Plan {
    /// Takes the `most_jobs` that took longest in the log. `summary` was made for replay.
    pub fn of(summary: &Summary, most_jobs: usize) -> Self {
        let mut plan = Self { calls: summary.calls(), logged_ns: summary.ns(), ..Self::default() };
        let mut jobs = IndexSet::new();
        let (mut unseen_calls, mut unseen_ns) = (plan.calls, plan.logged_ns);
        for problem in summary.problems() {
            (unseen_calls, unseen_ns) = (unseen_calls - problem.calls, unseen_ns - problem.ns);
            let call = problem.call.map_err(|reason| reason.unwrap_or(NOT_COVERED).to_owned());
            let job = call.and_then(|(routine, words)| Job::new(routine, words)).and_then(|it| {
                let has_room = jobs.len() < most_jobs || jobs.contains(&it.0);
                has_room
                    .then_some(it)
                    .ok_or_else(|| format!("it is not among the {most_jobs} longest; see --top"))
            });
            let (rows, detail) = match &job {
                Ok(_) => (&mut plan.rows, problem.shape),
                Err(reason) => (&mut plan.omissions, &**reason),
            };
            let row = rows.entry([problem.routine, detail].map(String::from)).or_default();
            row.calls += problem.calls;
            row.logged_ns += problem.ns;
            if let Ok((job, repeats)) = job {
                row.jobs.push((jobs.insert_full(job).0, problem.calls as f64 * repeats as f64));
            }
        }
        if unseen_calls > 0 {
            let key = ["(other)", "the log has too many distinct calls to keep them all"];
            let row = Row { calls: unseen_calls, logged_ns: unseen_ns.max(0.0), jobs: Vec::new() };
            plan.omissions.insert(key.map(String::from), row);
        }
        plan.omissions.sort_keys();
        for rows in [&mut plan.rows, &mut plan.omissions] {
            rows.sort_by(|_, x, _, y| y.logged_ns.total_cmp(&x.logged_ns));
        }
        Self { jobs: jobs.into_iter().collect(), ..plan }
    }
}
