//! Keeps the host's signals away from vitrum's threads, and vitrum's away from the host.
//!
//! Where there are no signals, these functions only run their work.

use std::io;

#[cfg(unix)]
fn with_blocked<R>(blocked: &libc::sigset_t, work: impl FnOnce() -> R) -> R {
    // SAFETY: both sets are valid, and the thread's mask is put back.
    unsafe {
        let mut before = std::mem::zeroed();
        libc::pthread_sigmask(libc::SIG_BLOCK, blocked, &mut before);
        let result = work();
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, std::ptr::null_mut());
        result
    }
}

/// A new thread inherits the mask, and so never takes a signal that is meant for the program.
/// Faults and the profiling timer stay open, for the program's crash handler and profiler.
pub fn with_signals_blocked<R>(spawn: impl FnOnce() -> R) -> R {
    #[cfg(unix)]
    // SAFETY: the set is a valid local.
    unsafe {
        let mut blocked = std::mem::zeroed();
        libc::sigfillset(&mut blocked);
        for open in [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGPROF] {
            libc::sigdelset(&mut blocked, open);
        }
        with_blocked(&blocked, spawn)
    }
    #[cfg(not(unix))]
    spawn()
}

/// Keeps a reader that went away, or a file that is full, from killing the program.
pub(crate) fn without_signals(write: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    #[cfg(unix)]
    // SAFETY: both sets are valid locals. `sigwait` runs only when the signal is pending, so it
    // does not block.
    unsafe {
        let [mut fatal, mut pending]: [libc::sigset_t; 2] = std::mem::zeroed();
        let signals = [libc::SIGPIPE, libc::SIGXFSZ];
        libc::sigemptyset(&mut fatal);
        signals.iter().for_each(|&signal| _ = libc::sigaddset(&mut fatal, signal));
        let take_pending = |_: &io::Error| {
            if libc::sigpending(&mut pending) == 0
                && signals.iter().any(|&signal| libc::sigismember(&pending, signal) == 1)
            {
                libc::sigwait(&fatal, &mut 0);
            }
        };
        with_blocked(&fatal, || write().inspect_err(take_pending))
    }
    #[cfg(not(unix))]
    write()
}
