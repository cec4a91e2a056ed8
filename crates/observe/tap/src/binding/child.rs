//! Asks a library questions in a copy of the process, where no call can have a visible effect.
//!
//! A library may print, count its calls, or end the process at a call that the program never made.
//! The copy has no files and no way to make any, runs none of the program's handlers, and raises no
//! `SIGCHLD`.

use std::ffi::c_int;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8};

use crate::loader::Object;

/// Loading oneMKL's kernels from a cold disk takes the longest.
const SECONDS_FOR_EACH: u32 = 3;

static IS_CHILD: AtomicBool = AtomicBool::new(false);

/// Whether this process is such a copy, in which the tap only passes calls on.
#[inline]
pub fn is_here() -> bool {
    IS_CHILD.load(Relaxed)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    /// An earlier question was fatal, or no copy could be made.
    Unasked,
    Fatal,
    No,
    Yes,
}

/// What a copy needs to know of a library. It is looked up beforehand, as the loader may be locked.
pub struct Subject {
    /// oneMKL loads its kernels at the first call.
    needs_files: bool,
    /// The library's threads are not in the copy, so it must not wait for them.
    thread_setters: Vec<usize>,
}

impl Subject {
    pub fn new(library: &Object) -> Self {
        let setters = [
            c"MKL_Set_Num_Threads",
            c"omp_set_num_threads",
            c"bli_thread_set_num_threads",
            c"flexiblas_set_num_threads",
            // OpenBLAS uses its threads for `trtrs` and some others, however small they are.
            c"openblas_set_num_threads",
            c"openblas_set_num_threads64_",
            c"scipy_openblas_set_num_threads",
            c"scipy_openblas_set_num_threads64_",
        ];
        Self {
            needs_files: library.find(setters[0]).is_some(),
            thread_setters: setters.into_iter().filter_map(|name| library.find(name)).collect(),
        }
    }

    /// Asks `count` questions in turn.
    pub fn ask(&self, count: usize, question: impl Fn(usize) -> bool) -> Vec<Answer> {
        const ANSWERS: [Answer; 4] = [Answer::Unasked, Answer::Fatal, Answer::No, Answer::Yes];
        let (access, flags) =
            (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_ANONYMOUS);
        // SAFETY: a new mapping of zeros, which is used only here and only through atomics.
        let sheet: &[AtomicU8] = unsafe {
            match libc::mmap(null_mut(), count, access, flags, -1, 0) {
                libc::MAP_FAILED => return vec![Answer::Unasked; count],
                start => std::slice::from_raw_parts(start.cast(), count),
            }
        };
        let answer_all = || {
            self.settle_in();
            for (index, answer) in sheet.iter().enumerate() {
                if answer.load(Relaxed) < Answer::No as u8 {
                    answer.store(Answer::Fatal as u8, Relaxed);
                    // SAFETY: it only sets a timer.
                    unsafe { libc::alarm(SECONDS_FOR_EACH) };
                    let given = if question(index) { Answer::Yes } else { Answer::No };
                    answer.store(given as u8, Relaxed);
                }
            }
        };
        // A copy hangs if another thread held a lock at that moment, which is worth a second try.
        if in_copy(answer_all) == Some(libc::SIGALRM) {
            in_copy(answer_all);
        }
        let answers = sheet.iter().map(|it| ANSWERS[usize::from(it.load(Relaxed) % 4)]).collect();
        // SAFETY: the mapping is no longer borrowed.
        unsafe { libc::munmap(sheet.as_ptr().cast_mut().cast(), count) };
        answers
    }

    fn settle_in(&self) {
        extern "C" fn leave(status: c_int) {
            // SAFETY: it only ends the copy.
            unsafe { libc::_exit(status) }
        }
        extern "C" fn leave_at_exit() {
            leave(1);
        }
        use libc::{SIGABRT, SIGALRM, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP};
        IS_CHILD.store(true, Relaxed);
        // SAFETY: plain system calls, and setters that take one integer.
        unsafe {
            let mut fatal: libc::sigset_t = std::mem::zeroed();
            for signal in [SIGABRT, SIGALRM, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP] {
                libc::signal(signal, leave as *const () as libc::sighandler_t);
                libc::sigaddset(&mut fatal, signal);
            }
            libc::pthread_sigmask(libc::SIG_UNBLOCK, &fatal, null_mut());
            libc::alarm(SECONDS_FOR_EACH);
            if libc::syscall(libc::SYS_close_range, 0, u32::MAX, 0) != 0 {
                (0..libc::getdtablesize().min(1 << 16)).for_each(|file| _ = libc::close(file));
            }
            let nothing = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
            libc::setrlimit(libc::RLIMIT_CORE, &nothing);
            libc::setrlimit(libc::RLIMIT_FSIZE, &nothing);
            if !self.needs_files {
                libc::setrlimit(libc::RLIMIT_NOFILE, &nothing);
            }
            // The last handler to be registered is the first to run.
            libc::atexit(leave_at_exit);
            for &setter in &self.thread_setters {
                std::mem::transmute::<usize, extern "C" fn(i64)>(setter)(1);
            }
        }
    }
}

/// Gives the copy's exit status. `fork` would run the program's handlers, and stop OpenBLAS's threads.
fn in_copy(work: impl FnOnce()) -> Option<c_int> {
    // SAFETY: without `CLONE_VM` this is a fork. The copy never returns, and takes no signal of the
    // program's. This thread's mask is put back.
    unsafe {
        let [mut all, mut before]: [libc::sigset_t; 2] = std::mem::zeroed();
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_SETMASK, &all, &mut before);
        let clone = |flags: c_int| libc::syscall(libc::SYS_clone, flags as usize, 0, 0, 0, 0);
        let errno = || *libc::__errno_location();
        let copy = match clone(libc::CLONE_UNTRACED) {
            // qemu makes only the usual kind of child.
            -1 if errno() == libc::EINVAL => clone(libc::SIGCHLD),
            copy => copy,
        };
        if copy == 0 {
            _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
            libc::_exit(0);
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, null_mut());
        let (copy, mut status) = (libc::pid_t::try_from(copy).ok().filter(|&it| it > 0)?, 0);
        while libc::waitpid(copy, &mut status, libc::__WALL) == -1 && errno() == libc::EINTR {}
        Some(libc::WEXITSTATUS(status))
    }
}
