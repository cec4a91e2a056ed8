//! The path of a call through the tap.

use std::cell::Cell;
use std::ffi::c_int;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::binding::{self, Site};
use crate::recording::{self, Call};
use crate::thunk::{self, ARGUMENT_REGISTERS, Registers, Results};

thread_local! {
    /// The tap is making calls of its own, to probe a library.
    static PROBING: Cell<bool> = const { Cell::new(false) };
}

/// Puts `errno` back when it is dropped.
pub struct KeptErrno(*mut c_int, c_int);

impl KeptErrno {
    #[inline]
    pub fn new() -> Self {
        // SAFETY: this thread's own variable.
        unsafe {
            let place = libc::__errno_location();
            Self(place, *place)
        }
    }
}

impl Drop for KeptErrno {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: a raw pointer keeps this from leaving its thread.
        unsafe { *self.0 = self.1 };
    }
}

/// Runs the tap's own work so that the program sees neither a panic nor a changed `errno`.
#[inline]
pub fn unnoticed<R>(work: impl FnOnce() -> Option<R>) -> Option<R> {
    let _errno = KeptErrno::new();
    catch_unwind(AssertUnwindSafe(work)).ok().flatten()
}

/// Gives the function to jump to, or makes and logs the call itself and gives zero.
///
/// # Safety
/// The registers must be those of a valid call of `symbol`.
pub unsafe extern "C-unwind" fn route(registers: &mut Registers, symbol: u32) -> usize {
    let mut from = registers.return_address;
    if thunk::is_in_forward(from) {
        // The routine that the tap called has ended with a jump here, so it is the caller.
        from = recording::innermost_target().map_or(from, |target| target + 1);
    }
    let Some(site) = Site::known(symbol, from).or_else(|| make_site(symbol, from)) else {
        return unnoticed(|| Some(binding::own_target(symbol, from)))
            .unwrap_or_else(|| std::process::abort());
    };
    let (binding, target) = (site.binding, site.binding.target.address);
    let Some(signature) = binding.signature.as_ref().filter(|_| !PROBING.get()) else {
        return target;
    };
    let mut call = Call::new(site, signature);
    // SAFETY: passed on.
    if unnoticed(|| unsafe { call.begin(registers) }).is_none() {
        return target;
    }

    /// An exception, or a thread's cancellation, is passing through.
    struct Unwinding<'a>(&'a Call);
    impl Drop for Unwinding<'_> {
        fn drop(&mut self) {
            unnoticed(|| self.0.abandon());
        }
    }
    let words = signature.passed_words + usize::from(binding.convention.result_first);
    let (mut results, unwinding) = (Results::default(), Unwinding(&call));
    // SAFETY: passed on. Lengths that a C caller left out are words of its own frame.
    unsafe {
        thunk::forward(registers, target, words.saturating_sub(ARGUMENT_REGISTERS), &mut results)
    };
    std::mem::forget(unwinding);
    // SAFETY: passed on.
    unnoticed(|| unsafe { call.end(registers, &results) });
    registers.set_results(&results);
    0
}

#[cold]
fn make_site(symbol: u32, from: usize) -> Option<&'static Site> {
    if PROBING.replace(true) {
        return None;
    }
    let site = unnoticed(|| Some(Site::make(symbol, from)));
    PROBING.set(false);
    site
}

/// Whether what a library does now was asked of it by the tap, and not by the program.
pub fn is_probing() -> bool {
    PROBING.get()
}
