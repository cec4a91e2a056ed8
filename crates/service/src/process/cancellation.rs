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
    #[cfg(all(target_os = "linux", target_env = "gnu", target_arch = "x86_64"))]
    descriptor::locate_once();
    let outcome = work();
    if kind != DEFERRED {
        pthread_setcanceltype(kind, &mut 0);
    }
    outcome
}

/// True if this thread can be cancelled only at a cancellation point, so that a call needs no
/// [`deferring_cancellation`]. It may be false until that has first run.
#[inline(always)]
pub fn is_cancellation_deferred() -> bool {
    #[cfg(all(target_os = "linux", target_env = "gnu", target_arch = "x86_64"))]
    return descriptor::says_deferred();
    #[cfg(not(all(target_os = "linux", target_env = "gnu", target_arch = "x86_64")))]
    asked_is_deferred()
}

#[inline]
fn asked_is_deferred() -> bool {
    let mut kind = DEFERRED;
    pthread_setcanceltype(DEFERRED, &mut kind);
    if kind != DEFERRED {
        pthread_setcanceltype(kind, &mut 0);
    }
    kind == DEFERRED
}

/// Asking glibc takes longer than a short call's arithmetic. It tells debuggers where in a thread's
/// descriptor the answer is, and that takes one load.
#[cfg(all(target_os = "linux", target_env = "gnu", target_arch = "x86_64"))]
mod descriptor {
    use std::sync::atomic::AtomicUsize;
    use std::sync::atomic::Ordering::Relaxed;

    use super::{DEFERRED, asked_is_deferred, pthread_setcanceltype, uncancellable};

    const ASYNCHRONOUS: i32 = 1;
    const ASYNCHRONOUS_BIT: u32 = 2;
    const UNKNOWN: usize = 0;
    const ABSENT: usize = 1;
    static OFFSET: AtomicUsize = AtomicUsize::new(UNKNOWN);

    #[inline(always)]
    fn is_clear(offset: usize) -> bool {
        let word: u32;
        // SAFETY: the segment begins with this thread's descriptor, and the offset is that of a field.
        unsafe {
            std::arch::asm!("mov {:e}, fs:[{}]", out(reg) word, in(reg) offset, options(readonly, nostack));
        }
        word & ASYNCHRONOUS_BIT == 0
    }

    #[inline(always)]
    pub fn says_deferred() -> bool {
        #[cold]
        #[inline(never)]
        fn otherwise(offset: usize) -> bool {
            offset == ABSENT && asked_is_deferred()
        }
        match OFFSET.load(Relaxed) {
            offset @ (UNKNOWN | ABSENT) => otherwise(offset),
            offset => is_clear(offset),
        }
    }

    /// Cancellation must be deferred.
    #[inline]
    pub fn locate_once() {
        if OFFSET.load(Relaxed) == UNKNOWN {
            OFFSET.store(uncancellable(locate).unwrap_or(ABSENT), Relaxed);
        }
    }

    /// The field is believed only if it follows a change.
    #[cold]
    fn locate() -> Option<usize> {
        // SAFETY: where the symbol exists, it is the field's width, count and offset.
        let &[32, 1, offset] = (unsafe {
            let found =
                libc::dlsym(libc::RTLD_DEFAULT, c"_thread_db_pthread_cancelhandling".as_ptr());
            found.is_null().then(|| libc::dlerror());
            found.cast::<[u32; 3]>().as_ref()?
        }) else {
            return None;
        };
        let follows = |kind| {
            pthread_setcanceltype(kind, &mut 0);
            is_clear(offset as usize) == (kind == DEFERRED)
        };
        (follows(ASYNCHRONOUS) & follows(DEFERRED)).then_some(offset as usize)
    }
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

#[cfg(all(test, target_os = "linux"))]
#[test]
fn the_kind_of_cancellation_is_followed() {
    deferring_cancellation(|| ());
    assert!(is_cancellation_deferred());
    pthread_setcanceltype(1, &mut 0);
    let answers = [is_cancellation_deferred(), deferring_cancellation(is_cancellation_deferred)];
    let mut kind = DEFERRED;
    pthread_setcanceltype(DEFERRED, &mut kind);
    assert_eq!((answers, kind), ([false, true], 1));
}
