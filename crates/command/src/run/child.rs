//! Stands between the user and the program without being noticed.

use std::ffi::c_int;
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitCode, ExitStatus};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{Scope, ScopedJoinHandle};

use libc::{SIGALRM, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

const PASSED_ON: [c_int; 7] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM];

static STARTED_IGNORING_SIGPIPE: AtomicBool = AtomicBool::new(false);

/// Runs before `main`, by which time Rust's runtime has changed the disposition.
#[cfg(target_os = "linux")]
#[used]
#[unsafe(link_section = ".init_array")]
static NOTE_SIGPIPE: extern "C" fn() = {
    extern "C" fn note() {
        STARTED_IGNORING_SIGPIPE.store(is_ignored(libc::SIGPIPE), Relaxed);
    }
    note
};

/// Runs `work` on a thread that takes no signal, so that all of them reach [`run`]. A log that has
/// reached the limit on file sizes then gives an error, and not SIGXFSZ.
pub fn spawn_deaf<'scope, R: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> R + Send + 'scope,
) -> io::Result<ScopedJoinHandle<'scope, R>> {
    // SAFETY: the sets are valid locals, and this thread's mask is put back.
    unsafe {
        let [mut all, mut before]: [libc::sigset_t; 2] = std::mem::zeroed();
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_SETMASK, &all, &mut before);
        let thread = std::thread::Builder::new().spawn_scoped(scope, work);
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, std::ptr::null_mut());
        thread
    }
}

/// Runs the command to its end, passing signals on to it.
pub fn run(command: &mut Command) -> io::Result<ExitStatus> {
    // Handling a signal that is ignored, as under nohup, would stop the program inheriting that.
    let handled: Vec<_> = PASSED_ON.into_iter().filter(|&signal| !is_ignored(signal)).collect();
    let mut signals = SignalsInfo::<WithRawSiginfo>::new(handled.iter().chain(&[SIGCHLD]))?;
    if STARTED_IGNORING_SIGPIPE.load(Relaxed) {
        // SAFETY: `signal` may be called between fork and exec.
        unsafe {
            command.pre_exec(|| {
                libc::signal(libc::SIGPIPE, libc::SIG_IGN);
                Ok(())
            })
        };
    }
    let mut child = command.spawn()?;
    // The program has inherited any blocked signals, but this command has to hear them.
    // SAFETY: the set is a valid local.
    unsafe {
        let mut none: libc::sigset_t = std::mem::zeroed();
        libc::sigemptyset(&mut none);
        libc::pthread_sigmask(libc::SIG_SETMASK, &none, std::ptr::null_mut());
    }
    loop {
        if let Some(status) = child.try_wait()? {
            // From here on a signal is meant for this command.
            handled.into_iter().for_each(restore_default);
            return Ok(status);
        }
        for info in
            signals.wait().filter(|info| info.si_signo != SIGCHLD && !is_from_keyboard(info))
        {
            // SAFETY: the child has not been reaped, so the id is still its own.
            unsafe { libc::kill(child.id() as libc::pid_t, info.si_signo) };
        }
    }
}

/// The terminal sends these to the whole job, so the program has had its own.
fn is_from_keyboard(info: &libc::siginfo_t) -> bool {
    // Signals from `kill` and its like have a code of zero or less.
    matches!(info.si_signo, SIGINT | SIGQUIT) && info.si_code > 0
}

fn is_ignored(signal: c_int) -> bool {
    // SAFETY: this only reads the disposition, into a local.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

fn restore_default(signal: c_int) {
    // SAFETY: the default disposition runs no code of ours.
    unsafe { libc::signal(signal, libc::SIG_DFL) };
}

/// Gives the program's exit code, or dies of the signal that it died of.
pub fn end_like(status: ExitStatus) -> ExitCode {
    let Some(signal) = status.signal() else {
        return ExitCode::from(status.code().unwrap_or(1) as u8);
    };
    restore_default(signal);
    // SAFETY: plain system calls. The limit keeps this command's core from replacing the program's.
    unsafe {
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
        libc::raise(signal);
    }
    ExitCode::from(128 + signal as u8)
}
