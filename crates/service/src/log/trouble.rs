//! Output that fails draws one warning, and never fails a call.

use std::io;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// Puts a path into an error's message.
pub(crate) fn about(path: impl AsRef<Path>) -> impl FnOnce(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.as_ref().display()))
}

/// Warns of one output's first failure.
pub(crate) struct Trouble {
    consequence: &'static str,
    pub happened: AtomicBool,
}

impl Trouble {
    pub const fn new(consequence: &'static str) -> Self {
        Self { consequence, happened: AtomicBool::new(false) }
    }

    pub fn check<T>(&self, result: io::Result<T>) -> Option<T> {
        if let Err(error) = &result
            && !self.happened.swap(true, Relaxed)
        {
            super::warn(format_args!("{}: {error}", self.consequence));
        }
        result.ok()
    }

    pub fn attempt(&self, write: impl FnOnce() -> io::Result<()>) {
        self.check(crate::process::without_signals(write));
    }
}
