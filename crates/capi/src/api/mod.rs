//! vitrum's own functions, which return a status.
//!
//! `include/vitrum.h` is generated from every file here but `fft` and `internal`, comments and all.

mod fft;
mod internal;
mod matmul;
mod matmul_types;
pub(crate) mod service;
mod sgemm;
pub(crate) mod types;

use std::fmt::Display;
use std::mem::MaybeUninit;

use vitrum_service::{Error, Result, Status};

use crate::status::guard;

#[cold]
pub(crate) fn bad(name: impl Display, value: impl Display, rule: impl Display) -> Error {
    Error::invalid_arguments(format!("{name} is {value}, but must be {rule}"))
}

fn at_least(least: usize, name: impl Display, value: i64) -> Result<usize> {
    let size = usize::try_from(value).ok().filter(|&size| size >= least);
    size.ok_or_else(|| bad(name, value, format_args!("at least {least}")))
}

pub(crate) fn not_null<T>(name: &str, reference: Option<T>) -> Result<T> {
    reference.ok_or_else(|| bad(name, "null", "a valid pointer"))
}

/// Makes an object, and gives it to the caller. Its place is left alone if making it fails.
pub(crate) fn create<T>(
    name: &str,
    place: Option<&mut MaybeUninit<*mut T>>,
    make: impl FnOnce() -> Result<T>,
) -> Result<()> {
    not_null(name, place)?.write(Box::into_raw(Box::new(make()?)));
    Ok(())
}

pub(crate) fn destroy<T>(routine: &str, object: Option<Box<T>>) -> Status {
    guard(routine, || {
        drop(object);
        Ok(())
    })
}

/// The member of a C enum that counts from 1.
pub(crate) fn member<T: Copy>(all: &[T], name: impl Display, kind: &str, number: u32) -> Result<T> {
    let found = all.get((number as usize).wrapping_sub(1)).copied();
    found.ok_or_else(|| bad(name, number as i32, format_args!("a {kind}, 1 to {}", all.len())))
}
