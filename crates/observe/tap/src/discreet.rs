//! Keeps the tap's own work from showing in the program.

use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Relaxed;

/// Runs the tap's own work so that the program sees neither a panic nor a changed `errno`.
#[inline]
pub fn contained<R>(work: impl FnOnce() -> Option<R>) -> Option<R> {
    // SAFETY: this thread's own variable.
    unsafe {
        let place = libc::__errno_location();
        let (errno, outcome) = (*place, catch_unwind(AssertUnwindSafe(work)));
        *place = errno;
        outcome.ok().flatten()
    }
}

/// The same for work that may wait or use files, and so offer a point to cancel the thread at.
pub fn unnoticed<R>(work: impl FnOnce() -> Option<R>) -> Option<R> {
    vitrum_service::process::uncancellable(|| contained(work))
}

/// Keeps a value for good, where a leak checker in the program finds it still in use.
pub fn keep<T>(value: T) -> &'static T {
    static NEWEST: AtomicPtr<()> = AtomicPtr::new(std::ptr::null_mut());
    let link = Box::into_raw(Box::new((std::ptr::null_mut(), value)));
    // SAFETY: the box is never freed, and no one reads the chain.
    unsafe {
        (*link).0 = NEWEST.swap(link.cast(), Relaxed);
        &(*link).1
    }
}

/// AddressSanitizer refuses to start behind a preloaded library, which might replace `malloc`. The tap
/// replaces nothing that it intercepts.
#[unsafe(no_mangle)]
extern "C" fn __asan_default_options() -> *const c_char {
    c"verify_asan_link_order=0".as_ptr()
}
