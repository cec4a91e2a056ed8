//! The command's end of a lane. Nothing in a lane is trusted, since the program can write there.

use std::io;
use std::path::PathBuf;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::lane::*;
use super::mapping::{self, Mapping};
use super::message::{Buffers, Message};

pub struct Reader {
    lane: Mapping,
    path: PathBuf,
    read: u64,
    buffers: Buffers,
    /// Stretches of the lane that made no sense.
    pub damaged: u64,
}

impl Reader {
    pub fn open(path: PathBuf) -> io::Result<Self> {
        Ok(Self {
            lane: Mapping::open(&path, WORDS)?,
            path,
            read: 0,
            buffers: Buffers::default(),
            damaged: 0,
        })
    }

    /// Visits the messages that have been published, and gives the state that it went by.
    pub fn drain(&mut self, mut visit: impl FnMut(&Message)) -> u64 {
        let state = self.lane[STATE].load(Acquire);
        let (written, ring) = (state >> FLIGHT_BITS, &self.lane[RING..][..RING_WORDS]);
        if self.read == written {
            return state;
        }
        while self.read != written {
            let waiting =
                written.checked_sub(self.read).filter(|&words| words <= RING_WORDS as u64);
            let place = |at| &ring[(self.read as usize + at) % RING_WORDS];
            let Some(message) =
                Message::read(place, waiting.unwrap_or(0) as usize, &mut self.buffers)
            else {
                (self.read, self.damaged) = (written, self.damaged + 1);
                break;
            };
            visit(&message);
            self.read += message.size().unwrap_or(1) as u64;
        }
        self.lane[READ].store(self.read, Release);
        state
    }

    /// Whether the process that writes here still has the lane mapped.
    pub fn is_owned(&self) -> bool {
        mapping::is_owned(&self.path).unwrap_or(true)
    }

    /// Visits the last messages and then the calls in flight, outermost first, and removes the lane.
    pub fn finish(&mut self, mut visit: impl FnMut(&Message)) {
        self.lane[DISMISSED].store(1, Relaxed);
        // A process that outlives the run may still be finishing calls, though it starts no more.
        for _ in 0..=2 * MOST_FLIGHTS {
            let state = self.drain(&mut visit);
            let flights = usize::from(state as u8).min(MOST_FLIGHTS);
            let mut buffers: Vec<_> = (0..flights).map(|_| Buffers::default()).collect();
            let slots = self.lane[FLIGHTS..].chunks(FLIGHT_WORDS).zip(&mut buffers);
            let calls: Vec<_> = slots
                .map(|(slot, room)| Message::read(|at| &slot[at], FLIGHT_WORDS, room))
                .collect();
            std::sync::atomic::fence(Acquire);
            if self.lane[STATE].load(Relaxed) == state {
                calls.iter().flatten().for_each(&mut visit);
                break;
            }
        }
        let _ = std::fs::remove_file(&self.path);
    }
}
