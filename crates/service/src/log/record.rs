//! What is logged, apart from how it is written.

use std::time::Duration;

use crate::{Error, Isa};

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
    pub(super) threads: usize,
    pub(super) flops: Option<u64>,
    pub(super) bytes: Option<u64>,
    pub(super) nested: bool,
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
            threads: 1,
            flops: None,
            bytes: None,
            nested: false,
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
}

pub(super) enum Event<'a> {
    Header,
    Call(Call<'a>, Duration),
    Create { kernel: &'a str, bytes: usize, time: Duration },
    Dispatch { implementation: &'a str, reason: &'a str },
    Error { routine: &'a str, error: &'a Error },
}

impl Event<'_> {
    /// How long the event lasted.
    pub fn duration(&self) -> Duration {
        match *self {
            Self::Call(_, time) | Self::Create { time, .. } => time,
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
