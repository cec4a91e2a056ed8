//! Writes records as JSON Lines, for the user's log or for the program's open regions.

use std::fs::File;
use std::io::{self, Seek, Write};

use serde::Deserialize;
use vitrum_channel::Message;
use vitrum_report::{Caller, Calls};
use vitrum_service::log::json::Object;

use crate::transcript::{Context, Thread};

pub struct Journal<'a> {
    log: Option<&'a File>,
    /// Stands in for the log while a region is open.
    spool: Option<File>,
    has_region: bool,
    /// Records that have yet to be written.
    lines: Vec<u8>,
    pub error: Option<io::Error>,
}

/// A record but for its times. A loop repeats one millions of times, so it is formatted once.
pub struct Form {
    before: Vec<u8>,
    after: Vec<u8>,
}

impl Form {
    pub fn new(event: &str, call: &Calls, depth: u8, context: &Context) -> Self {
        let (mut before, mut after) = (Vec::with_capacity(320), Vec::with_capacity(128));
        let mut record = Object::record(&mut before, event);
        record.problem(call.operation).method(call.operation).put("device", "cpu");
        record.cost(call.operation);
        if call.is_query {
            record.flag("query");
        }
        if !call.traits.is_empty() {
            record.put("noticed", call.traits);
        }
        record.count("threads", call.threads.into());
        let mut record = Object::resume(&mut after);
        if depth > 0 {
            record.count("depth", depth.into());
        }
        end_with_origin(&mut record, call, context);
        Self { before, after }
    }
}

fn end_with_origin(record: &mut Object, call: &Calls, context: &Context) {
    if let Some(grid) = call.grid {
        let members = ["rows", "cols", "row", "col"].into_iter().zip(grid);
        record
            .nest("grid", |it| members.for_each(|(key, number)| _ = it.count(key, number.into())));
    }
    if let Some(site) = Some(&context.site).filter(|site| site.caller != Caller::default()) {
        let Caller { module, symbol, file, line, function, library_function } = &site.caller;
        let offset = if symbol.is_empty() && !module.is_empty() {
            format!("{:#x}", site.offset)
        } else {
            String::new()
        };
        let names = [
            ("module", module),
            ("symbol", symbol),
            ("offset", &offset),
            ("library_function", library_function),
            ("function", function),
            ("file", file),
        ];
        record.nest("caller", |caller| {
            for (key, name) in names.into_iter().filter(|(_, name)| !name.is_empty()) {
                caller.put(key, &**name);
            }
            if *line != 0 {
                caller.count("line", (*line).into());
            }
        });
    }
    call.rank.map(|rank| record.count("rank", rank));
    record.end(call.pid, call.tid);
}

/// One of vitrum's own records with what only the tap knows, and whether it is a call.
pub fn amended(message: &Message, thread: Thread) -> Option<(Vec<u8>, bool)> {
    #[derive(Deserialize)]
    struct Known<'a> {
        event: &'a str,
        depth: Option<u64>,
    }
    let Known { event, depth } = serde_json::from_slice(message.text).ok()?;
    let (mut line, is_call) = (message.text.strip_suffix(b"}\n")?.to_vec(), event == "call");
    // The products inside vitrum's own routines come with their depth.
    if is_call && message.tally.depth > 0 && depth.is_none() {
        Object::resume(&mut line).count("depth", message.tally.depth.into());
    }
    thread.rank.inspect(|&rank| _ = Object::resume(&mut line).count("rank", rank));
    line.extend_from_slice(b"}\n");
    Some((line, is_call))
}

impl<'a> Journal<'a> {
    pub fn new(log: Option<&'a File>) -> Self {
        Self { log, spool: None, has_region: false, lines: Vec::new(), error: None }
    }

    fn file(&self) -> Option<&File> {
        self.log.or(self.spool.as_ref())
    }

    /// Whether records are wanted.
    pub fn is_open(&self) -> bool {
        self.file().is_some()
    }

    /// Follows the opening of the first region and the closing of the last. Says whether it was one.
    pub fn serve_regions(&mut self, has_region: bool) -> bool {
        let has_changed = std::mem::replace(&mut self.has_region, has_region) != has_region;
        if has_changed && self.log.is_none() {
            (self.spool, self.error) = match has_region.then(tempfile::tempfile).transpose() {
                Ok(spool) => (spool, None),
                Err(error) => (None, Some(error)),
            };
        }
        has_changed
    }

    /// The file, and its length.
    pub fn so_far(&self) -> io::Result<(File, u64)> {
        let failure = || self.error.as_ref().map(ToString::to_string).unwrap_or_default();
        let file = self.file().filter(|_| self.error.is_none());
        let mut file = file.ok_or_else(|| io::Error::other(failure()))?;
        Ok((file.try_clone()?, file.seek(io::SeekFrom::End(0))?))
    }

    pub fn write(&mut self, form: &Form, ns: Option<u64>, timestamp_ns: Option<u64>) {
        self.lines.extend_from_slice(&form.before);
        let mut record = Object::resume(&mut self.lines);
        ns.map(|ns| record.count("ns", ns));
        timestamp_ns.map(|ns| record.count("timestamp_ns", ns));
        self.lines.extend_from_slice(&form.after);
        self.lines.push(b'\n');
    }

    pub fn write_nonfinite(&mut self, call: &Calls, found: [&str; 3], context: &Context) {
        let mut record = Object::record(&mut self.lines, "nonfinite");
        record.problem(call.operation);
        ["operand", "stage", "value"]
            .into_iter()
            .zip(found)
            .for_each(|(key, it)| _ = record.put(key, it));
        call.start_ns.map(|ns| record.count("timestamp_ns", ns));
        end_with_origin(&mut record, call, context);
        self.lines.push(b'\n');
    }

    pub fn write_line(&mut self, line: &[u8]) {
        self.lines.extend_from_slice(line);
    }

    pub fn flush(&mut self) {
        if let Some(mut file) = self.file().filter(|_| self.error.is_none()) {
            self.error = file.write_all(&self.lines).err();
        }
        self.lines.clear();
    }
}
