//! What a caller holds, and a function for each slot that does more than read an object.

pub mod buffer;
pub mod client;
pub mod device;
pub mod event;
pub mod memory;
pub mod transfer;

use vitrum_service::Result;

use crate::boundary::Handle;

/// The `Destroy` slot of an object that the caller owns. Null is allowed.
pub fn destroy<T>(object: &mut Handle<T>) -> Result<()> {
    // SAFETY: the table names this only for types that are handed over.
    unsafe { object.destroy() };
    Ok(())
}
