//! Makes errors.

pub(crate) use vitrum_service::log::logged;
pub(crate) use vitrum_service::process::host_vector;
pub(crate) use vitrum_service::require;

use crate::{Error, Status};

pub(crate) fn unimplemented(message: String) -> Error {
    Error::new(Status::Unimplemented, message)
}
