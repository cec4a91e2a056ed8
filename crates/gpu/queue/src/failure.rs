//! Makes errors.

pub(crate) use vitrum_service::log::logged;

use crate::{Error, Result, Status};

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
