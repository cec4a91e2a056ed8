//! Lets a host cancel a thread that is inside a call.
//!
//! Cancellation unwinds the thread, which must not happen in the middle of work that other threads
//! share or that catches panics. So vitrum has no cancellation point, and a request waits for the
//! program's next one.

use platform::{pthread_setcancelstate, pthread_setcanceltype};

#[cfg(target_os = "linux")]
mod platform {
    unsafe extern "C-unwind" {
        pub safe fn pthread_setcancelstate(state: i32, before: &mut i32) -> i32;
        pub safe fn pthread_setcanceltype(kind: i32, before: &mut i32) -> i32;
    }
}

/// Other systems' threads are left as they are.
#[cfg(not(target_os = "linux"))]
mod platform {
    pub fn pthread_setcancelstate(_: i32, _: &mut i32) {}
    pub fn pthread_setcanceltype(_: i32, _: &mut i32) {}
}

const DISABLED: i32 = 1;
const DEFERRED: i32 = 0;

/// Runs work that may use files or wait.
pub fn uncancellable<R>(work: impl FnOnce() -> R) -> R {
    struct Restore(i32);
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
    #[cfg(target_os = "linux")]
    // SAFETY: the kernel reads a temporary.
    unsafe {
        libc::syscall(libc::SYS_nanosleep, &libc::timespec { tv_sec: 0, tv_nsec: 50_000 }, 0);
    }
    #[cfg(not(target_os = "linux"))]
    std::thread::sleep(std::time::Duration::from_micros(50));
}
