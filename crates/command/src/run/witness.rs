//! Tells a signal that was sent to this command alone from one that the program has had too.
//!
//! A terminal, `timeout`, systemd and Slurm signal the whole job, and nothing in a signal says so. So a
//! small process waits beside the program, with the same group and command line. If it has had the
//! signal, so has the program.

use std::ffi::c_int;
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;

use super::inherited;

/// Some senders go through the job's processes one by one.
const GRACE_NS: libc::c_long = 20_000_000;

pub struct Witness {
    line: UnixStream,
    pid: libc::pid_t,
}

impl Witness {
    /// The program has this many arguments, with its name. All signals must be blocked.
    ///
    /// # Safety
    /// This process must have no other thread.
    pub unsafe fn start(arguments: usize) -> io::Result<Self> {
        let (line, theirs) = UnixStream::pair()?;
        // SAFETY: passed on. The child never returns, and holds no pipe open for the program's readers.
        unsafe {
            match libc::fork() {
                -1 => Err(io::Error::last_os_error()),
                0 => {
                    [0, 1, 2, line.as_raw_fd()].into_iter().for_each(|file| _ = libc::close(file));
                    let own = theirs.as_raw_fd();
                    libc::syscall(libc::SYS_close_range, 0, own - 1, 0);
                    libc::syscall(libc::SYS_close_range, own + 1, u32::MAX, 0);
                    libc::prctl(libc::PR_SET_NAME, c"signal-witness".as_ptr());
                    inherited::keep_last_arguments(arguments);
                    _ = testify(&theirs);
                    libc::_exit(0)
                }
                pid => Ok(Self { line, pid }),
            }
        }
    }

    /// Whether it has had this signal from this sender.
    pub fn has_had(&self, signal: c_int, sender: libc::pid_t) -> bool {
        let (mut line, mut answer) = (&self.line, [0]);
        // It may have been stopped with the job, of which only this command was continued.
        if signal == libc::SIGCONT && self.is_stopped() {
            // SAFETY: it has not been reaped, so the id is still its own.
            unsafe { libc::kill(self.pid, libc::SIGCONT) };
        }
        line.write_all([signal, sender].map(i32::to_ne_bytes).as_flattened()).is_ok()
            && line.read_exact(&mut answer).is_ok()
            && answer == [1]
    }

    fn is_stopped(&self) -> bool {
        // SAFETY: this fills in a local, and reaps nothing.
        unsafe {
            let mut info: libc::siginfo_t = std::mem::zeroed();
            let options = libc::WSTOPPED | libc::WNOHANG | libc::WNOWAIT;
            libc::waitid(libc::P_PID, self.pid as libc::id_t, &mut info, options) == 0
                && info.si_pid() != 0
        }
    }
}

impl Drop for Witness {
    fn drop(&mut self) {
        // SAFETY: it has not been reaped, so the id is still its own.
        unsafe {
            libc::kill(self.pid, libc::SIGKILL);
            libc::waitpid(self.pid, std::ptr::null_mut(), 0);
        }
    }
}

/// Answers until the command is gone.
fn testify(mut line: &UnixStream) -> io::Result<()> {
    loop {
        let mut question = [[0; 4]; 2];
        line.read_exact(question.as_flattened_mut())?;
        let [signal, sender] = question.map(i32::from_ne_bytes);
        // Real-time signals come in floods, and not from those who manage jobs.
        let grace = if signal < libc::SIGRTMIN() { GRACE_NS } else { 0 };
        // SAFETY: every signal that a process can send has its sender.
        let is_same = |info: libc::siginfo_t| unsafe { info.si_pid() } == sender;
        let has_had = std::iter::from_fn(|| take(signal, grace)).any(is_same);
        line.write_all(&[has_had.into()])?;
    }
}

/// Takes a blocked signal that is pending, or comes within this time.
pub fn take(signal: c_int, ns: libc::c_long) -> Option<libc::siginfo_t> {
    // SAFETY: the set and the result are valid locals.
    unsafe {
        let (mut set, mut info) = std::mem::zeroed();
        libc::sigaddset(&mut set, signal);
        let patience = libc::timespec { tv_sec: 0, tv_nsec: ns };
        (libc::sigtimedwait(&set, &mut info, &patience) == signal).then_some(info)
    }
}
