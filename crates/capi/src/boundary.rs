//! What every exported function does at the edge of C: no panic gets out, and errors are told.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use vitrum_service::{Error, Status, log};

/// Runs the body of `routine`, and turns a panic into an error.
#[inline(always)]
pub fn guard(routine: &str, body: impl FnOnce()) {
    if catch_unwind(AssertUnwindSafe(body)).is_err() {
        report(
            routine,
            &Error::new(Status::RuntimeError, "internal error; the output is unusable"),
        );
    }
}

/// BLAS has no status to return, and this library never exits, so errors go to standard error.
#[cold]
fn report(routine: &str, error: &Error) {
    log::warn(format_args!("{routine}: {}", error.message()));
    log::error(routine, error);
}

/// Reports that argument `name`, at `position` in the caller's list, breaks `rule`.
#[cold]
pub fn reject(
    routine: &str,
    name: &str,
    position: usize,
    value: &dyn fmt::Display,
    rule: fmt::Arguments,
) {
    let message = format!("{name} (argument {position}) is {value}, but must be {rule}");
    report(routine, &Error::invalid_arguments(message));
}
