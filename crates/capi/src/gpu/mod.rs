//! `vitrum_gpu_*`. include/vitrum_gpu.h is generated from the other files here, comments and all.
#![allow(non_camel_case_types, clippy::missing_safety_doc, reason = "the header is for C")]

mod devices;
mod kernels;
mod operations;
mod queues;

use std::ffi::{CStr, c_char};

use vitrum_service::process::uncancellable;
use vitrum_service::{Result, Status};

use crate::api::{bad, create, not_null};

/// Drivers wait at cancellation points.
fn guard(routine: &str, body: impl FnOnce() -> Result<()>) -> Status {
    uncancellable(|| crate::status::guard(routine, body))
}

/// # Safety
/// `pointer` must be null or a C string that outlives the result.
unsafe fn text<'a>(name: &str, pointer: *const c_char) -> Result<&'a str> {
    not_null(name, (!pointer.is_null()).then_some(()))?;
    // SAFETY: the caller vouches for it.
    unsafe { CStr::from_ptr(pointer) }.to_str().map_err(|_| bad(name, "not UTF-8", "UTF-8"))
}

/// An address and a length that may be made into a slice. With no elements, null is allowed.
fn array<T>(name: &str, pointer: *const T, count: usize) -> Result<*mut [T]> {
    if count > isize::MAX as usize / size_of::<T>() {
        return Err(bad(format_args!("the size of {name}"), count, "within the address space"));
    }
    not_null(name, (count == 0 || !pointer.is_null()).then_some(()))?;
    let start = if count == 0 { std::ptr::dangling() } else { pointer };
    Ok(std::ptr::slice_from_raw_parts_mut(start.cast_mut(), count))
}

fn destroy<T>(routine: &str, object: Option<Box<T>>) -> Status {
    uncancellable(|| crate::api::destroy(routine, object))
}
