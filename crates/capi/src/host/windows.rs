//! The program that has loaded this library, on Windows.

use std::ffi::{CStr, c_void};
use std::path::Path;
use std::ptr::{null, null_mut};

use vitrum_service::{Error, Result};
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_PIN, GetModuleHandleExW,
    GetModuleHandleW, GetProcAddress,
};

/// The path that a C string names.
pub fn path(text: &CStr) -> Result<&Path> {
    let refused = |_| Error::invalid_arguments(format!("path is {text:?}, but must be UTF-8"));
    text.to_str().map(Path::new).map_err(refused)
}

/// Looks among the names that the executable exports. No other module's names are global.
pub fn global(name: &CStr) -> *mut c_void {
    // SAFETY: the executable stays loaded, and the name is a C string.
    let found = unsafe { GetProcAddress(GetModuleHandleW(null()), name.as_ptr().cast()) };
    found.map_or(null_mut(), |it| it as *mut c_void)
}

/// The program's own error handler.
pub fn handler(name: &CStr) -> Option<*mut c_void> {
    Some(global(name)).filter(|it| !it.is_null())
}

/// Worker threads and thread-local destructors outlive `FreeLibrary`, so their code must too. The C
/// runtime calls the functions in this section when the library is loaded.
#[used]
#[unsafe(link_section = ".CRT$XCU")]
static STAY_LOADED: extern "C" fn() = {
    extern "C" fn pin() {
        let flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN;
        // SAFETY: the address is in this library, and the handle goes to a temporary.
        unsafe { GetModuleHandleExW(flags, pin as *const u16, &mut null_mut()) };
    }
    pin
};
