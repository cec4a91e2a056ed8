//! The command's end of a lane. Nothing in a lane is trusted, since the program can write there.

use std::io;
use std::path::PathBuf;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, fence};

use super::lane::*;
use super::mapping::{self, Mapping};
use super::message::Message;

pub struct Reader {
    lane: Mapping,
    path: PathBuf,
    read: u64,
    /// Stretches of the lane that made no sense.
    pub damaged: u64,
}

fn copy(words: &[AtomicU64], to: &mut Vec<[u8; 8]>) {
    to.extend(words.iter().map(|word| word.load(Relaxed).to_le_bytes()));
}

impl Reader {
    pub fn open(path: PathBuf) -> io::Result<Self> {
        Ok(Self { lane: Mapping::open(&path, WORDS)?, path, read: 0, damaged: 0 })
    }

    /// Moves the messages that have been published to `words`, and gives the state that it went by.
    pub fn take(&mut self, words: &mut Vec<[u8; 8]>) -> u64 {
        let state = self.lane[STATE].load(Acquire);
        let (written, ring) = (state >> FLIGHT_BITS, &self.lane[RING..][..RING_WORDS]);
        match written.wrapping_sub(self.read) as usize {
            0 => return state,
            waiting @ ..=RING_WORDS => {
                let (wrapped, first) = ring.split_at(self.read as usize % RING_WORDS);
                copy(&first[..waiting.min(first.len())], words);
                copy(&wrapped[..waiting.saturating_sub(first.len())], words);
            }
            _ => self.damaged += 1,
        }
        self.read = written;
        self.lane[READ].store(written, Release);
        state
    }

    /// Whether the writer's process has ended. Neither sign is enough alone: some file systems drop
    /// the lock early, and the pid may be from another namespace.
    pub fn is_deserted(&self) -> bool {
        // SAFETY: signal 0 is never delivered.
        let missing = unsafe { libc::kill(self.lane[OWNER].load(Relaxed) as libc::pid_t, 0) } != 0
            && io::Error::last_os_error().raw_os_error() == Some(libc::ESRCH);
        missing && !mapping::is_owned(&self.path).unwrap_or(true)
    }

    /// Takes the last messages and then the calls in flight, outermost first, and removes the lane.
    pub fn finish(&mut self, words: &mut Vec<[u8; 8]>) {
        self.lane[DISMISSED].store(1, Relaxed);
        // A process that outlives the run may still be finishing calls, though it starts no more.
        for _ in 0..=2 * MOST_FLIGHTS {
            let state = self.take(words);
            let (settled, flights) = (words.len(), usize::from(state as u8).min(MOST_FLIGHTS));
            for slot in self.lane[FLIGHTS..].chunks(FLIGHT_WORDS).take(flights) {
                copy(&slot[..Message::size_from(slot[0].load(Relaxed)).min(FLIGHT_WORDS)], words);
            }
            fence(Acquire);
            if self.lane[STATE].load(Relaxed) == state {
                break;
            }
            words.truncate(settled);
        }
        let _ = std::fs::remove_file(&self.path);
    }
}
