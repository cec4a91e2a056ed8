//! Makes errors, and logs each one once.

use std::cell::Cell;

use vitrum_service::log;

use crate::{Error, Result, Status};

thread_local!(static CALLER_LOGS: Cell<bool> = const { Cell::new(false) });

/// Runs `work` without logging its errors, for a caller that logs them itself. Not stable.
pub fn leaving_errors_unlogged<R>(work: impl FnOnce() -> R) -> R {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            CALLER_LOGS.set(self.0);
        }
    }
    let _restore = Restore(CALLER_LOGS.replace(true));
    work()
}

/// The body of a public function.
pub(crate) fn logged<T>(routine: &str, body: impl FnOnce() -> Result<T>) -> Result<T> {
    leaving_errors_unlogged(body).inspect_err(|error| {
        if !CALLER_LOGS.get() {
            log::error(routine, error);
        }
    })
}

/// Returns `InvalidArguments` with the message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::Error::invalid_arguments(format!($($message)+)));
        }
    };
}
pub(crate) use require;

pub(crate) fn unimplemented(message: String) -> Error {
    Error::new(Status::Unimplemented, message)
}

/// A vector of default values, or `OutOfMemory`.
pub(crate) fn host_vector<T: Clone + Default>(len: usize) -> Result<Vec<T>> {
    let mut vector = Vec::new();
    vector.try_reserve_exact(len).map_err(|_| {
        let bytes = len.saturating_mul(size_of::<T>());
        Error::new(Status::OutOfMemory, format!("the host cannot allocate {bytes} bytes"))
    })?;
    vector.resize(len, T::default());
    Ok(vector)
}
