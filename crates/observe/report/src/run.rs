//! What the command knows of a run as a whole.

use serde::Deserialize;

/// The log's `run` record.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Run {
    /// When the program was started, since 1970.
    pub timestamp_ns: u64,
    /// How long it ran.
    pub ns: u64,
    /// About how long watching held it up, over all its threads.
    #[serde(default)]
    pub watching_ns: u64,
    /// The part of its cores' time that other programs took meanwhile, if that could be told.
    #[serde(default)]
    pub others_share: Option<f64>,
    /// Whether it is that of one cell of a notebook.
    #[serde(default)]
    pub cell: bool,
}

impl Run {
    /// The record as a line of JSON Lines, with its line end.
    pub fn record(&self) -> String {
        crate::record::line("run", |record| {
            record.count("ns", self.ns).count("watching_ns", self.watching_ns);
            self.others_share.map(|share| record.put("others_share", share));
            record.count("timestamp_ns", self.timestamp_ns);
        })
    }
}
