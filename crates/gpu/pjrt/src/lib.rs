//! Internal to vitrum: a PJRT plugin that lists its devices and moves arrays between them.
//!
//! It follows version 0.115 of OpenXLA's `pjrt_c_api.h`, and compiles no programs. `table` says how
//! each slot is answered, `boundary` turns C's arguments into Rust's, and `objects` does the work.

mod boundary;
mod layout;
mod objects;
mod options;
mod shape;
mod strided;
mod table;

/// Returns the plugin's `PJRT_Api`, which lives as long as the process.
#[unsafe(no_mangle)]
#[allow(non_snake_case)]
pub extern "C" fn GetPjrtApi() -> *const std::ffi::c_void {
    std::ptr::from_ref(&table::API).cast()
}
