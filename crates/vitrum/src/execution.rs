//! The account of a call that its caller gets.

use std::fmt;

use crate::Isa;

/// How a call ran: the same facts as its line in the log.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Execution(Account);

/// Names are looked up only when asked for, since a small product takes nanoseconds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Account {
    Algebra(vitrum_base::Execution),
    Transform(vitrum_fft::Execution),
}

impl Execution {
    #[inline]
    pub(crate) fn of_algebra(ran: vitrum_base::Execution) -> Self {
        Self(Account::Algebra(ran))
    }

    #[inline]
    pub(crate) fn of_transform(ran: vitrum_fft::Execution) -> Self {
        Self(Account::Transform(ran))
    }

    /// The implementation's name, such as `jit:packed`. It starts with `jit` for generated code.
    pub fn implementation(self) -> &'static str {
        match self.0 {
            Account::Algebra(ran) => ran.implementation(),
            Account::Transform(ran) => ran.implementation(),
        }
    }

    /// The highest instruction set that did some of the arithmetic.
    pub fn isa(self) -> Isa {
        match self.0 {
            Account::Algebra(ran) => ran.isa(),
            Account::Transform(ran) => ran.isa,
        }
    }

    /// How many threads did some of the work.
    pub fn threads(self) -> usize {
        match self.0 {
            Account::Algebra(ran) => ran.threads(),
            Account::Transform(ran) => ran.threads,
        }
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
