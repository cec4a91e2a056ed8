//! The size of the integers that the plain names take.
//!
//! It is 32 bits, unless vitrum has been preloaded over a library that takes 64 under the same names.
//! The program was built for that one.

use std::cell::Cell;
use std::ffi::{CStr, CString, c_int, c_void};
use std::mem::transmute;
use std::os::unix::ffi::OsStrExt;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use vitrum_service::{linux, process};

const UNKNOWN: u8 = 0;
const NARROW: u8 = 1;
const WIDE: u8 = 2;

static WIDTH: AtomicU8 = AtomicU8::new(UNKNOWN);

#[inline(always)]
pub fn is_wide() -> bool {
    WIDTH.load(Relaxed) != NARROW && find_out()
}

#[cold]
fn find_out() -> bool {
    thread_local!(static IS_ASKING: Cell<bool> = const { Cell::new(false) });
    // The other library may call back, but not with integers. No lock is held, as the loader has one.
    if WIDTH.load(Relaxed) == UNKNOWN && !IS_ASKING.replace(true) {
        let ask = || is_preloaded() && ask_the_replaced_library() == Some(true);
        let is_wide = process::uncancellable(|| std::panic::catch_unwind(ask).unwrap_or(false));
        WIDTH.store(if is_wide { WIDE } else { NARROW }, Relaxed);
    }
    WIDTH.load(Relaxed) == WIDE
}

fn file_of(address: *const c_void) -> Option<&'static [u8]> {
    // SAFETY: this fills in a local, with a name that lasts as long as its library.
    unsafe {
        let mut found: libc::Dl_info = std::mem::zeroed();
        (libc::dladdr(address, &mut found) != 0).then(|| CStr::from_ptr(found.dli_fname).to_bytes())
    }
}

fn own_file() -> Option<&'static [u8]> {
    file_of(WIDTH.as_ptr().cast())
}

/// A program that is linked to vitrum was built for its header, whatever else it has loaded.
fn is_preloaded() -> bool {
    let name = |path: &[u8]| path.rsplit(|&byte| byte == b'/').next().map(<[u8]>::to_vec);
    let list = std::env::var_os("LD_PRELOAD").unwrap_or_default();
    let mut preloaded = list.as_bytes().split(|byte| b" :".contains(byte));
    preloaded.any(|path| name(path) == own_file().and_then(name))
}

/// Another library's definition: the next one, or else one that a plugin has brought.
fn find(name: &CStr) -> Option<*mut c_void> {
    let foreign = |address: &*mut c_void| !address.is_null() && file_of(*address) != own_file();
    // SAFETY: this loads nothing. A library that has the routine is kept, since it is to be called.
    unsafe {
        let in_plugin = |path: &std::path::PathBuf| {
            let path = CString::new(path.as_os_str().as_bytes()).ok()?;
            let library =
                libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD).as_mut()?;
            let found = Some(libc::dlsym(library, name.as_ptr())).filter(foreign);
            found.is_none().then(|| libc::dlclose(library));
            found
        };
        let is_library = |path: &&std::path::PathBuf| path.to_string_lossy().contains(".so");
        let next = Some(libc::dlsym(libc::RTLD_NEXT, name.as_ptr())).filter(foreign);
        let found =
            next.or_else(|| linux::mapped_files().iter().filter(is_library).find_map(in_plugin));
        libc::dlerror();
        found
    }
}

fn ask_the_replaced_library() -> Option<bool> {
    type Version = unsafe extern "C" fn(&mut i64, &mut i64, &mut i64);
    type Search = unsafe extern "C" fn(&i64, *const f64, &i64) -> c_int;
    // SAFETY: the standard signatures, with room for either width.
    unsafe {
        if let Some(ilaver) = find(c"ilaver_") {
            let [mut major, mut minor, mut patch] = [-1; 3];
            transmute::<*mut c_void, Version>(ilaver)(&mut major, &mut minor, &mut patch);
            return Some(major > 0);
        }
        // The length is 1 in its low half, and as a whole means that there is nothing to search.
        let search = transmute::<*mut c_void, Search>(find(c"idamax_")?);
        Some(search(&((-1 << 32) + 1), &1.0, &1) == 0)
    }
}
