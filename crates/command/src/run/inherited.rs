//! What this command was started with, and has to hand on to the program as it was.

use std::ffi::{c_char, c_int};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::OnceLock;

struct Inherited {
    mask: libc::sigset_t,
    /// The command needs other dispositions for these two.
    ignored: [Option<c_int>; 2],
    closed: [bool; 3],
    /// The address of `argv`, and its length.
    arguments: (usize, usize),
}

static INHERITED: OnceLock<Inherited> = OnceLock::new();

/// Runs before `main`, by which time Rust has ignored SIGPIPE and opened any closed standard stream.
#[cfg(target_os = "linux")]
#[used]
#[unsafe(link_section = ".init_array")]
static NOTE: extern "C" fn(c_int, *mut *mut c_char) = {
    extern "C" fn note(count: c_int, arguments: *mut *mut c_char) {
        // SAFETY: these calls only read the process's state, into locals.
        INHERITED.get_or_init(|| unsafe {
            let (mut mask, mut action): (_, libc::sigaction) = std::mem::zeroed();
            libc::pthread_sigmask(libc::SIG_BLOCK, std::ptr::null(), &mut mask);
            let ignored = [libc::SIGPIPE, libc::SIGCHLD].map(|signal| {
                libc::sigaction(signal, std::ptr::null(), &mut action);
                (action.sa_sigaction == libc::SIG_IGN).then_some(signal)
            });
            let closed = [0, 1, 2].map(|stream| libc::fcntl(stream, libc::F_GETFD) == -1);
            let arguments = (arguments.expose_provenance(), count as usize);
            Inherited { mask, ignored, closed, arguments }
        });
    }
    note
};

pub fn hand_on(command: &mut Command) {
    let Some(Inherited { mask, ignored, closed, .. }) = INHERITED.get() else { return };
    // SAFETY: these may be called between fork and exec.
    unsafe {
        command.pre_exec(move || {
            ignored.iter().flatten().for_each(|&signal| _ = libc::signal(signal, libc::SIG_IGN));
            (0..)
                .zip(closed)
                .filter(|&(_, &it)| it)
                .for_each(|(stream, _)| _ = libc::close(stream));
            libc::pthread_sigmask(libc::SIG_SETMASK, mask, std::ptr::null_mut());
            Ok(())
        })
    };
}

/// Leaves only the last few arguments in this process's command line, as `ps` and `pkill` see it.
///
/// # Safety
/// Nothing may read the arguments afterwards.
pub unsafe fn keep_last_arguments(kept: usize) {
    let Some(&Inherited { arguments: (array, count), .. }) = INHERITED.get() else { return };
    for index in 0..count.saturating_sub(kept) {
        // SAFETY: passed on. Each is a C string on the process's first stack.
        unsafe {
            let argument = *(array as *const *mut c_char).add(index);
            argument.write_bytes(b' ', libc::strlen(argument));
        }
    }
}
