//! Stands between the user and the program without being noticed.

use std::ffi::c_int;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitCode, ExitStatus};

use libc::{SIGCHLD, SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU, pid_t, siginfo_t, sigset_t};

use super::witness::{self, Witness};

/// Takes every signal from here on. Those that come after the program has ended are dropped, so that
/// Ctrl-C cannot cut the log short. A log at the limit on file sizes gives an error, and not SIGXFSZ.
pub struct Relay {
    all: sigset_t,
    witness: Witness,
}

impl Relay {
    /// The program has this many arguments, with its name.
    ///
    /// # Safety
    /// This process must have no other thread.
    pub unsafe fn new(arguments: usize) -> io::Result<Self> {
        // SAFETY: passed on, and the set is a valid local.
        unsafe {
            let mut all = std::mem::zeroed();
            libc::sigfillset(&mut all);
            libc::pthread_sigmask(libc::SIG_SETMASK, &all, std::ptr::null_mut());
            // If it were ignored, the program's status would be lost.
            libc::signal(SIGCHLD, libc::SIG_DFL);
            Ok(Self { all, witness: Witness::start(arguments)? })
        }
    }

    /// Runs the command to its end, and sees that each signal reaches it once.
    pub fn run(self, command: &mut Command) -> io::Result<ExitStatus> {
        let child = command.spawn()?.id() as pid_t;
        let (mut asked_to_stop, mut is_stopped) = (None, false);
        loop {
            while let Some(status) = change_in(child)? {
                is_stopped = status.stopped_signal().is_some();
                if !is_stopped && !status.continued() {
                    return Ok(status);
                }
            }
            // A shell waits for this command to stop. A program that someone has stopped by itself may
            // be continued by itself too, so that is not followed.
            if let Some(signal) = asked_to_stop.take_if(|_| is_stopped) {
                obey(signal);
            }
            // SAFETY: this fills in a local.
            let info = unsafe {
                let mut info: siginfo_t = std::mem::zeroed();
                libc::sigwaitinfo(&self.all, &mut info);
                info
            };
            match info.si_signo {
                // Signals from `kill` and its like have a code of zero or less.
                SIGCHLD if info.si_code > 0 => continue,
                0 => continue,
                SIGTSTP | SIGTTIN | SIGTTOU => asked_to_stop = Some(info.si_signo),
                SIGCONT => asked_to_stop = None,
                _ => {}
            }
            self.pass_on(&info, child);
        }
    }

    fn pass_on(&self, info: &siginfo_t, child: pid_t) {
        let signal = info.si_signo;
        // SAFETY: the child has not been reaped, so the id is still its own.
        unsafe {
            if self.witness.has_had(signal, info.si_pid())
                && libc::getpgid(child) == libc::getpgrp()
            {
                // `timeout` signals its child and then the group, which a program takes for one.
                (signal < libc::SIGRTMIN()).then(|| witness::take(signal, 0));
            } else if info.si_code == libc::SI_QUEUE {
                libc::sigqueue(child, signal, info.si_value());
            } else {
                libc::kill(child, signal);
            }
        }
    }
}

fn change_in(child: pid_t) -> io::Result<Option<ExitStatus>> {
    let (mut status, options) = (0, libc::WNOHANG | libc::WUNTRACED | libc::WCONTINUED);
    // SAFETY: this fills in a local.
    match unsafe { libc::waitpid(child, &mut status, options) } {
        -1 => Err(io::Error::last_os_error()),
        changed => Ok((changed != 0).then(|| ExitStatus::from_raw(status))),
    }
}

/// Stops or dies, as this signal makes a process by default.
fn obey(signal: c_int) {
    // SAFETY: the default disposition runs no code of ours, and the set is a valid local.
    unsafe {
        let mut set = std::mem::zeroed();
        libc::sigaddset(&mut set, signal);
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &set, std::ptr::null_mut());
        libc::pthread_sigmask(libc::SIG_BLOCK, &set, std::ptr::null_mut());
    }
}

/// Gives the program's exit code, or dies of the signal that it died of.
pub fn end_like(status: ExitStatus) -> ExitCode {
    let Some(signal) = status.signal() else {
        return ExitCode::from(status.code().unwrap_or(1) as u8);
    };
    // SAFETY: a plain system call. It keeps this command's core from replacing the program's.
    unsafe { libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 }) };
    obey(signal);
    ExitCode::from(128 + signal as u8)
}
