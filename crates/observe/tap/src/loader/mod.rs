//! What the dynamic loader has loaded, and what is in it.
//!
//! Nothing may hold a lock while it looks a name up, since a constructor that makes a call already
//! holds the loader's.

pub mod dynamic;
pub mod objects;

use std::ffi::{CStr, c_void};

pub use objects::Object;

/// # Safety
/// The handle must be open, or one of the loader's special ones.
unsafe fn look_up(handle: *mut c_void, name: &CStr) -> Option<usize> {
    // SAFETY: passed on. The error is fetched so that the program does not take it for its own.
    let address = unsafe {
        let address = libc::dlsym(handle, name.as_ptr()).addr();
        libc::dlerror();
        address
    };
    (address != 0).then(|| crate::redirect::behind_stub(address))
}

/// Looks in the executable and the libraries whose names are global.
pub fn find_global(name: &CStr) -> Option<usize> {
    // SAFETY: a special handle.
    unsafe { look_up(libc::RTLD_DEFAULT, name) }
}

impl Object {
    /// Looks in this object and those that it depends on.
    pub fn find(&self, name: &CStr) -> Option<usize> {
        // SAFETY: this loads nothing, and the handle is used only while it is open.
        unsafe {
            let handle = libc::dlopen(self.path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
            if handle.is_null() {
                libc::dlerror();
                return None;
            }
            let found = look_up(handle, name);
            libc::dlclose(handle);
            found
        }
    }

    /// Looks in this object alone.
    pub fn defines(&self, name: &CStr) -> Option<usize> {
        self.find(name).filter(|&found| self.contains(found))
    }

    /// Looks everywhere, for a library that does not name those that it needs, as oneMKL's ScaLAPACK.
    pub fn find_beside(&self, name: &CStr) -> Option<usize> {
        let any = || objects::list(|_| true).iter().rev().find_map(|object| object.find(name));
        self.find(name).or_else(|| find_global(name)).or_else(any)
    }
}

/// A library that the tap has loaded for itself, and for good.
#[derive(Clone, Copy)]
pub struct Private(*mut c_void);

impl Private {
    pub fn load(path: &CStr) -> Result<Self, String> {
        // SAFETY: the library is vitrum's.
        unsafe {
            let handle = libc::dlopen(path.as_ptr(), libc::RTLD_NOW | libc::RTLD_LOCAL);
            if handle.is_null() {
                let reason = libc::dlerror().as_ref().map_or(path, |it| CStr::from_ptr(it));
                return Err(reason.to_string_lossy().into_owned());
            }
            Ok(Self(handle))
        }
    }

    pub fn find(self, name: &CStr) -> Option<usize> {
        // SAFETY: the handle is never closed.
        unsafe { look_up(self.0, name) }
    }
}
