//! The standard error handlers: the library's own, which never stop the program, and the program's.
#![allow(non_upper_case_globals, reason = "the reference CBLAS's names")]

use std::ffi::{c_char, c_int, c_void};
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;

use vitrum_service::log;

use crate::host;

/// Handlers written for the reference CBLAS renumber arguments while this is set.
#[unsafe(no_mangle)]
static RowMajorStrg: AtomicI32 = AtomicI32::new(0);
/// Programs that were linked against the reference CBLAS may refer to this.
#[unsafe(no_mangle)]
static CBLAS_CallFromC: AtomicI32 = AtomicI32::new(0);

#[derive(Clone, Copy)]
pub(super) struct Handler {
    address: *mut c_void,
    cblas: bool,
}

impl Handler {
    pub fn of_program(cblas: bool) -> Option<Self> {
        let address = host::handler(if cblas { c"cblas_xerbla" } else { c"xerbla_" })?;
        Some(Self { address, cblas })
    }

    pub fn call(self, routine: &str, position: usize) {
        type Fortran = unsafe extern "C-unwind" fn(*const u8, &i64, usize);
        type Cblas = unsafe extern "C-unwind" fn(c_int, *const u8, *const c_char, ...);
        let prefix: &[u8] = if self.cblas { b"cblas_" } else { b"" };
        let mut name = [if self.cblas { 0 } else { b' ' }; 40];
        name.iter_mut()
            .zip(prefix.iter().chain(routine.as_bytes()))
            .for_each(|(to, from)| *to = *from);
        // SAFETY: these are the standard signatures, and a 32-bit handler reads the low half of the
        // position. `RowMajorStrg` is an int wherever it is.
        unsafe {
            if self.cblas {
                if let Some(row_major) = host::global(c"RowMajorStrg").cast::<AtomicI32>().as_ref()
                {
                    row_major.store(0, Relaxed);
                }
                let handler = std::mem::transmute::<*mut c_void, Cblas>(self.address);
                handler(position as c_int, name.as_ptr(), c"".as_ptr());
            } else {
                name.make_ascii_uppercase();
                let handler = std::mem::transmute::<*mut c_void, Fortran>(self.address);
                handler(name.as_ptr(), &(position as i64), routine.len().max(6));
            }
        }
    }
}

/// For other libraries' routines, such as the system's LAPACK.
unsafe fn complain(cblas: bool, name: *const c_char, most_bytes: usize, position: c_int) {
    let mut copy = [0; 32];
    // SAFETY: the name has that many bytes, or ends sooner with a zero.
    let name = unsafe {
        let length = libc::strnlen(name, most_bytes.min(copy.len()));
        copy[..length].copy_from_slice(std::slice::from_raw_parts(name.cast(), length));
        copy[..length].make_ascii_lowercase();
        str::from_utf8(&copy[..length]).unwrap_or("?").trim().trim_start_matches("cblas_")
    };
    match Handler::of_program(cblas) {
        Some(handler) => handler.call(name, position as usize),
        None => {
            log::warn(format_args!("{name}: argument {position} has a value that is not allowed"))
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn xerbla_(name: *const c_char, position: &c_int, length: c_int) {
    // SAFETY: passed on. C callers often leave the length out, but then end the name with a zero.
    unsafe { complain(false, name, length as usize, *position) }
}

#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn xerbla_array_(name: *const c_char, length: &c_int, position: &c_int) {
    // SAFETY: passed on.
    unsafe { complain(false, name, *length as usize, *position) }
}

/// The format and its values, which follow in C, are not used.
#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn cblas_xerbla(position: c_int, name: *const c_char) {
    // SAFETY: passed on.
    unsafe { complain(true, name, usize::MAX, position) }
}

/// Whether two letters are the same but for case. It belongs to BLAS, and LAPACK relies on it.
/// The result is wide enough for a logical of either size.
#[unsafe(no_mangle)]
extern "C" fn lsame_(first: &u8, second: &u8) -> i64 {
    first.eq_ignore_ascii_case(second).into()
}
