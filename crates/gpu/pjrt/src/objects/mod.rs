//! What a caller holds, with one function for each slot: from its inputs to its outputs.

pub mod buffer;
pub mod client;
pub mod device;
pub mod event;
pub mod memory;
pub mod transfer;

use std::sync::{Mutex, MutexGuard, PoisonError};

use vitrum_service::Result;

use crate::boundary::Handle;

/// The `Destroy` slot of an object that the caller owns. Null is allowed.
pub fn destroy<T>(object: &mut Handle<T>) -> Result<()> {
    // SAFETY: the table names this only for types that are handed over.
    unsafe { object.destroy() };
    Ok(())
}

/// Locks a mutex that is only ever held to read or replace a value.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
