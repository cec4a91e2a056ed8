//! The program's end of a lane.

use std::io;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::{Duration, Instant};

use vitrum_service::process::uncancellable;

use crate::lane::*;
use crate::mapping::Mapping;
use crate::message::{LAST, LEAST, MOST, PS, STATE};
use crate::{Hub, Message};

/// One thread's way to the command.
pub struct Writer<'a> {
    hub: &'a Hub,
    lane: Mapping,
    written: u64,
    sealed: u64,
    /// What the command had read when last asked, which spares its cache line.
    read: u64,
}

/// A message in a lane, as one more than its position. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Entry(u64);

impl<'a> Writer<'a> {
    /// Makes a lane. It holds no file descriptor, so the program cannot close it by mistake.
    ///
    /// # Errors
    /// If the file cannot be made.
    ///
    /// # Safety
    /// A forked child must neither use nor drop its parent's writer.
    pub unsafe fn new(hub: &'a Hub) -> io::Result<Self> {
        let (lane, _) = Mapping::create(&hub.begin_lane(), WORDS, 0o600)?;
        // SAFETY: passed on.
        unsafe { lane.keep_from_children() };
        lane[OWNER].store(std::process::id().into(), Relaxed);
        hub.announce_lane();
        Ok(Self { hub, lane, written: 0, sealed: 0, read: 0 })
    }

    #[inline(always)]
    fn word(&self, entry: Entry, index: usize) -> &AtomicU64 {
        // SAFETY: the mapping ends with the whole ring.
        unsafe { self.lane.get_unchecked(RING + (entry.0 as usize + index - 1) % RING_WORDS) }
    }

    /// Only this thread writes here, so the change need not be atomic.
    #[inline(always)]
    fn update(&self, entry: Entry, index: usize, change: impl FnOnce(u64) -> u64) {
        let word = self.word(entry, index);
        word.store(change(word.load(Relaxed)), Release);
    }

    /// Whether calls can still be added to it. The methods that change an entry need that.
    #[inline(always)]
    pub fn is_open(&self, entry: Entry) -> bool {
        entry.0 > self.sealed
    }

    /// Notes a call that is about to run, in case it never returns.
    #[inline(always)]
    pub fn take_off(&self, entry: Entry) {
        self.update(entry, STATE, |state| state | 1);
    }

    /// Counts the call in flight.
    #[inline(always)]
    pub fn land(&self, entry: Entry, ps: u64) {
        self.update(entry, PS, |sum| sum.wrapping_add(ps));
        self.update(entry, STATE, |state| state + 1);
    }

    /// Counts a call that was timed, and never in flight.
    pub fn add(&self, entry: Entry, ps: u64, end: u64) {
        self.note_time(entry, ps, end);
        self.update(entry, PS, |sum| sum.wrapping_add(ps));
        self.update(entry, STATE, |state| state + 2);
    }

    /// Keeps the shortest and the longest of the times that were measured, and when the latest call
    /// ended.
    pub fn note_time(&self, entry: Entry, ps: u64, end: u64) {
        self.update(entry, LAST, |last| last.max(end));
        self.update(entry, LEAST, |least| least.min(ps));
        self.update(entry, MOST, |most| most.max(ps));
    }

    /// Forgets the call in flight, which is counted elsewhere or not at all.
    pub fn ground(&self, entry: Entry) {
        self.update(entry, STATE, |state| state & !1);
    }

    /// Reads an entry back, if it fits in `room`.
    #[inline]
    pub fn recall<'r>(&self, entry: Entry, room: &'r mut [u64]) -> Option<Message<'r>> {
        let room = room.get_mut(..Message::size_from(self.word(entry, 0).load(Relaxed)))?;
        (0..).zip(&mut *room).for_each(|(at, word)| *word = self.word(entry, at).load(Relaxed));
        Message::take(&mut &*room)
    }

    /// Puts a message in the place of the latest, if that is `entry`. They must be of one size.
    #[inline]
    pub fn replace_latest(&self, entry: Entry, message: &Message) -> bool {
        let is_latest = message.size().is_some_and(|it| entry.0 - 1 + it as u64 == self.written);
        if is_latest {
            message.write(|at, word| self.word(entry, at).store(word, Release));
        }
        is_latest
    }

    /// Adds a message. If the ring is full, this waits for the command for as long as it lives.
    #[inline]
    pub fn append(&mut self, message: &Message) -> Option<Entry> {
        let end = message.size().map(|size| self.written + size as u64);
        let Some(end) = end.filter(|&end| {
            end - self.read <= RING_WORDS as u64 || uncancellable(|| self.wait_for_room(end))
        }) else {
            self.hub.count_lost();
            return None;
        };
        let entry = Entry(self.written + 1);
        message.write(|at, word| self.word(entry, at).store(word, Relaxed));
        self.written = end;
        self.lane[WRITTEN].store(end, Release);
        Some(entry)
    }

    /// Whether it is time to [seal](Self::seal). Ask after every few messages.
    #[inline]
    pub fn is_crowded(&self) -> bool {
        self.written - self.sealed > MOST_UNSEALED
    }

    /// Leaves the messages so far to the command. The calls in flight move to new entries.
    #[inline]
    pub fn seal<'f>(&mut self, flights: impl IntoIterator<Item = &'f mut Entry>) {
        let boundary = self.written;
        for flight in flights {
            if self.is_open(*flight) {
                *flight = self.carry(*flight).unwrap_or_default();
            }
        }
        // The command sleeps until there is a batch worth waking for.
        const BATCH: u64 = RING_WORDS as u64 / 4;
        let is_batch = boundary / BATCH != self.sealed / BATCH;
        self.sealed = boundary;
        self.lane[SEALED].store(boundary, Release);
        if is_batch {
            self.hub.ring();
        }
    }

    #[cold]
    fn carry(&mut self, flight: Entry) -> Option<Entry> {
        let mut room = [0; Message::ROOM];
        let mut message = self.recall(flight, &mut room)?;
        (message.tally.count, message.tally.ps) = (0, 0);
        self.ground(flight);
        self.append(&message)
    }

    #[cold]
    fn wait_for_room(&mut self, end: u64) -> bool {
        const SUSPICIOUS: Duration = Duration::from_millis(200);
        const HOPELESS: Duration = Duration::from_secs(10);
        let mut last_beat = None;
        loop {
            self.read = self.lane[READ].load(Acquire).min(self.sealed);
            if end - self.read <= RING_WORDS as u64 {
                return true;
            }
            if self.hub.is_closed() || self.lane[DISMISSED].load(Relaxed) != 0 {
                return false;
            }
            let beat = self.hub.heartbeat();
            last_beat =
                last_beat.filter(|&(known, _)| known == beat).or(Some((beat, Instant::now())));
            let silence = last_beat.map_or(Duration::ZERO, |(_, since)| since.elapsed());
            // A command that is only stopped or slow is waited for, since records would be lost.
            if silence > SUSPICIOUS
                && !Hub::is_attended(self.hub.folder()).unwrap_or(silence < HOPELESS)
            {
                self.hub.close();
            }
            self.hub.ring();
            std::thread::sleep(Duration::from_micros(if silence > SUSPICIOUS {
                20_000
            } else {
                100
            }));
        }
    }
}
