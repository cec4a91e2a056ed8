//! The command's end of a lane. Nothing in a lane is trusted, since the program can write there.

use std::io;
use std::path::PathBuf;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::lane::*;
use crate::mapping::{self, Mapping};

/// One lane, as the command has it.
pub struct Reader {
    lane: Mapping,
    path: PathBuf,
    read: u64,
    /// Stretches of the lane that made no sense.
    pub damaged: u64,
}

impl Reader {
    /// Opens the lane in this file.
    ///
    /// # Errors
    /// If it is no lane, or cannot be mapped.
    pub fn open(path: PathBuf) -> io::Result<Self> {
        Ok(Self { lane: Mapping::open(&path, WORDS)?, path, read: 0, damaged: 0 })
    }

    /// Takes the messages that have been sealed.
    pub fn take(&mut self) -> Vec<u64> {
        let words = self.copy_until(self.lane[SEALED].load(Acquire));
        self.lane[READ].store(self.read, Release);
        words
    }

    fn copy_until(&mut self, end: u64) -> Vec<u64> {
        let start = std::mem::replace(&mut self.read, end);
        let waiting = Some(end.wrapping_sub(start) as usize).filter(|&it| it <= RING_WORDS);
        self.damaged += u64::from(waiting.is_none());
        let waiting = waiting.unwrap_or(0);
        let (wrapped, first) = self.lane[RING..].split_at(start as usize % RING_WORDS);
        let first = &first[..waiting.min(first.len())];
        let all = first.iter().chain(&wrapped[..waiting - first.len()]);
        all.map(|word| word.load(Relaxed)).collect()
    }

    /// Whether the writer's process has ended. Neither sign is enough alone: some file systems drop
    /// the lock early, and the pid may be from another namespace.
    pub fn is_deserted(&self) -> bool {
        // SAFETY: signal 0 is never delivered.
        let missing = unsafe { libc::kill(self.lane[OWNER].load(Relaxed) as libc::pid_t, 0) } != 0
            && io::Error::last_os_error().raw_os_error() == Some(libc::ESRCH);
        missing && !mapping::is_owned(&self.path).unwrap_or(true)
    }

    /// Takes all that is left, sealed or not, and removes the lane. A process that outlives the run
    /// is given no more room, so it cannot write over what is being read.
    pub fn finish(&mut self) -> Vec<u64> {
        self.lane[DISMISSED].store(1, Relaxed);
        let _ = std::fs::remove_file(&self.path);
        self.copy_until(self.lane[WRITTEN].load(Acquire))
    }
}
