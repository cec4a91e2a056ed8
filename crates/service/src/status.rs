//! Statuses, and the error that carries one with its message.

use std::borrow::Cow;
use std::fmt;

use crate::named::named;

named! {
    /// How an operation ended. The values are oneDNN's.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[non_exhaustive]
    #[repr(i32)]
    pub enum Status {
        /// The operation succeeded.
        Success = 0 => "success",
        /// An allocation failed.
        OutOfMemory = 1 => "out_of_memory",
        /// An argument broke a rule.
        InvalidArguments = 2 => "invalid_arguments",
        /// The combination of arguments is valid but unsupported.
        Unimplemented = 3 => "unimplemented",
        /// There is no further implementation (oneDNN's `last_impl_reached`).
        IteratorEnds = 4 => "iterator_ends",
        /// Execution failed.
        RuntimeError = 5 => "runtime_error",
        /// The operation does not need what was asked for.
        NotRequired = 6 => "not_required",
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The cause of an error, in finer terms than its [`Status`]. Pivots are counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The sizes of the operands do not suit one another, or the operation.
    ShapeMismatch,
    /// An operand holds NaN or an infinity.
    NotFinite,
    /// The matrix is singular, or does not have full rank.
    Singular {
        /// The first pivot that is zero.
        pivot: usize,
    },
    /// The matrix is not positive definite.
    NotPositiveDefinite {
        /// The first pivot that is not positive.
        pivot: usize,
    },
    /// An iteration reached its bound.
    NoConvergence,
    /// An allocation failed.
    OutOfMemory,
    /// Only the status and the message say more.
    Other,
}

/// A status, with a message that names the argument, its value and the rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    status: Status,
    kind: ErrorKind,
    message: Cow<'static, str>,
}

/// The result of an operation that can fail.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// Makes an error. A `&'static str` message allocates nothing.
    pub fn new(status: Status, message: impl Into<Cow<'static, str>>) -> Self {
        let kind =
            if status == Status::OutOfMemory { ErrorKind::OutOfMemory } else { ErrorKind::Other };
        Self { status, kind, message: message.into() }
    }

    /// Makes an error with the status that goes with `kind`.
    pub fn of_kind(kind: ErrorKind, message: impl Into<Cow<'static, str>>) -> Self {
        let status = match kind {
            ErrorKind::ShapeMismatch | ErrorKind::NotFinite => Status::InvalidArguments,
            ErrorKind::OutOfMemory => Status::OutOfMemory,
            _ => Status::RuntimeError,
        };
        Self { status, kind, message: message.into() }
    }

    /// Makes an error with [`Status::InvalidArguments`].
    pub fn invalid_arguments(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(Status::InvalidArguments, message)
    }

    /// The cause, to match on.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The status, as C would get it.
    pub fn status(&self) -> Status {
        self.status
    }

    /// What was wrong.
    pub fn message(&self) -> &str {
        &self.message
    }
}

/// Internal to vitrum: returns `InvalidArguments` with the message unless the condition holds.
#[doc(hidden)]
#[macro_export]
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::Error::invalid_arguments(format!($($message)+)));
        }
    };
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.status, self.message)
    }
}

impl std::error::Error for Error {}
