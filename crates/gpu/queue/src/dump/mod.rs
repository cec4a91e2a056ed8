//! What `dump_fragment` and `dump_shmem` gave, as data, and the same two calls for host code.
//!
//! A kernel gets them from `#include "vitrum_dump.h"`. [`Queue::launch`](crate::Queue::launch)
//! prints what it dumps, and [`Queue::capture`](crate::Queue::capture) returns it.
//!
//! ```
//! use vitrum_gpu::dump::dump_fragment;
//!
//! let dumps = dump_fragment(&[[0.25f32, 1.0, 2.0], [3.0, 4.0, 5.0]], 0, 0, 2)?;
//! assert!(dumps.to_string().contains("TB0 W0 T0: 0.25 2 \nTB0 W0 T1: 3 5 \n"));
//! # Ok::<(), vitrum_gpu::Error>(())
//! ```

mod decode;
mod host;
mod show;

pub(crate) use decode::{SINK_HEADER_WORDS, decode, empty_sink};
pub use host::{dump_fragment, dump_shmem};

use crate::{bf16, f16};

/// The OpenCL parameter, or the CUDA variable, that points to the sink.
pub(crate) const SINK_NAME: &str = "vitrum_dump";
/// The macro that makes the CUDA header write records.
pub(crate) const TO_BUFFER: &str = "VITRUM_DUMP_TO_BUFFER";

/// All that one launch dumped. It prints in CUTLASS's layout.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Dumps {
    /// Each block's first dump in the order of blocks, then each block's second, and so on.
    pub dumps: Vec<Dump>,
    /// One message for each distinct bad argument.
    pub errors: Vec<String>,
    /// How many records did not fit: each is one thread's fragment, one block's shared memory or
    /// one block's bad argument.
    pub lost: u64,
}

/// What one call gave in one block.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Dump {
    /// Which function was called.
    pub kind: Kind,
    /// How many dumps this block made before it.
    pub sequence: usize,
    /// The block's id, with x varying fastest.
    pub block: u64,
    /// In order.
    pub lines: Vec<Line>,
}

/// What was dumped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// Each thread's fragment.
    Fragment,
    /// Shared memory.
    Shmem,
}

/// One thread's fragment, or one 128-byte row of shared memory.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Line {
    /// The thread's id in its block, with x varying fastest, or the row's number.
    pub index: usize,
    /// The elements that the stride selected.
    pub values: Vec<Value>,
}

/// An element, exactly. Narrower types are widened.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// A signed integer.
    Int(i64),
    /// An unsigned integer.
    Uint(u64),
    /// An `f32`, or a narrower floating-point type.
    F32(f32),
    /// An `f64`.
    F64(f64),
}

macro_rules! value_from {
    ($($variant:ident: $($source:ty)*;)*) => {$($(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*)*};
}
value_from!(Int: i8 i16 i32 i64; Uint: u8 u16 u32 u64; F32: f16 bf16 f32; F64: f64;);

/// A bad argument, with its value and the most that it may be.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fault {
    N(i64, i64),
    M(i64, i64),
    S(i64, i64),
    Pointer,
    Size(i64),
}

/// Puts the header's text in place of each line that includes it. OpenCL has no dependable way to
/// hand a header over, and this way a JIT dump of the source compiles by itself.
pub(crate) fn with_header(name: &str, text: &str) -> String {
    let includes = |line: &str| {
        let rest = line.trim_start().strip_prefix('#').unwrap_or_default().trim_start();
        let file = rest.strip_prefix("include").unwrap_or_default().trim_start();
        let name = file.strip_prefix(['"', '<']).and_then(|it| it.split(['"', '>']).next());
        matches!(name, Some("vitrum_dump.h" | "cutlass/util/device_dump.h"))
    };
    let (header, file) = (include_str!("vitrum_dump.h"), name.escape_default());
    let line = |(next, line): (usize, &str)| match includes(line) {
        true => format!("#line 1 \"vitrum_dump.h\"\n{header}#line {next} \"{file}\"\n"),
        false => format!("{line}\n"),
    };
    format!("#line 1 \"{file}\"\n{}", (2..).zip(text.lines()).map(line).collect::<String>())
}
