//! The program that has loaded this library, on Linux and its kin.

use std::ffi::{CStr, OsStr, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use vitrum_service::Result;

/// The path that a C string names.
pub fn path(text: &CStr) -> Result<&Path> {
    Ok(OsStr::from_bytes(text.to_bytes()).as_ref())
}

/// Looks a name up as the loader would. A direct call could be bound to this library's own.
pub fn global(name: &CStr) -> *mut c_void {
    // SAFETY: the name is a C string.
    unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) }
}

/// Whether `address` is in a BLAS or LAPACK, this one included. Their handlers may stop the program.
fn is_in_math_library(address: *mut c_void) -> bool {
    // SAFETY: `dladdr` fills in a local, and the object is opened only if it is loaded already.
    unsafe {
        let mut found: libc::Dl_info = std::mem::zeroed();
        if libc::dladdr(address, &mut found) == 0 {
            return false;
        }
        let handle = libc::dlopen(found.dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD);
        if handle.is_null() {
            return false;
        }
        let defines = |name: &CStr| {
            let mut other: libc::Dl_info = std::mem::zeroed();
            libc::dladdr(libc::dlsym(handle, name.as_ptr()), &mut other) != 0
                && other.dli_fbase == found.dli_fbase
        };
        let is_math = defines(c"dgemm_") || defines(c"cblas_dgemm") || defines(c"dgetrf_");
        libc::dlclose(handle);
        is_math
    }
}

/// The program's own error handler. It may be before this library, in the executable, or after it, as
/// R's and Octave's.
pub fn handler(name: &CStr) -> Option<*mut c_void> {
    // SAFETY: the name is a C string.
    let next = unsafe { libc::dlsym(libc::RTLD_NEXT, name.as_ptr()) };
    let programs = |&address: &*mut c_void| !address.is_null() && !is_in_math_library(address);
    [global(name), next].into_iter().find(programs)
}
