//! What all the processes of a run share.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Duration;

use super::mapping::{self, Mapping};

/// Read on every call, and so apart from the words that change.
const WISHES: usize = 0;
const CLOSED: usize = 1;
const DOORBELL: usize = 16;
const HEARTBEAT: usize = 17;
const LANES_BEGUN: usize = 18;
const LANES_READY: usize = 19;
const LOST: usize = 20;
const WORDS: usize = 32;

const NAME: &str = "hub";

/// What the user asked for, beyond the outermost calls.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wishes {
    /// Look for NaN and infinity in operands.
    pub check_nan: bool,
    /// Log the calls inside other calls too.
    pub nested: bool,
}

/// The meeting point of a run.
pub struct Hub {
    words: Mapping,
    folder: PathBuf,
}

impl Hub {
    /// The command counts as alive for as long as it keeps the file.
    pub(crate) fn create(folder: &Path, wishes: Wishes) -> io::Result<(Self, File)> {
        let (words, file) = Mapping::create(&folder.join(NAME), WORDS, 0o666)?;
        words[WISHES].store(u64::from(wishes.check_nan) | u64::from(wishes.nested) << 1, Relaxed);
        Ok((Self { words, folder: folder.to_owned() }, file))
    }

    /// Joins the run that is being collected in `folder`.
    ///
    /// # Errors
    /// If the run is over, or the folder is out of this process's reach.
    pub fn open(folder: &Path) -> io::Result<Self> {
        Ok(Self { words: Mapping::open(&folder.join(NAME), WORDS)?, folder: folder.to_owned() })
    }

    /// What the user asked for.
    #[inline]
    pub fn wishes(&self) -> Wishes {
        let bits = self.words[WISHES].load(Relaxed);
        Wishes { check_nan: bits & 1 != 0, nested: bits & 2 != 0 }
    }

    /// Whether records are no longer wanted, because the command has finished or died.
    #[inline]
    pub fn is_closed(&self) -> bool {
        self.words[CLOSED].load(Relaxed) != 0
    }

    /// Notes that a record could not be sent, so that the command can say so.
    pub fn count_lost(&self) {
        self.words[LOST].fetch_add(1, Relaxed);
    }

    pub(crate) fn lost(&self) -> u64 {
        self.words[LOST].load(Relaxed)
    }

    pub(crate) fn close(&self) {
        self.words[CLOSED].store(1, Release);
        self.ring();
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(crate) fn is_attended(folder: &Path) -> io::Result<bool> {
        mapping::is_owned(&folder.join(NAME))
    }

    pub(crate) fn beat(&self) {
        self.words[HEARTBEAT].fetch_add(1, Relaxed);
    }

    pub(crate) fn heartbeat(&self) -> u64 {
        self.words[HEARTBEAT].load(Relaxed)
    }

    /// Lanes are named by number, in the order in which they were begun.
    pub(crate) fn begin_lane(&self) -> PathBuf {
        self.folder.join(self.words[LANES_BEGUN].fetch_add(1, Relaxed).to_string())
    }

    pub(crate) fn announce_lane(&self) {
        self.words[LANES_READY].fetch_add(1, Release);
    }

    pub(crate) fn lanes_ready(&self) -> u64 {
        self.words[LANES_READY].load(Acquire)
    }

    /// Wakes the command.
    pub(crate) fn ring(&self) {
        self.words[DOORBELL].fetch_add(1, Release);
        // SAFETY: the address is in the mapping, and the kernel only compares it with its waiters'.
        unsafe {
            libc::syscall(libc::SYS_futex, self.words[DOORBELL].as_ptr(), libc::FUTEX_WAKE, 1)
        };
    }

    pub(crate) fn rings(&self) -> u32 {
        self.words[DOORBELL].load(Acquire) as u32
    }

    /// Sleeps for less than a second, unless the bell has rung since [`Self::rings`] gave `rings`.
    pub(crate) fn wait(&self, rings: u32, most: Duration) {
        let timeout = libc::timespec { tv_sec: 0, tv_nsec: most.subsec_nanos().into() };
        let bell = self.words[DOORBELL].as_ptr();
        // SAFETY: the kernel reads the word's low half, on these little-endian machines, and a local.
        unsafe { libc::syscall(libc::SYS_futex, bell, libc::FUTEX_WAIT, rings, &timeout) };
    }
}
