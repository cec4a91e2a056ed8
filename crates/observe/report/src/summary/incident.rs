//! Calls that never returned, or that met a NaN or an infinity.

use serde::Serialize;

use super::By;
use super::tally::shortened;
use crate::record::{Call, Nonfinite};

#[derive(Debug, Serialize)]
pub(crate) struct Incident {
    pub routine: String,
    pub shape: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub caller: String,
    /// `FILE:LINE`
    #[serde(skip_serializing_if = "String::is_empty")]
    pub line: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub library_function: String,
    pub pid: Option<u64>,
    pub tid: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rank: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timestamp_ns: Option<u64>,
    #[serde(flatten)]
    pub found: Option<Found>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Found {
    pub operand: String,
    pub stage: &'static str,
    pub value: &'static str,
}

/// How many there were, and the earliest.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Incidents {
    pub count: u64,
    pub first: Vec<Incident>,
}

impl Incidents {
    const KEPT: usize = 100;

    pub fn add(&mut self, call: &Call, found: Option<&Nonfinite>) {
        let [routine, shape, caller, line] =
            [By::Routine, By::Shape, By::Caller, By::Line].map(|by| {
                let mut field = String::new();
                by.write(&mut field, call);
                field
            });
        let found = found.map(|found| Found {
            operand: shortened(&found.operand, 40).concat(),
            stage: if found.is_output { "output" } else { "input" },
            value: if found.is_nan { "nan" } else { "inf" },
        });
        let (pid, tid, rank) = (call.origin.pid, call.origin.tid, call.origin.rank);
        let timestamp_ns = call.origin.start_ns;
        let library_function = shortened(&call.origin.library_function, 120).concat();
        self.count += 1;
        self.first.push(Incident {
            routine,
            shape,
            caller,
            line,
            library_function,
            pid,
            tid,
            rank,
            timestamp_ns,
            found,
        });
    }

    pub fn merge(&mut self, later: Self) {
        self.count += later.count;
        self.first.extend(later.first);
        // Threads' records are not in the order of their times.
        self.first.sort_by_key(|incident| incident.timestamp_ns.unwrap_or(u64::MAX));
        self.first.truncate(Self::KEPT);
    }
}
