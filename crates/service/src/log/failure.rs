//! Logs each error once, however many public functions it passes through on its way out.

use std::cell::Cell;

use super::record::Event;
use super::sink;
use crate::settings::verbose::{self, ERRORS};
use crate::{Error, Result, Status};

thread_local!(static CALLER_LOGS: Cell<bool> = const { Cell::new(false) });

/// Logs that a call to `routine` was rejected or failed. Inside [`logged`], that is left to do it.
#[cold]
pub fn error(routine: &str, error: &Error) {
    // These two are answers, not faults.
    let is_answer = matches!(error.status(), Status::IteratorEnds | Status::NotRequired);
    if !is_answer && !CALLER_LOGS.get() {
        sink::publish(ERRORS, &Event::Error { routine, error });
    }
}

/// Runs the body of a public function, and logs its error unless an outer such function will.
///
/// # Errors
/// Those of `body`.
#[inline(always)]
pub fn logged<T>(routine: &str, body: impl FnOnce() -> Result<T>) -> Result<T> {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            CALLER_LOGS.set(self.0);
        }
    }
    // A thread's variable is slow to reach from a shared library, so it is touched only for a log.
    let restore = verbose::may_be_wanted(ERRORS).then(|| Restore(CALLER_LOGS.replace(true)));
    let result = body();
    drop(restore);
    result.inspect_err(|failure| error(routine, failure))
}
