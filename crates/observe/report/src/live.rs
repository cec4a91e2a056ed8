//! Summarises a running program, whose calls arrive already counted and never as text.

use std::fmt::Write;

use vitrum_service::log::{Operation, Value};

use crate::Summary;
use crate::record::{Call, Event, Grid, Nonfinite, Origin, Precision};
use crate::routines::Arg;
use crate::summary::{Block, Group, Source};

/// A block has no bound of its own, so it is merged after this many additions.
const BLOCK: usize = 8192;

/// The place that makes a call. Text that is empty, and line 0, are not known.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Caller {
    /// The name of the executable or library that the call returns to.
    pub module: String,
    /// The function there.
    pub symbol: String,
    /// The user's own source file.
    pub file: String,
    /// The line in that file.
    pub line: u32,
    /// The function around that line.
    pub function: String,
    /// The function of a Python package that this line has called.
    pub library_function: String,
}

/// Calls of one shape, from one place and thread. Text that is empty is not known.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Calls<'a> {
    pub operation: &'a Operation<'a>,
    pub is_query: bool,
    /// ScaLAPACK's rows and columns, and this process's row and column.
    pub grid: Option<[u16; 4]>,
    pub count: u64,
    /// The total, the least and the most.
    pub ns: [f64; 3],
    pub threads: u32,
    pub caller: &'a Caller,
    /// What the tap has noticed about the operands.
    pub traits: &'a str,
    /// Since 1970, the start of the first and the end of the last that was timed.
    pub span_ns: [u64; 2],
    pub pid: u32,
    pub tid: u32,
    pub rank: Option<u64>,
    /// Since 1970, for a single call.
    pub start_ns: Option<u64>,
}

/// A summary in the making.
pub struct Live {
    summary: Summary,
    source: Source,
    block: Block,
    added: usize,
}

impl Default for Live {
    fn default() -> Self {
        let summary = Summary::default();
        Self {
            block: Block::for_summary(&summary),
            summary,
            source: Source::named("the run"),
            added: 0,
        }
    }
}

impl Live {
    /// Counts in calls that have returned.
    pub fn add_calls(&mut self, calls: &Calls) {
        let [_, min_ns, max_ns] = calls.ns;
        self.source.calls += calls.count;
        calls.with_call(|call| {
            let (span_ns, group) = (calls.span_ns, Group::of(&call, calls.count));
            self.block().add_group(&call, &Group { min_ns, max_ns, span_ns, ..group });
        });
    }

    /// Notes a call that never returned.
    pub fn add_unfinished(&mut self, call: &Calls) {
        call.with_call(|call| self.block().add(&Event::Unfinished(call)));
    }

    /// Notes a NaN or an infinity, by the operand, the stage and the value as a log has them.
    pub fn add_nonfinite(&mut self, call: &Calls, [operand, stage, value]: [&str; 3]) {
        let found = Nonfinite {
            operand: operand.into(),
            is_output: stage == "output",
            is_nan: value == "nan",
        };
        call.with_call(|call| self.block().add(&Event::Nonfinite(call, found)));
    }

    /// Counts in one of the rarer records, which are JSON.
    pub fn add_line(&mut self, line: &[u8]) {
        let block = self.block();
        let lines = crate::read::read_block(line, |event| block.add(event));
        self.source.append(lines);
    }

    fn block(&mut self) -> &mut Block {
        self.added += 1;
        if self.added.is_multiple_of(BLOCK) {
            let blank = self.block.blank();
            self.summary.merge(std::mem::replace(&mut self.block, blank).finish());
        }
        &mut self.block
    }

    /// All that was added.
    pub fn finish(mut self) -> Summary {
        self.summary.merge(self.block.finish());
        self.source.records = self.added as u64;
        self.summary.sources.push(self.source);
        self.summary.complete_scripts();
        self.summary
    }
}

impl Calls<'_> {
    fn with_call(&self, look: impl FnOnce(Call)) {
        let Operation { routine, args, method, flops, bytes } = *self.operation;
        let [implementation, isa, _, precision, _] = method;
        // Scalars are left out, as they differ between the calls.
        let (mut text, mut ends) = (String::with_capacity(64), Vec::with_capacity(args.len()));
        for &(name, value) in args {
            if let (Some(arg), Value::Int(_) | Value::Text(_)) = (Arg::named(name), value) {
                let start = text.len();
                _ = write!(text, "{value}");
                ends.push((arg, start..text.len()));
            }
        }
        let (grid, caller) = (self.grid.map(|grid| grid.map(i32::from)), self.caller);
        let mut call = Call {
            routine: routine.into(),
            ns: self.ns[0] / self.count.max(1) as f64,
            flops: flops.unwrap_or(0) as f64,
            bytes: bytes.unwrap_or(0) as f64,
            is_query: self.is_query,
            noticed: self.traits.into(),
            threads: self.threads,
            implementation: implementation.into(),
            isa: if isa == "unknown" { "" } else { isa }.into(),
            origin: Origin {
                pid: Some(self.pid.into()),
                tid: Some(self.tid.into()),
                rank: self.rank,
                grid: grid.map(|[rows, cols, row, col]| Grid { rows, cols, row, col }),
                module: (&caller.module).into(),
                symbol: (&caller.symbol).into(),
                file: (&caller.file).into(),
                line: caller.line,
                function: (&caller.function).into(),
                library_function: (&caller.library_function).into(),
                start_ns: self.start_ns,
            },
            ..Call::default()
        };
        ends.into_iter().for_each(|(arg, place)| call.args.set(arg, &text[place]));
        call.complete();
        if !precision.is_empty() {
            call.precision = Precision::named(precision);
        }
        look(call);
    }
}
