//! Reads vitrum's JSON Lines. Unknown keys and events are passed over, since logs only ever grow.

use std::borrow::Cow;
use std::io::{self, BufRead};

use serde::Deserialize;

use crate::{Calls, Key, Summary};

/// The keys of all events together, which parses in one pass where a tagged enum would take two.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Record<'a> {
    #[serde(borrow)]
    event: Cow<'a, str>,
    routine: String,
    args: Args,
    #[serde(rename = "impl")]
    implementation: String,
    isa: String,
    threads: Option<u32>,
    ns: f64,
    depth: u32,
    flops: f64,
    message: String,
    reason: String,
}

/// The arguments that make a shape.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Args {
    m: Option<i64>,
    n: Option<i64>,
    k: Option<i64>,
    nrhs: Option<i64>,
    side: String,
    uplo: String,
    trans: String,
    transa: String,
    transb: String,
    layout: String,
}

impl Args {
    fn shape(self) -> String {
        let sizes =
            [self.m, self.n, self.k, self.nrhs].into_iter().flatten().map(|size| size.to_string());
        let options = [self.side, self.uplo, self.trans, self.transa, self.transb];
        let words = [sizes.collect::<Vec<_>>().join("x"), options.concat(), self.layout];
        words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
    }
}

/// Summarises a log. Lines that are not records are counted as damaged.
///
/// # Errors
/// Only if reading fails.
pub fn read_log(log: impl io::Read) -> io::Result<Summary> {
    let mut summary = Summary::default();
    for (number, line) in (1..).zip(io::BufReader::new(log).split(b'\n')) {
        let line = line?;
        match serde_json::from_slice::<Record>(&line) {
            Ok(record) if record.event == "machine" => {
                summary.machine = serde_json::from_slice(&line).ok();
            }
            Ok(record) if !record.event.is_empty() => count(&mut summary, record),
            _ if line.trim_ascii().is_empty() => {}
            _ => {
                summary.damaged_lines += 1;
                summary.first_damaged_line.get_or_insert(number);
            }
        }
    }
    Ok(summary)
}

fn count(summary: &mut Summary, record: Record) {
    let Record { routine, implementation, isa, ns, flops, message, reason, .. } = record;
    let mut remark = |text| *summary.remarks.entry(text).or_default() += 1;
    match &*record.event {
        "error" => remark(format!("{routine} failed: {message}")),
        "dispatch" => remark(format!("{implementation} was passed over: {reason}")),
        "create" => {
            summary.kernels += 1;
            summary.kernel_ns += ns;
        }
        // The time of a nested call is part of its caller's.
        "call" if record.depth == 0 => {
            let threads = record.threads.unwrap_or(1);
            let calls = Calls { count: 1, ns, flops, threads, implementation, isa };
            summary.add(Key { routine, shape: record.args.shape() }, calls);
        }
        _ => {}
    }
}
