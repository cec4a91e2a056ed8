//! An output that takes whole lines from any thread or process.
//!
//! Each line is one `write` to a file in append mode, which the kernel keeps in one piece.

use std::fs::{File, OpenOptions};
use std::io;
use std::path::Path;

use crate::process;

pub(super) enum Stream {
    File(platform::Stream),
    /// The tap, which passes lines on to the command.
    Tap,
}

impl Stream {
    pub fn stdout() -> Self {
        Self::File(platform::Stream::stdout())
    }

    pub fn stderr() -> Self {
        Self::File(platform::Stream::stderr())
    }

    pub fn append(path: &Path) -> io::Result<Self> {
        platform::Stream::append(path).map(Self::File)
    }

    pub fn is_intact(&self) -> bool {
        match self {
            Self::File(file) => file.is_intact(),
            Self::Tap => true,
        }
    }

    pub fn write(&self, line: &[u8]) -> io::Result<()> {
        process::uncancellable(|| {
            match self {
                Self::File(file) => return file.write(line),
                Self::Tap => super::tap::record(line),
            }
            Ok(())
        })
    }
}
#[cfg(unix)]
pub(crate) use platform::without_signals;

fn open_for_append(path: &Path) -> io::Result<File> {
    (OpenOptions::new().create(true).append(true).open(path))
        .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", path.display())))
}

#[cfg(unix)]
mod platform {
    use std::fs::File;
    use std::io::{self, Write};
    use std::mem::{ManuallyDrop, zeroed};
    use std::os::fd::{AsRawFd, FromRawFd};
    use std::os::unix::fs::MetadataExt;
    use std::path::Path;

    pub struct Stream {
        /// Never closed: it is a standard stream, or the program may have reused its number.
        file: ManuallyDrop<File>,
        /// The device and inode of a file that vitrum opened.
        identity: Option<(u64, u64)>,
        /// Whether a failed write can raise a signal: it may be a pipe, or have a size limit.
        may_signal: bool,
    }

    impl Stream {
        /// Rust's own handles take a lock, which a forked child could find held.
        fn standard(descriptor: i32) -> Self {
            // SAFETY: the standard descriptors are anyone's to write to, and this never closes.
            let file = ManuallyDrop::new(unsafe { File::from_raw_fd(descriptor) });
            Self { file, identity: None, may_signal: true }
        }

        pub fn stdout() -> Self {
            Self::standard(libc::STDOUT_FILENO)
        }

        pub fn stderr() -> Self {
            Self::standard(libc::STDERR_FILENO)
        }

        pub fn append(path: &Path) -> io::Result<Self> {
            // A clone is never 0, 1 or 2, where a program that has closed those would print into it.
            let file = super::open_for_append(path)?.try_clone()?;
            let metadata = file.metadata()?;
            Ok(Self {
                file: ManuallyDrop::new(file),
                identity: Some((metadata.dev(), metadata.ino())),
                may_signal: !metadata.is_file() || file_size_is_limited(),
            })
        }

        /// False once the program has closed the descriptor, as daemons do. Its number may then
        /// stand for one of the program's own files, which must not get records.
        pub fn is_intact(&self) -> bool {
            self.identity.is_none_or(|identity| {
                self.file.metadata().is_ok_and(|now| (now.dev(), now.ino()) == identity)
            })
        }

        pub fn write(&self, line: &[u8]) -> io::Result<()> {
            let write = || after_stdio(self.file.as_raw_fd(), || (&*self.file).write_all(line));
            if self.may_signal { without_signals(write) } else { write() }
        }
    }

    /// Runs `write` after what the program has printed to the descriptor through C's buffers.
    #[cfg(target_os = "linux")]
    fn after_stdio(descriptor: i32, write: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        unsafe extern "C" {
            static mut stdout: *mut libc::FILE;
            static mut stderr: *mut libc::FILE;
            fn __fpending(stream: *mut libc::FILE) -> usize;
            fn ftrylockfile(stream: *mut libc::FILE) -> i32;
            fn funlockfile(stream: *mut libc::FILE);
        }
        // SAFETY: the standard streams stay valid even when closed, and the lock is given back.
        unsafe {
            let stream = match descriptor {
                libc::STDOUT_FILENO => stdout,
                libc::STDERR_FILENO => stderr,
                _ => return write(),
            };
            // A thread that holds the stream may be waiting for this one, so the wait is bounded.
            for _ in 0..100 {
                if __fpending(stream) == 0 {
                    break;
                }
                if ftrylockfile(stream) == 0 {
                    // If this fails, the write fails in the same way.
                    libc::fflush(stream);
                    let written = write();
                    funlockfile(stream);
                    return written;
                }
                crate::process::nap();
            }
        }
        write()
    }

    #[cfg(not(target_os = "linux"))]
    fn after_stdio(_descriptor: i32, write: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        write()
    }

    fn file_size_is_limited() -> bool {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: this fills in a local.
        unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) };
        limit.rlim_cur != libc::RLIM_INFINITY
    }

    /// Keeps a reader that went away, or a file that is full, from killing the program.
    pub fn without_signals(write: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        // SAFETY: every set is a valid local, and the thread's mask is put back. `sigwait` runs
        // only when the signal is pending, so it does not block.
        unsafe {
            let [mut fatal, mut before, mut pending]: [libc::sigset_t; 3] = zeroed();
            let signals = [libc::SIGPIPE, libc::SIGXFSZ];
            libc::sigemptyset(&mut fatal);
            signals.iter().for_each(|&signal| _ = libc::sigaddset(&mut fatal, signal));
            libc::pthread_sigmask(libc::SIG_BLOCK, &fatal, &mut before);
            let result = write();
            if result.is_err()
                && libc::sigpending(&mut pending) == 0
                && signals.iter().any(|&signal| libc::sigismember(&pending, signal) == 1)
            {
                libc::sigwait(&fatal, &mut 0);
            }
            libc::pthread_sigmask(libc::SIG_SETMASK, &before, std::ptr::null_mut());
            result
        }
    }
}

#[cfg(not(unix))]
mod platform {
    use std::io::{self, Write};

    pub enum Stream {
        Stdout,
        Stderr,
        File(std::fs::File),
    }

    impl Stream {
        pub fn stdout() -> Self {
            Self::Stdout
        }

        pub fn stderr() -> Self {
            Self::Stderr
        }

        pub fn append(path: &std::path::Path) -> io::Result<Self> {
            super::open_for_append(path).map(Self::File)
        }

        pub fn is_intact(&self) -> bool {
            true
        }

        pub fn write(&self, line: &[u8]) -> io::Result<()> {
            match self {
                Self::Stdout => io::stdout().write_all(line),
                Self::Stderr => io::stderr().write_all(line),
                Self::File(file) => (&mut &*file).write_all(line),
            }
        }
    }
}
