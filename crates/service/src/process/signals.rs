//! Keeps the host's signals away from vitrum's threads.

/// A new thread inherits the mask, and so never takes a signal that is meant for the program.
/// Faults and the profiling timer stay open, for the program's crash handler and profiler.
#[cfg(unix)]
pub fn with_signals_blocked<R>(spawn: impl FnOnce() -> R) -> R {
    // SAFETY: both sets are valid locals, and the caller's mask is put back.
    unsafe {
        let [mut blocked, mut before]: [libc::sigset_t; 2] = std::mem::zeroed();
        libc::sigfillset(&mut blocked);
        for open in [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGPROF] {
            libc::sigdelset(&mut blocked, open);
        }
        libc::pthread_sigmask(libc::SIG_BLOCK, &blocked, &mut before);
        let result = spawn();
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, std::ptr::null_mut());
        result
    }
}

/// There are none to block.
#[cfg(not(unix))]
pub fn with_signals_blocked<R>(spawn: impl FnOnce() -> R) -> R {
    spawn()
}
