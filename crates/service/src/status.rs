//! Statuses, and the error that carries one with its message.

use std::borrow::Cow;
use std::fmt;

/// How an operation ended. The values are oneDNN's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(i32)]
pub enum Status {
    /// The operation succeeded.
    Success = 0,
    /// An allocation failed.
    OutOfMemory = 1,
    /// An argument broke a rule.
    InvalidArguments = 2,
    /// The combination of arguments is valid but unsupported.
    Unimplemented = 3,
    /// There is no further implementation (oneDNN's `last_impl_reached`).
    IteratorEnds = 4,
    /// Execution failed.
    RuntimeError = 5,
    /// The operation does not need what was asked for.
    NotRequired = 6,
}

impl Status {
    /// The name used in logs and messages, such as `invalid_arguments`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Success => "success",
            Self::OutOfMemory => "out_of_memory",
            Self::InvalidArguments => "invalid_arguments",
            Self::Unimplemented => "unimplemented",
            Self::IteratorEnds => "iterator_ends",
            Self::RuntimeError => "runtime_error",
            Self::NotRequired => "not_required",
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A status, with a message that names the argument, its value and the rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    status: Status,
    message: Cow<'static, str>,
}

/// The result of an operation that can fail.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// Makes an error. A `&'static str` message allocates nothing.
    pub fn new(status: Status, message: impl Into<Cow<'static, str>>) -> Self {
        Self { status, message: message.into() }
    }

    /// Makes an error with [`Status::InvalidArguments`].
    pub fn invalid_arguments(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(Status::InvalidArguments, message)
    }

    /// The kind of failure.
    pub fn status(&self) -> Status {
        self.status
    }

    /// What was wrong.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.status, self.message)
    }
}

impl std::error::Error for Error {}
