//! Lets a host cancel a thread that is inside a call.
//!
//! Cancellation unwinds the thread, which must not happen in the middle of work that other threads
//! share or that catches panics. So vitrum has no cancellation point, and a request waits for the
//! program's next one.

#[cfg(target_os = "linux")]
mod platform {
    use std::ffi::c_int;

    unsafe extern "C-unwind" {
        safe fn pthread_setcancelstate(state: c_int, before: &mut c_int) -> c_int;
        safe fn pthread_setcanceltype(kind: c_int, before: &mut c_int) -> c_int;
    }
    const DISABLED: c_int = 1;
    const DEFERRED: c_int = 0;

    /// Runs work that may use files or wait.
    pub fn uncancellable<R>(work: impl FnOnce() -> R) -> R {
        struct Restore(c_int);
        impl Drop for Restore {
            fn drop(&mut self) {
                pthread_setcancelstate(self.0, &mut 0);
            }
        }
        let mut restore = Restore(0);
        pthread_setcancelstate(DISABLED, &mut restore.0);
        work()
    }

    /// Runs a whole call, even for a thread that has asked to be cancelled at any instruction. Such a
    /// thread may be unwound from here, once `work` is done. `work` must not panic.
    #[inline(always)]
    pub fn deferring_cancellation<R>(work: impl FnOnce() -> R) -> R {
        let mut kind = DEFERRED;
        pthread_setcanceltype(DEFERRED, &mut kind);
        let outcome = work();
        if kind != DEFERRED {
            pthread_setcanceltype(kind, &mut 0);
        }
        outcome
    }

    /// Sleeps for a moment. The C library's functions for that are cancellation points.
    pub fn nap() {
        let moment = libc::timespec { tv_sec: 0, tv_nsec: 50_000 };
        // SAFETY: the kernel reads a local.
        unsafe { libc::syscall(libc::SYS_nanosleep, &moment, 0) };
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    /// Runs work that may use files or wait.
    pub fn uncancellable<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    /// Runs a whole call.
    #[inline(always)]
    pub fn deferring_cancellation<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    /// Sleeps for a moment.
    pub fn nap() {
        std::thread::sleep(std::time::Duration::from_micros(50));
    }
}

pub use platform::{deferring_cancellation, nap, uncancellable};
