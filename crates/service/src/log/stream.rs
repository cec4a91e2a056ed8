//! An output that takes whole lines from any thread or process.
//!
//! Each line is one `write` to a file in append mode, which the kernel keeps in one piece.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
#[cfg(unix)]
use std::os::{fd::FromRawFd, unix::fs::MetadataExt};
use std::path::Path;
use std::sync::Mutex;

use super::trouble::about;
use crate::process::{self, without_signals};

pub(super) enum Stream {
    Stdout,
    Stderr,
    /// It must be leaked and never closed, since the program may have reused its number.
    File(Appended),
    /// The tap, which passes lines on to the command.
    Tap,
}

pub(super) struct Appended {
    file: File,
    identity: Option<[u64; 2]>,
    /// Whether a failed write can raise a signal: it may be a pipe, or have a size limit.
    may_signal: bool,
}

impl Stream {
    pub fn append(path: &Path) -> io::Result<Self> {
        let file = OpenOptions::new().create(true).append(true).open(path).map_err(about(path))?;
        // A clone is never 0, 1 or 2, where a program that has closed those would print into it.
        let file = file.try_clone()?;
        let may_signal = !file.metadata().is_ok_and(|it| it.is_file()) || file_size_is_limited();
        Ok(Self::File(Appended { identity: identity(&file), file, may_signal }))
    }

    /// Moves this file to the descriptor of an `earlier` one. That cannot be closed, since another
    /// thread may be about to write to it, and a program may change its log's file many times.
    #[cfg_attr(not(target_os = "linux"), allow(unused_mut, unused_variables))]
    pub fn replacing(mut self, earlier: Option<&Self>) -> Self {
        #[cfg(target_os = "linux")]
        if let (Self::File(new), Some(Self::File(old))) =
            (&mut self, earlier.filter(|it| it.is_intact()))
        {
            use std::os::fd::AsRawFd;
            // SAFETY: both descriptors are the log's, and the earlier stream is never dropped.
            unsafe {
                let moved = libc::dup3(new.file.as_raw_fd(), old.file.as_raw_fd(), libc::O_CLOEXEC);
                if moved >= 0 {
                    new.file = File::from_raw_fd(moved);
                }
            }
        }
        self
    }

    /// False once the program has closed the descriptor, as daemons do. Its number may then
    /// stand for one of the program's own files, which must not get records.
    pub fn is_intact(&self) -> bool {
        let Self::File(opened) = self else { return true };
        identity(&opened.file) == opened.identity
    }

    pub fn write(&self, line: &[u8]) -> io::Result<()> {
        process::uncancellable(|| match self {
            Self::Stdout => without_signals(|| write_standard(1, line)),
            Self::Stderr => without_signals(|| write_standard(2, line)),
            Self::File(Appended { file, may_signal, .. }) => {
                // Wine finds the end of the file and writes there in two steps. No process forks there.
                static TURN: Mutex<()> = Mutex::new(());
                let _turn = cfg!(windows).then(|| process::locked(&TURN));
                let write = || { file }.write_all(line);
                if *may_signal { without_signals(write) } else { write() }
            }
            Self::Tap => {
                super::tap::record(line);
                Ok(())
            }
        })
    }
}

/// A file's device and inode. On Windows no program closes handles that are not its own.
#[cfg_attr(not(unix), allow(unused_variables))]
fn identity(file: &File) -> Option<[u64; 2]> {
    #[cfg(unix)]
    return file.metadata().ok().map(|it| [it.dev(), it.ino()]);
    #[cfg(not(unix))]
    None
}

fn file_size_is_limited() -> bool {
    #[cfg(unix)]
    {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: this fills in a local.
        unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) };
        limit.rlim_cur != libc::RLIM_INFINITY
    }
    #[cfg(not(unix))]
    false
}

/// Writes after what the program has printed to the descriptor through C's buffers, if it has the
/// same C runtime as this library.
#[cfg(windows)]
fn write_standard(descriptor: i32, line: &[u8]) -> io::Result<()> {
    use std::os::windows::io::{AsRawHandle, FromRawHandle};
    unsafe extern "C" {
        safe fn __acrt_iob_func(descriptor: u32) -> *mut libc::FILE;
    }
    // Rust's own handles take a lock, which the thread that waits for this one could be holding.
    let handle =
        if descriptor == 1 { io::stdout().as_raw_handle() } else { io::stderr().as_raw_handle() };
    if handle.is_null() {
        return Err(io::Error::other("the program has no such stream"));
    }
    // SAFETY: the standard streams and handles are anyone's to write to, and this never closes.
    unsafe {
        libc::fflush(__acrt_iob_func(descriptor as u32));
        std::mem::ManuallyDrop::new(File::from_raw_handle(handle)).write_all(line)
    }
}

/// Writes after what the program has printed to the descriptor through C's buffers.
#[cfg(unix)]
fn write_standard(descriptor: i32, line: &[u8]) -> io::Result<()> {
    // Rust's own handles take a lock, which a forked child could find held.
    // SAFETY: the standard descriptors are anyone's to write to, and this never closes.
    let mut file = std::mem::ManuallyDrop::new(unsafe { File::from_raw_fd(descriptor) });
    #[cfg(target_os = "linux")]
    // SAFETY: the standard streams stay valid even when closed, and the lock is given back.
    unsafe {
        unsafe extern "C" {
            static mut stdout: *mut libc::FILE;
            static mut stderr: *mut libc::FILE;
            fn __fpending(stream: *mut libc::FILE) -> usize;
            fn ftrylockfile(stream: *mut libc::FILE) -> i32;
            fn funlockfile(stream: *mut libc::FILE);
        }
        let stream = if descriptor == libc::STDOUT_FILENO { stdout } else { stderr };
        // A thread that holds the stream may be waiting for this one, so the wait is bounded.
        for _ in (0..100).take_while(|_| __fpending(stream) != 0) {
            if ftrylockfile(stream) == 0 {
                // If this fails, the write fails in the same way.
                libc::fflush(stream);
                let written = file.write_all(line);
                funlockfile(stream);
                return written;
            }
            process::nap();
        }
    }
    file.write_all(line)
}
