//! Keeps the tap's own work from showing in the program.

use std::ffi::{c_char, c_int};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Relaxed;

/// Runs the tap's own work so that the program sees neither a panic nor a changed `errno`, and so
/// that the thread is not cancelled at a point that the program does not have.
#[inline]
pub fn unnoticed<R>(work: impl FnOnce() -> Option<R>) -> Option<R> {
    const CANCEL_DISABLE: c_int = 1;
    unsafe extern "C" {
        safe fn pthread_setcancelstate(state: c_int, before: &mut c_int) -> c_int;
    }
    let mut before = 0;
    // SAFETY: this thread's own variable.
    let errno = unsafe { *libc::__errno_location() };
    pthread_setcancelstate(CANCEL_DISABLE, &mut before);
    let outcome = catch_unwind(AssertUnwindSafe(work));
    pthread_setcancelstate(before, &mut 0);
    // SAFETY: as above.
    unsafe { *libc::__errno_location() = errno };
    outcome.ok().flatten()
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
