//! The account of a call that its caller gets.

use std::fmt;

use crate::Isa;

/// How a call ran: the same facts as its line in the log.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Execution(pub(crate) vitrum_engine::Execution);

impl Execution {
    /// The implementation's name, such as `jit:packed`. It starts with `jit` for generated code.
    pub fn implementation(self) -> &'static str {
        self.0.implementation()
    }

    /// The instructions that did the arithmetic.
    pub fn isa(self) -> Isa {
        self.0.isa()
    }

    /// How many threads did some of the work.
    pub fn threads(self) -> usize {
        self.0.threads()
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
