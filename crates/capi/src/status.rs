//! The edge of functions that return a status: no panic gets out, and the message is kept.

use std::cell::RefCell;
use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};

use vitrum_service::{Error, Result, Status, log, process};

const CAPACITY: usize = 512;

thread_local! {
    /// Fixed in size, so that running out of memory can be reported too.
    static MESSAGE: RefCell<[u8; CAPACITY]> = const { RefCell::new([0; CAPACITY]) };
}

/// Runs the body of `routine`. An error or a panic is logged, and kept for `vitrum_last_error`.
#[inline(always)]
pub fn guard(routine: &str, body: impl FnOnce() -> Result<()>) -> Status {
    let caught = || catch_unwind(AssertUnwindSafe(|| log::logged(routine, body)));
    let result = || caught().unwrap_or_else(|_| log::logged(routine, || Err(panicked())));
    process::deferring_cancellation(|| result().map_or_else(|it| keep(&it), |()| Status::Success))
}

/// What a caught panic is reported as.
pub fn panicked() -> Error {
    Error::new(Status::RuntimeError, "internal error; the output is unusable")
}

#[cold]
fn keep(error: &Error) -> Status {
    let message = error.message();
    let len = message.floor_char_boundary(CAPACITY - 1);
    MESSAGE.with_borrow_mut(|kept| {
        kept[..len].copy_from_slice(&message.as_bytes()[..len]);
        kept[len] = 0;
    });
    error.status()
}

/// Runs the body of a function that has no status to report a panic with.
pub fn value_or<T>(fallback: T, body: fn() -> T) -> T {
    catch_unwind(body).unwrap_or(fallback)
}

pub fn last_message() -> *const c_char {
    MESSAGE.with(|kept| kept.as_ptr().cast_const().cast())
}
