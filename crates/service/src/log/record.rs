//! What is logged, apart from how it is written.

use std::fmt;
use std::time::Duration;

use super::gpu::{OnGpu, Stopped};
use crate::device::Description;
use crate::named::named;
use crate::{Error, FpmathMode, Isa};

/// An argument of a call, by value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value<'a> {
    /// A size, stride or other integer.
    Int(i64),
    /// A single-precision scalar, written with the digits that it needs and no more.
    F32(f32),
    /// A double-precision scalar.
    F64(f64),
    /// A single-precision complex scalar: its real and imaginary parts.
    C32(f32, f32),
    /// A double-precision complex scalar.
    C64(f64, f64),
    /// An option, such as a layout or a transposition.
    Text(&'a str),
    /// Where an array is. Only oneMKL's format shows it, since that has a place for each argument.
    Address(usize),
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(value) => write!(f, "{value}"),
            Self::F32(value) => write!(f, "{value:?}"),
            Self::F64(value) => write!(f, "{value:?}"),
            Self::C32(re, im) => write!(f, "{re:?}{im:+?}i"),
            Self::C64(re, im) => write!(f, "{re:?}{im:+?}i"),
            Self::Text(value) => f.write_str(value),
            Self::Address(0) => f.write_str("(nil)"),
            Self::Address(address) => write!(f, "{address:#x}"),
        }
    }
}

named! {
    /// Whether creating an operation found all its kernels made already.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum Cache {
        /// It did.
        Hit => "hit",
        /// It generated some.
        Miss => "miss",
    }
}

macro_rules! value_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl<'a> From<$source> for Value<'a> {
            fn from(value: $source) -> Self {
                Self::$variant(value as _)
            }
        }
    )*};
}
value_from!(i32 => Int, i64 => Int, isize => Int, usize => Int);
value_from!(f32 => F32, f64 => F64, &'a str => Text);

/// One executed call.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    pub(super) routine: &'a str,
    pub(super) args: &'a [(&'a str, Value<'a>)],
    pub(super) implementation: &'a str,
    pub(super) isa: Isa,
    /// Another library did the work, on instructions that are not known.
    pub(super) forwarded: bool,
    pub(super) threads: usize,
    pub(super) flops: Option<u64>,
    pub(super) bytes: Option<u64>,
    pub(super) math: Option<(FpmathMode, &'a str)>,
    pub(super) kernel: Option<&'a str>,
    pub(super) nested: bool,
    /// ScaLAPACK's rows and columns, and this process's row and column.
    pub(super) grid: Option<[u16; 4]>,
    pub(super) gpu: Option<OnGpu<'a>>,
    pub(super) stopped: Option<Stopped>,
}

impl<'a> Call<'a> {
    /// Describes a call that ran on one thread. `implementation` and `isa` are what really ran,
    /// and the former starts with `jit` if that was generated code.
    pub fn new(
        routine: &'a str,
        args: &'a [(&'a str, Value<'a>)],
        implementation: &'a str,
        isa: Isa,
    ) -> Self {
        Self {
            routine,
            args,
            implementation,
            isa,
            forwarded: false,
            threads: 1,
            flops: None,
            bytes: None,
            math: None,
            kernel: None,
            nested: false,
            grid: None,
            gpu: None,
            stopped: None,
        }
    }

    /// Sets how many threads did the work.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Sets the count of floating-point operations.
    #[must_use]
    pub fn flops(self, flops: u64) -> Self {
        Self { flops: Some(flops), ..self }
    }

    /// Sets the size of the operands: the least that the call must read or write.
    #[must_use]
    pub fn bytes(self, bytes: u64) -> Self {
        Self { bytes: Some(bytes), ..self }
    }

    /// Sets the math mode that was allowed, and the type in which products were really formed.
    #[must_use]
    pub fn math(self, allowed: FpmathMode, precision: &'a str) -> Self {
        Self { math: Some((allowed, precision)), ..self }
    }

    /// Sets the name of the kernel that does most of the work.
    #[must_use]
    pub fn kernel(self, kernel: &'a str) -> Self {
        Self { kernel: Some(kernel), ..self }
    }

    /// The arguments, without the arrays.
    pub(super) fn scalars(&self) -> impl Iterator<Item = (&'a str, Value<'a>)> {
        self.operation().scalars()
    }

    pub(super) fn arg(&self, name: &str) -> Option<Value<'a>> {
        self.args.iter().find(|(known, _)| *known == name).map(|&(_, value)| value)
    }

    pub(super) fn text(&self, name: &str) -> Option<&'a str> {
        if let Value::Text(text) = self.arg(name)? { Some(text) } else { None }
    }
}

pub(super) enum Event<'a> {
    Header,
    Device(&'a Description),
    Call(Call<'a>, Duration),
    Kernel { kernel: &'a str, bytes: usize, time: Duration },
    Created { call: Call<'a>, cache: Cache, time: Duration },
    Dispatch { routine: &'a str, implementation: &'a str, reason: &'a str },
    Error { routine: &'a str, error: &'a Error },
}

impl Event<'_> {
    /// The name that the filter looks at.
    pub fn subject(&self) -> &str {
        match *self {
            Self::Header | Self::Device(_) => "",
            Self::Call(ref call, _) | Self::Created { ref call, .. } => call.routine,
            Self::Kernel { kernel, .. } => kernel,
            Self::Dispatch { routine, .. } | Self::Error { routine, .. } => routine,
        }
    }

    /// The call's own start and thread, if it is being logged late.
    pub fn stopped(&self) -> Option<Stopped> {
        if let Self::Call(call, _) = self { call.stopped } else { None }
    }

    /// How long ago the event began, unless it is being logged late.
    pub fn age(&self) -> Duration {
        match *self {
            Self::Call(_, time) | Self::Kernel { time, .. } | Self::Created { time, .. } => time,
            _ => Duration::ZERO,
        }
    }
}

/// Who logged an event, and when it began.
pub(super) struct Origin {
    pub pid: u32,
    pub tid: u32,
    pub since_epoch: Option<Duration>,
}
