//! What all the processes of a run share.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Duration;

use crate::mapping::{self, Mapping};

/// Read on every call, and so apart from the words that change.
const WISHES: usize = 0;
const DOORBELL: usize = 16;
const HEARTBEAT: usize = 17;
const LANES_BEGUN: usize = 18;
const LANES_READY: usize = 19;
const LOST: usize = 20;
const EXPENSE: usize = 24;
/// Changes with the layout of the hub or the lanes, so that another version's tap keeps out.
const WORDS: usize = 34;

const NAME: &str = "hub";

/// What the command wants of the program, beyond a count of its outermost calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Wishes(u64);

impl Wishes {
    /// To look for NaN and infinity in operands.
    pub const CHECK_NAN: Self = Self(1);
    /// The calls inside other calls too.
    pub const NESTED: Self = Self(2);
    /// A message for each call, with its own time.
    pub const LOG: Self = Self(4);
    /// Nothing more, because it has finished or died.
    pub const CLOSED: Self = Self(8);

    /// These, and `more` if `is_wanted`.
    #[must_use]
    pub const fn with(self, more: Self, is_wanted: bool) -> Self {
        Self(self.0 | if is_wanted { more.0 } else { 0 })
    }

    /// Whether any of `these` is among them.
    #[inline(always)]
    pub const fn has(self, these: Self) -> bool {
        self.0 & these.0 != 0
    }
}

/// The meeting point of a run.
pub struct Hub {
    words: Mapping,
    folder: PathBuf,
}

impl Hub {
    /// Begins a run. The command counts as alive for as long as it keeps the file.
    ///
    /// # Errors
    /// If the file cannot be made.
    pub fn create(folder: &Path, wishes: Wishes) -> io::Result<(Self, File)> {
        let (words, file) = Mapping::create(&folder.join(NAME), WORDS, 0o666)?;
        words[WISHES].store(wishes.0, Relaxed);
        Ok((Self { words, folder: folder.to_owned() }, file))
    }

    /// Joins the run that is being collected in `folder`.
    ///
    /// # Errors
    /// If the run is over, or the folder is out of this process's reach.
    pub fn open(folder: &Path) -> io::Result<Self> {
        Ok(Self { words: Mapping::open(&folder.join(NAME), WORDS)?, folder: folder.to_owned() })
    }

    /// What the command wants now.
    #[inline(always)]
    pub fn wishes(&self) -> Wishes {
        Wishes(self.words[WISHES].load(Relaxed))
    }

    /// Adds wishes, or takes them back.
    pub fn wish(&self, wishes: Wishes, is_wanted: bool) {
        match is_wanted {
            true => self.words[WISHES].fetch_or(wishes.0, Release),
            false => self.words[WISHES].fetch_and(!wishes.0, Release),
        };
    }

    /// Whether records are no longer wanted.
    #[inline]
    pub fn is_closed(&self) -> bool {
        self.wishes().has(Wishes::CLOSED)
    }

    /// Notes that a record could not be sent, so that the command can say so.
    pub fn count_lost(&self) {
        self.words[LOST].fetch_add(1, Relaxed);
    }

    /// How many records could not be sent.
    pub fn lost(&self) -> u64 {
        self.words[LOST].load(Relaxed)
    }

    /// Notes time that watching has taken from the program.
    pub fn add_expense(&self, ns: u64) {
        self.words[EXPENSE].fetch_add(ns, Relaxed);
    }

    /// The nanoseconds that watching has taken, over all threads.
    pub fn expense(&self) -> u64 {
        self.words[EXPENSE].load(Relaxed)
    }

    /// Ends the run, and wakes the command.
    pub fn close(&self) {
        self.wish(Wishes::CLOSED, true);
        self.ring();
    }

    /// Where the hub and the lanes are.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Whether the command of the run in `folder` is alive.
    ///
    /// # Errors
    /// If there is no such run.
    pub fn is_attended(folder: &Path) -> io::Result<bool> {
        mapping::is_owned(&folder.join(NAME))
    }

    /// Shows the program that the command is at work.
    pub fn beat(&self) {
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

    /// How many lanes have been made.
    pub fn lanes_ready(&self) -> u64 {
        self.words[LANES_READY].load(Acquire)
    }

    /// Wakes the command.
    pub fn ring(&self) {
        self.words[DOORBELL].fetch_add(1, Release);
        // SAFETY: the address is in the mapping, and the kernel only compares it with its waiters'.
        unsafe {
            libc::syscall(libc::SYS_futex, self.words[DOORBELL].as_ptr(), libc::FUTEX_WAKE, 1)
        };
    }

    /// A count of the times that the command was woken.
    pub fn rings(&self) -> u32 {
        self.words[DOORBELL].load(Acquire) as u32
    }

    /// Sleeps for less than a second, unless the bell has rung since [`Self::rings`] gave `rings`.
    pub fn wait(&self, rings: u32, most: Duration) {
        let timeout = libc::timespec { tv_sec: 0, tv_nsec: most.subsec_nanos().into() };
        let bell = self.words[DOORBELL].as_ptr();
        // SAFETY: the kernel reads the word's low half, on these little-endian machines, and a local.
        unsafe { libc::syscall(libc::SYS_futex, bell, libc::FUTEX_WAIT, rings, &timeout) };
    }
}
