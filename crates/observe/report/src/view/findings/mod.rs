//! What a run's own numbers say is worth changing.
//!
//! `libraries` has the findings on how a library is set up and fed, and `algorithms` those on what
//! a line asks it to compute. `loops` reads the Python around a line.

mod algorithms;
mod libraries;
mod loops;

pub(crate) use libraries::Imbalance;
use serde::Serialize;

use super::headline::Whole;
use super::lines::Labels;
use crate::{Machine, Summary};

#[derive(Debug, Serialize)]
pub(crate) struct Finding {
    pub kind: &'static str,
    /// It begins with the line, if there is one.
    pub message: String,
    /// `FILE:LINE`
    pub line: Option<String>,
    /// The calls or creations that it is about, and their time.
    pub count: u64,
    pub total_ms: f64,
}

impl Finding {
    fn new(kind: &'static str, count: u64, ns: f64, message: String) -> Self {
        Self { kind, message, line: None, count, total_ms: ns / 1e6 }
    }

    /// `line` may be empty.
    fn at(self, line: &str) -> Self {
        Self { line: (!line.is_empty()).then(|| line.to_owned()), ..self }
    }
}

/// The costliest first.
pub(super) fn findings(summary: &Summary, machine: Option<&Machine>, whole: Whole) -> Vec<Finding> {
    let (labels, sites) = (Labels::of(summary), summary.sites_and_shapes());
    let mut all = libraries::findings(summary, &sites, machine, whole);
    all.extend(algorithms::findings(&sites, &labels, whole));
    all.extend(loops::findings(summary, &sites, whole));
    for finding in &mut all {
        if let Some(line) = &finding.line {
            finding.message = format!("{}: {}", labels.label(line), finding.message);
        }
    }
    all.sort_by(|x, y| y.total_ms.total_cmp(&x.total_ms));
    all
}
