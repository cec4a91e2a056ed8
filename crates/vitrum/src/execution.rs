//! The account of a call that its caller gets.

use std::fmt;

use crate::Isa;

/// How a call ran: the same facts as its line in the log.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Execution {
    /// Names are looked up only when asked for, since a small product takes nanoseconds.
    pub(crate) ran: vitrum_base::Execution,
    pub(crate) is_transform: bool,
}

impl Execution {
    /// The implementation's name, such as `jit:packed`. It starts with `jit` for generated code.
    pub fn implementation(self) -> &'static str {
        if self.is_transform { vitrum_fft::IMPLEMENTATION } else { self.ran.implementation() }
    }

    /// The highest instruction set that did some of the arithmetic.
    pub fn isa(self) -> Isa {
        self.ran.isa()
    }

    /// How many threads did some of the work.
    pub fn threads(self) -> usize {
        self.ran.threads()
    }
}

impl fmt::Debug for Execution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Execution")
            .field("implementation", &self.implementation())
            .field("isa", &self.isa())
            .field("threads", &self.threads())
            .finish()
    }
}
