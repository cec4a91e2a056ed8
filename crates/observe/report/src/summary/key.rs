//! What calls are grouped by. A key is its fields, with a line end between them.

use std::str::FromStr;

use super::tally::shortened;
use crate::record::{Call, Origin};
use crate::routines::{Arg, scalar_class};
use crate::script;

const LONGEST_FIELD: usize = 240;
const LONGEST_PATH: usize = 4096;

/// One thing to group calls by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum By {
    /// The name, as the log spells it.
    Routine,
    /// The sizes and options.
    Shape,
    /// The calling module and symbol.
    Caller,
    /// The process and thread.
    Thread,
    /// The MPI rank.
    Rank,
    /// The CPU, or a GPU.
    Device,
    /// The file and line of the user's source.
    Line,
    /// All that it takes to make the call again.
    Replay,
}

impl By {
    /// Those that users can choose.
    pub const NAMES: [&str; 7] = ["routine", "shape", "caller", "thread", "rank", "device", "line"];
    pub(crate) const ALL: [Self; 7] = [
        Self::Routine,
        Self::Shape,
        Self::Caller,
        Self::Thread,
        Self::Rank,
        Self::Device,
        Self::Line,
    ];

    pub(crate) fn name(self) -> &'static str {
        Self::NAMES.get(self as usize).unwrap_or(&"arguments")
    }

    /// Writes the field, or nothing where the log does not tell it.
    #[inline]
    pub(crate) fn write(self, key: &mut String, call: &Call) {
        let origin = &call.origin;
        match self {
            Self::Routine => push(key, &call.routine),
            Self::Shape => push(key, &call.shape),
            Self::Caller => {
                push(key, &origin.module);
                if !origin.module.is_empty() && !origin.symbol.is_empty() {
                    key.push(':');
                }
                push(key, &origin.symbol);
            }
            Self::Thread => write_thread(key, origin),
            Self::Rank => push_number(key, origin.rank),
            Self::Device if call.device.is_empty() => key.push_str("cpu"),
            Self::Device => push(key, &call.device.replace('\n', " ")),
            Self::Line if origin.line == 0 => {}
            Self::Line => {
                key.extend(shortened(&script::name(&origin.file).replace('\n', " "), LONGEST_PATH));
                key.push(':');
                push_number(key, Some(origin.line.into()));
            }
            Self::Replay => write_replay(key, call),
        }
    }
}

impl FromStr for By {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|by| by.name().eq_ignore_ascii_case(text.trim()));
        found.ok_or_else(|| format!("expected one of {}", Self::NAMES.join(", ")))
    }
}

#[inline]
pub(super) fn push(key: &mut String, text: &str) {
    if text.len() <= LONGEST_FIELD {
        key.push_str(text);
    } else {
        key.extend(shortened(text, LONGEST_FIELD));
    }
}

pub(super) fn push_number(key: &mut String, number: Option<u64>) {
    if let Some(number) = number {
        key.push_str(itoa::Buffer::new().format(number));
    }
}

/// `pid:tid`. oneMKL has no pid, but a rank tells its processes apart as well.
fn write_thread(key: &mut String, origin: &Origin) {
    if origin.tid.is_none() {
        return;
    }
    if origin.pid.is_none() && origin.rank.is_some() {
        key.push_str("rank ");
    }
    if let Some(process) = origin.pid.or(origin.rank) {
        push_number(key, Some(process));
        key.push(':');
    }
    push_number(key, origin.tid);
}

/// The standard routine and `name=value` words, or else `!` and why there is nothing to replay.
fn write_replay(key: &mut String, call: &Call) {
    let routine = match call.standard {
        _ if !call.device.is_empty() => return key.push_str("!it ran on a GPU"),
        _ if call.idle => return key.push_str("!it was a workspace query, or was refused"),
        None if call.args.get(Arg::Src).is_some() => {
            return key.push_str("!it is not in f32 or f64");
        }
        None => return key.push('!'),
        Some(routine) => routine,
    };
    key.push_str(&routine.name);
    if let Some(batch) = call.args.batch {
        key.push_str(" batch=");
        push_number(key, Some(batch));
    }
    for (arg, name, value) in call.args.iter() {
        let value = match arg {
            Arg::Alpha | Arg::Beta => scalar_class(value),
            Arg::Info | Arg::Lwork => continue,
            _ => value,
        };
        key.extend([" ", name, "=", shortened(value, 24)[0]]);
    }
    for &name in &routine.rare_arguments {
        if let Some(value) = call.args.named(name) {
            key.extend([" ", name, "=", shortened(value, 24)[0]]);
        }
    }
}
