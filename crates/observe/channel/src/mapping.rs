//! A file that two processes share as an array of words.

use std::fs::{File, TryLockError};
use std::io;
use std::ops::Deref;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;
use std::sync::atomic::AtomicU64;

use memmap2::{Advice, MmapOptions, MmapRaw};

pub struct Mapping(MmapRaw);

impl Mapping {
    /// Makes a file of zeros, which is locked for as long as it is open or mapped. It gets its name
    /// only then, so no one sees it half made.
    pub fn create(path: &Path, words: usize, mode: u32) -> io::Result<(Self, File)> {
        let draft = path.with_extension("draft");
        let file =
            File::options().read(true).write(true).create_new(true).mode(mode).open(&draft)?;
        let made = (|| {
            file.set_permissions(PermissionsExt::from_mode(mode))?;
            file.lock()?;
            reserve(&file, words * 8)?;
            let mapping = Self::map(&file, words)?;
            std::fs::rename(&draft, path).map(|()| mapping)
        })();
        made.inspect_err(|_| _ = std::fs::remove_file(&draft)).map(|mapping| (mapping, file))
    }

    pub fn open(path: &Path, words: usize) -> io::Result<Self> {
        let file = File::options().read(true).write(true).open(path)?;
        if file.metadata()?.len() != words as u64 * 8 {
            return Err(io::Error::other("it is from another version of vitrum"));
        }
        Self::map(&file, words)
    }

    fn map(file: &File, words: usize) -> io::Result<Self> {
        MmapOptions::new().len(words * 8).populate().map_raw(file).map(Self)
    }

    /// Leaves the mapping, and so its lock, out of forked children.
    ///
    /// # Safety
    /// A child must neither use nor drop its copy of `self`.
    pub unsafe fn keep_from_children(&self) {
        _ = self.0.advise(Advice::DontFork);
    }
}

/// Takes the space now. A sparse file would answer a full disk with SIGBUS.
fn reserve(file: &File, bytes: usize) -> io::Result<()> {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: plain system calls, on a local and an open file.
    let error = unsafe {
        libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit);
        // Going beyond the limit would raise SIGXFSZ.
        if limit.rlim_cur < bytes as u64 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        std::iter::repeat_with(|| libc::posix_fallocate(file.as_raw_fd(), 0, bytes as libc::off_t))
            .find(|&error| error != libc::EINTR)
    };
    error
        .filter(|&error| error != 0)
        .map_or(Ok(()), |error| Err(io::Error::from_raw_os_error(error)))
}

/// Whether the file's owner still holds its lock.
pub fn is_owned(path: &Path) -> io::Result<bool> {
    match File::open(path)?.try_lock_shared() {
        Ok(()) => Ok(false),
        Err(TryLockError::WouldBlock) => Ok(true),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

impl Deref for Mapping {
    type Target = [AtomicU64];

    #[inline]
    fn deref(&self) -> &[AtomicU64] {
        // SAFETY: the mapping starts on a page, lives as long as `self`, and is only ever used
        // through atomics.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr().cast(), self.0.len() / 8) }
    }
}
