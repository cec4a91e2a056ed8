//! vitrum's JSON Lines. Unknown keys and events are no error, since logs only ever grow.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::json_cursor::Cursor;
use super::{NoRecord, Parsed, amount};
use crate::Machine;
use crate::record::{Call, Create, Event, Grid, Header, Nonfinite, Precision, Text};
use crate::routines::Arg;

/// The keys of a call, which other events share.
#[derive(Default)]
struct Record<'a> {
    has_version: bool,
    event: &'a str,
    call: Call<'a>,
    ns: Option<f64>,
    device_ns: Option<f64>,
    depth: u64,
    precision: Option<Precision>,
}

/// The keys of the rarer events.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Details {
    args: Value,
    kernel: String,
    cache: String,
    message: String,
    reason: String,
    operand: String,
    stage: String,
    value: String,
    library: Option<String>,
    version: String,
    best_isa: String,
    settings: BTreeMap<String, Value>,
}

/// The record at the start of `line`, and how much of the line to pass over.
pub(super) fn parse(line: &str) -> (Parsed<'_>, usize) {
    let (mut cursor, mut record) = (Cursor(line), Record::default());
    let is_whole = cursor.object(|key, value| record.read(key, value)).is_some();
    let is_ours =
        record.has_version && !(record.event.is_empty() && record.call.routine.is_empty());
    if is_whole && is_ours {
        let length = line.len() - cursor.0.len();
        return (record.into_event(&line[..length]).ok_or(NoRecord::Damaged), length);
    }
    let start: String = line.chars().take(24).filter(|&it| it != ' ').collect();
    let is_ours = is_ours || start.starts_with("{\"v\":1,") || "{\"v\":1,".starts_with(&start);
    // The program's own JSON may still wrap a record.
    (Err(if is_ours && !is_whole { NoRecord::Damaged } else { NoRecord::Unrelated }), 0)
}

/// Empty in place of the word that means nothing is known.
fn unless<'a>(word: &str, text: Text<'a>) -> Text<'a> {
    if text == word { "".into() } else { text }
}

impl<'a> Record<'a> {
    #[inline(always)]
    fn read(&mut self, key: &str, value: &mut Cursor<'a>) -> Option<()> {
        let call = &mut self.call;
        match key {
            "v" => self.has_version = value.integer().is_some(),
            "event" => self.event = value.raw()?,
            "routine" => call.routine = value.text()?,
            "args" => value.object(|name, value| {
                call.args.put(name, Arg::named(name), value.raw()?);
                Some(())
            })?,
            "impl" => call.implementation = value.text()?,
            "isa" => call.isa = unless("unknown", value.text()?),
            "device" => call.device = unless("cpu", value.text()?),
            "threads" => call.threads = value.integer()?.try_into().ok()?,
            "ns" => self.ns = Some(amount(value.number()?)?),
            "device_ns" => self.device_ns = Some(amount(value.number()?)?),
            "flops" => call.flops = amount(value.number()?)?,
            "bytes" => call.bytes = amount(value.number()?)?,
            "depth" => self.depth = value.integer()?,
            "query" => call.is_query = value.raw()? == "true",
            "noticed" => call.noticed = value.text()?,
            "precision" => self.precision = Some(Precision::named(value.raw()?)),
            "pid" => call.origin.pid = Some(value.integer()?),
            "tid" => call.origin.tid = Some(value.integer()?),
            "rank" => call.origin.rank = Some(value.integer()?),
            "timestamp_ns" => call.origin.start_ns = Some(value.integer()?),
            "grid" => call.origin.grid = Some(grid(value)?),
            "caller" => value.object(|name, value| {
                match name {
                    "module" => call.origin.module = value.text()?,
                    "symbol" => call.origin.symbol = value.text()?,
                    "file" => call.origin.file = value.text()?,
                    "line" => call.origin.line = value.raw()?.parse().unwrap_or(0),
                    "function" => call.origin.function = value.text()?,
                    "library_function" => call.origin.library_function = value.text()?,
                    _ => _ = value.raw()?,
                }
                Some(())
            })?,
            _ => _ = value.raw()?,
        }
        Some(())
    }

    #[inline(always)]
    fn into_event(self, json: &str) -> Option<Event<'a>> {
        let details = || serde_json::from_str::<Details>(json).ok();
        // On a GPU, `ns` may be no more than the time to queue the work.
        let (mut call, ns) = (self.call, self.device_ns.or(self.ns));
        call.ns = ns.unwrap_or(0.0);
        call.complete();
        call.precision = self.precision.unwrap_or(call.precision);
        Some(match self.event {
            "call" if call.routine.is_empty() || (ns.is_none() && call.device.is_empty()) => None?,
            "" => None?,
            "call" if self.depth == 0 => Event::Call(call),
            "call" => Event::Nested(call),
            "unfinished" => Event::Unfinished(call),
            "nonfinite" => {
                let Details { operand, stage, value, .. } = details()?;
                let (is_output, is_nan) = (stage == "output", value.eq_ignore_ascii_case("nan"));
                Event::Nonfinite(call, Nonfinite { operand: operand.into(), is_output, is_nan })
            }
            "create" => {
                let Details { kernel, cache, args, .. } = details()?;
                let cache_hit = cache == "hit";
                Event::Create(match &*call.routine {
                    "" => Create { cache_hit, ..Create::kernel(kernel, call.ns, call.origin) },
                    _ => Create::primitive(call, (kernel, args.to_string()), cache_hit),
                })
            }
            "header" => {
                let Details { library, version, best_isa, settings, .. } = details()?;
                let cap = settings.get("max_cpu_isa").and_then(Value::as_str).unwrap_or_default();
                let library = format!("{} {version}", library.as_deref().unwrap_or("vitrum"));
                Event::Header(Header {
                    library,
                    ..Header::vitrum(&version, &call.isa, &best_isa, cap)
                })
            }
            "machine" => {
                Event::Machine(serde_json::from_str(json).ok().filter(Machine::is_possible)?)
            }
            "run" => Event::Run(serde_json::from_str(json).ok()?),
            "library" => Event::Library(serde_json::from_str(json).ok()?),
            "source" => Event::Source(serde_json::from_str(json).ok()?),
            "error" => Event::Remark(format!("{} failed: {}", call.routine, details()?.message)),
            "dispatch" => Event::Remark(format!(
                "{} was passed over: {}",
                call.implementation,
                details()?.reason
            )),
            "device" => Event::Ignored,
            other => Event::Remark(format!("Passed over a record of the unknown event {other:?}")),
        })
    }
}

fn grid(value: &mut Cursor) -> Option<Grid> {
    let mut grid = Grid::default();
    value.object(|name, value| {
        let number = value.raw()?.parse().unwrap_or(0);
        match name {
            "rows" => grid.rows = number,
            "cols" => grid.cols = number,
            "row" => grid.row = number,
            "col" => grid.col = number,
            _ => {}
        }
        Some(())
    })?;
    Some(grid)
}
