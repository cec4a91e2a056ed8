//! The log: one whole line for each call, kernel, refusal or error.
//!
//! Nothing here can fail. A record that cannot be written is dropped, with one warning.

mod failure;
mod format;
mod gpu;
#[doc(hidden)]
pub mod json;
mod operation;
mod record;
mod sink;
mod stream;
#[doc(hidden)]
pub mod tap;
pub(crate) mod trouble;

use std::fmt;
use std::time::{Duration, Instant};

pub use failure::{error, logged};
pub use gpu::{Stopped, set_gpus};
#[doc(hidden)]
pub use operation::{Method, Operation};
use record::Event;
pub use record::{Cache, Call, Value};
pub use sink::set_verbose_output;

use crate::settings::verbose::{self, CALLS, CREATION, DISPATCH, NESTED};

/// Times one call, from [`start`] to [`Timer::finish`].
#[must_use = "the call is logged by `finish`"]
#[derive(Debug)]
pub struct Timer {
    began: Instant,
    nested: bool,
}

/// Whether calls are being logged. When they are not, this costs one relaxed load.
#[inline]
pub fn calls_enabled() -> bool {
    verbose::wanted(CALLS)
}

/// Starts timing a call, if calls are being logged.
#[inline]
pub fn start() -> Option<Timer> {
    calls_enabled().then(|| Timer { began: Instant::now(), nested: false })
}

/// Starts timing a call that the library makes inside another, if those were asked for too.
#[inline]
pub fn start_nested() -> Option<Timer> {
    verbose::asked_for(NESTED).then(|| Timer { began: Instant::now(), nested: true })
}

impl Timer {
    /// Stops the clock and logs the call.
    pub fn finish(self, call: Call<'_>) {
        sink::publish(
            CALLS,
            &Event::Call(Call { nested: self.nested, ..call }, self.began.elapsed()),
        );
    }
}

/// Times the creation of an operation, from [`start_creation`] to [`CreationTimer::finish`].
#[must_use = "the creation is logged by `finish`"]
#[derive(Debug)]
pub struct CreationTimer(Instant);

/// Starts timing the creation of an operation, if creations are being logged.
pub fn start_creation() -> Option<CreationTimer> {
    verbose::wanted(CREATION).then(|| CreationTimer(Instant::now()))
}

impl CreationTimer {
    /// Stops the clock and logs the creation of an operation that will run like `call`.
    pub fn finish(self, call: Call<'_>, cache: Cache) {
        sink::publish(CREATION, &Event::Created { call, cache, time: self.0.elapsed() });
    }
}

pub(crate) fn kernel_created(kernel: &str, bytes: usize, time: Duration) {
    sink::publish(CREATION, &Event::Kernel { kernel, bytes, time });
}

/// Logs why `implementation` was passed over for `routine`.
pub fn passed_over(routine: &str, implementation: &str, reason: &str) {
    sink::publish(DISPATCH, &Event::Dispatch { routine, implementation, reason });
}

/// Writes `vitrum: MESSAGE` to standard error as one line, whatever the verbose setting.
pub fn warn(message: fmt::Arguments<'_>) {
    let _ = stream::Stream::Stderr.write(format!("vitrum: {message}\n").as_bytes());
}
