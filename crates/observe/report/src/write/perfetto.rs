//! Every call on a timeline, in the Trace Event format that Perfetto and Chrome open.

use std::io::{self, Read, Write};

use foldhash::HashMap;
use serde::Serialize;
use serde_json::json;

use crate::record::{Call, Event};
use crate::summary::By;

/// Viewers take times as f64 microseconds, which cannot hold the nanoseconds since 1970, and drop
/// negative ones. So the first timestamp is put this far from zero, and earlier ones still fit.
const FIRST_NS: u64 = 1_000_000 * 1_000_000_000;
/// Beyond this many, threads share a track.
const MOST_TRACKS: usize = 50_000;

/// Streams logs into one trace.
pub struct Timeline<W> {
    out: W,
    events: u64,
    first_timestamp: Option<u64>,
    processes: HashMap<(Option<u64>, Option<u64>, usize), u64>,
    /// For each process, thread and device: its number, and where its last call ended.
    tracks: HashMap<(u64, Option<u64>, String), (u64, f64)>,
    logs: usize,
}

#[derive(Serialize)]
struct Slice<'a> {
    name: &'a str,
    cat: &'a str,
    ph: &'a str,
    ts: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    dur: Option<f64>,
    pid: u64,
    tid: u64,
    args: Details<'a>,
}

#[derive(Serialize)]
struct Details<'a> {
    shape: &'a str,
    #[serde(rename = "impl", skip_serializing_if = "str::is_empty")]
    implementation: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    caller: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    gflops: Option<f64>,
}

impl<W: Write> Timeline<W> {
    /// Nothing is written before the first event.
    pub fn new(out: W) -> Self {
        let (processes, tracks) = Default::default();
        Self { out, events: 0, first_timestamp: None, processes, tracks, logs: 0 }
    }

    /// Adds a log's calls, and returns what there is to warn of.
    ///
    /// # Errors
    /// Those of reading and of writing.
    pub fn add(&mut self, name: &str, log: impl Read) -> io::Result<Vec<String>> {
        self.logs += 1;
        let mut untimed = 0;
        let source = crate::read::for_each_event(name, log, |event| {
            let (call, category) = match event {
                Event::Call(call) => (call, "call"),
                // Without a time, there is no telling what it lies inside.
                Event::Nested(call) if call.origin.start_ns.is_some() => (call, "nested"),
                Event::Unfinished(call) => (call, "unfinished"),
                Event::Nonfinite(call, _) => (call, "nonfinite"),
                _ => return Ok(()),
            };
            untimed += u64::from(category == "call" && call.origin.start_ns.is_none());
            self.slice(call, category)
        })?;
        let mut warnings = crate::view::of_source(&source);
        if untimed > 0 {
            let calls = crate::counted(untimed, "call");
            warnings.push(format!(
                "{name} has {calls} with no timestamp, laid end to end in each thread."
            ));
        }
        Ok(warnings)
    }

    /// Ends the trace.
    ///
    /// # Errors
    /// Those of writing.
    pub fn finish(mut self) -> io::Result<()> {
        if self.events == 0 {
            self.out.write_all(b"{\"traceEvents\":[")?;
        }
        self.out.write_all(b"\n],\"displayTimeUnit\":\"ns\"}\n")?;
        self.out.flush()
    }

    fn write(&mut self, event: &impl Serialize) -> io::Result<()> {
        self.out.write_all(if self.events == 0 { b"{\"traceEvents\":[\n" } else { b",\n" })?;
        self.events += 1;
        Ok(serde_json::to_writer(&mut self.out, event)?)
    }

    /// A process is numbered here, since ranks on different hosts may have the same pid.
    fn process(&mut self, call: &Call) -> io::Result<u64> {
        let (pid, rank) = (call.origin.pid, call.origin.rank);
        let key = (pid, rank, if pid.is_none() { self.logs } else { 0 });
        let count = self.processes.len();
        if let Some(&number) = self.processes.get(&key).or((count >= MOST_TRACKS).then_some(&0)) {
            return Ok(number);
        }
        let number = count as u64 + 1;
        self.processes.insert(key, number);
        let name = match (rank, pid) {
            (Some(rank), Some(pid)) => format!("rank {rank}, process {pid}"),
            (Some(rank), None) => format!("rank {rank}"),
            (None, Some(pid)) => format!("process {pid}"),
            (None, None) => format!("log {}", self.logs),
        };
        self.write(
            &json!({"name": "process_name", "ph": "M", "pid": number, "args": {"name": name}}),
        )?;
        Ok(number)
    }

    fn slice(&mut self, call: &Call, category: &str) -> io::Result<()> {
        let pid = self.process(call)?;
        let [mut device, mut caller] = [String::new(), String::new()];
        By::Device.write(&mut device, call);
        By::Caller.write(&mut caller, call);
        let mut key = (pid, call.origin.tid, device);
        if !self.tracks.contains_key(&key) && self.tracks.len() >= MOST_TRACKS {
            key = (pid, None, "other".into());
        }
        if !self.tracks.contains_key(&key) {
            let tid = (MOST_TRACKS + 1 + self.tracks.len()) as u64;
            let name = key.1.map_or(key.2.clone(), |thread| format!("{}, thread {thread}", key.2));
            self.write(&json!({"name": "thread_name", "ph": "M", "pid": pid, "tid": tid, "args": {"name": name}}))?;
            let start_ns = if call.origin.start_ns.is_some() { 0 } else { FIRST_NS };
            self.tracks.insert(key.clone(), (tid, start_ns as f64));
        }
        let (tid, end_ns) = self.tracks.get_mut(&key).expect("it was just added");
        let (tid, is_span) = (*tid, matches!(category, "call" | "nested"));
        let duration_ns = if is_span { call.ns.round() } else { 0.0 };
        let start_ns = match call.origin.start_ns {
            Some(start) => {
                let first = *self.first_timestamp.get_or_insert(start);
                let start = start.saturating_add(FIRST_NS).saturating_sub(first) as f64;
                // A GPU call's timestamp is when it was queued. It ran after those before it.
                if call.device.is_empty() || category != "call" {
                    start
                } else {
                    start.max(*end_ns)
                }
            }
            None => *end_ns,
        };
        if category == "call" {
            *end_ns = start_ns + duration_ns;
        }

        let name = if is_span {
            call.routine.clone()
        } else {
            format!("{category}: {}", call.routine).into()
        };
        let gflops = (call.flops > 0.0 && call.ns > 0.0).then(|| call.flops / call.ns);
        self.write(&Slice {
            name: &name,
            cat: category,
            ph: if is_span { "X" } else { "i" },
            ts: start_ns / 1e3,
            dur: is_span.then_some(duration_ns / 1e3),
            pid,
            tid,
            args: Details {
                shape: &call.shape,
                implementation: &call.implementation,
                caller: &caller,
                gflops,
            },
        })
    }
}
