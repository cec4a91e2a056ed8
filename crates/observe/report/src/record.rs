//! What a line of a log says, whichever library wrote it.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hash};

use vitrum_service::log::json::Object;

use crate::routines::{Args, Standard};
use crate::script::Language;
use crate::{Library, Machine, Run};

pub(crate) type Text<'a> = Cow<'a, str>;

/// One of this process's own records as a line of JSON Lines, with its line end.
pub(crate) fn line(event: &str, members: impl FnOnce(&mut Object)) -> String {
    let (mut line, pid) = (Vec::new(), std::process::id());
    let mut record = Object::record(&mut line, event);
    members(&mut record);
    record.end(pid, pid);
    String::from_utf8_lossy(&line).into_owned() + "\n"
}

#[allow(clippy::large_enum_variant, reason = "nearly every event is a call, and none is stored")]
pub(crate) enum Event<'a> {
    /// An outermost call that returned.
    Call(Call<'a>),
    /// A call inside another, whose time includes it.
    Nested(Call<'a>),
    /// oneDNN's execution of a graph's partition, which may be the only record of its work.
    Partition(Call<'a>),
    /// A call that never returned.
    Unfinished(Call<'a>),
    Nonfinite(Call<'a>, Nonfinite<'a>),
    Create(Create<'a>),
    Header(Header),
    Machine(Machine),
    Run(Run),
    Library(Library),
    Source(Quote),
    /// An error, or something else that the library wanted known.
    Remark(String),
    /// A whole record that adds nothing to a report.
    Ignored,
}

/// Text that is empty is not known.
#[derive(Default)]
pub(crate) struct Call<'a> {
    /// As the log spells it.
    pub routine: Text<'a>,
    /// The standard routine that `args` belong to: `sgemm` for an f32 matmul, for instance.
    pub standard: Option<&'static Standard>,
    pub args: Args<'a>,
    pub shape: String,
    pub ns: f64,
    pub flops: f64,
    /// `flops` was worked out from a printed rate, and so depends on the time.
    pub has_flops_from_rate: bool,
    pub bytes: f64,
    pub precision: Precision,
    /// It asked for a workspace size or was refused, so it computed nothing.
    pub idle: bool,
    pub is_query: bool,
    /// What the tap has noticed about the operands, as words.
    pub noticed: Text<'a>,
    /// Zero if the log does not say.
    pub threads: u32,
    pub implementation: Text<'a>,
    pub isa: Text<'a>,
    /// Empty for the CPU.
    pub device: Text<'a>,
    pub origin: Origin<'a>,
}

/// The arithmetic that a call used.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Precision {
    F32,
    F64,
    /// Narrower types, whose limit is not measured, or not known.
    #[default]
    Other,
}

impl Precision {
    pub fn named(name: &str) -> Self {
        match name {
            "f32" => Self::F32,
            "f64" => Self::F64,
            _ => Self::Other,
        }
    }
}

/// Who made a call, and when.
#[derive(Default)]
pub(crate) struct Origin<'a> {
    pub pid: Option<u64>,
    pub tid: Option<u64>,
    pub rank: Option<u64>,
    pub grid: Option<Grid>,
    pub module: Text<'a>,
    pub symbol: Text<'a>,
    pub file: Text<'a>,
    /// Zero if it is not known.
    pub line: u32,
    pub function: Text<'a>,
    pub library_function: Text<'a>,
    /// Since 1970.
    pub start_ns: Option<u64>,
}

impl Origin<'_> {
    /// A script or a cell may have any name, but a compiler goes by a file's ending.
    #[inline]
    pub fn is_python(&self) -> bool {
        match self.line {
            0 => !self.library_function.is_empty() || self.module.contains(".cpython-"),
            _ => Language::of(&self.file) != Some(Language::Native),
        }
    }
}

/// The text of one of the user's lines.
#[derive(serde::Deserialize)]
pub(crate) struct Quote {
    pub file: String,
    pub line: u32,
    pub text: String,
    /// As that of a [`Library`].
    #[serde(default)]
    pub identity: String,
}

/// A process's place in a ScaLAPACK grid.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Grid {
    pub rows: i32,
    pub cols: i32,
    pub row: i32,
    pub col: i32,
}

pub(crate) struct Nonfinite<'a> {
    pub operand: Text<'a>,
    pub is_output: bool,
    pub is_nan: bool,
}

/// The making of a kernel, primitive or plan.
pub(crate) struct Create<'a> {
    /// Its name, for people.
    pub what: String,
    /// A hash of all else that tells it from another.
    pub identity: u64,
    pub cache_hit: bool,
    pub ns: f64,
    pub origin: Origin<'a>,
}

impl<'a> Create<'a> {
    pub fn kernel(name: String, ns: f64, origin: Origin<'a>) -> Self {
        Self { what: name, identity: 0, cache_hit: false, ns, origin }
    }

    /// A primitive or plan, which is logged much as its calls are.
    pub fn primitive(call: Call<'a>, details: impl Hash, cache_hit: bool) -> Self {
        let what = format!("{} {}", call.routine, call.shape);
        let identity = foldhash::fast::FixedState::default().hash_one(details);
        Self { what, identity, cache_hit, ns: call.ns, origin: call.origin }
    }
}

/// The first line of a process's log.
#[derive(Default)]
pub(crate) struct Header {
    /// The library and its version.
    pub library: String,
    /// The ISA in effect and the one that the machine has, if they differ.
    pub cap: Option<(String, String)>,
}

impl Header {
    /// `best` is empty in logs that only tell the setting, which is `setting`.
    pub fn vitrum(version: &str, isa: &str, best: &str, setting: &str) -> Self {
        let is_capped = if best.is_empty() { setting == isa } else { best != isa };
        let cap = (is_capped && !isa.is_empty()).then(|| (isa.to_owned(), best.to_owned()));
        Self { library: format!("vitrum {version}"), cap }
    }
}

impl Event<'_> {
    pub fn set_rank_if_unknown(&mut self, rank: impl FnOnce() -> Option<u64>) {
        let origin = match self {
            Self::Call(call) | Self::Nested(call) | Self::Unfinished(call) => &mut call.origin,
            Self::Partition(call) => &mut call.origin,
            Self::Nonfinite(call, _) => &mut call.origin,
            Self::Create(create) => &mut create.origin,
            _ => return,
        };
        // BLACS numbers a grid by rows, unless it is told otherwise.
        let by_place = |it: Grid| {
            u64::try_from(i64::from(it.row) * i64::from(it.cols) + i64::from(it.col)).ok()
        };
        origin.rank = origin.rank.or_else(rank).or_else(|| by_place(origin.grid?));
    }
}
