//! The program's end of a lane.

use std::io;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::{Duration, Instant};

use super::hub::Hub;
use super::lane::*;
use super::mapping::Mapping;
use super::message::Message;

/// One thread's way to the command.
pub struct Writer<'a> {
    hub: &'a Hub,
    lane: Mapping,
    written: u64,
    /// What the command had read when last asked, which spares its cache line.
    read: u64,
    flights: usize,
}

impl<'a> Writer<'a> {
    /// How many calls can be in flight.
    pub const MOST_FLIGHTS: usize = MOST_FLIGHTS;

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
        Ok(Self { hub, lane, written: 0, read: 0, flights: 0 })
    }

    /// Notes a call that is about to run, in case it never returns. Calls nest.
    #[inline]
    pub fn take_off(&mut self, call: &Message) {
        if self.flights < MOST_FLIGHTS {
            let slot = &self.lane[FLIGHTS + self.flights * FLIGHT_WORDS..][..FLIGHT_WORDS];
            call.write(|at| &slot[at]);
        }
        self.flights += 1;
        self.publish();
    }

    /// Ends the innermost call in flight, with this message in its place.
    #[inline]
    pub fn land(&mut self, outcome: Option<&Message>) {
        outcome.into_iter().for_each(|message| self.append(message));
        self.flights = self.flights.saturating_sub(1);
        self.publish();
    }

    /// Ends the innermost call in flight, which was left by `longjmp` or an exception.
    pub fn abandon(&mut self) {
        let mut buffers = Default::default();
        let innermost = self.flights.checked_sub(1).filter(|&at| at < MOST_FLIGHTS);
        let call = innermost.and_then(|at| {
            Message::read(
                |word| self.lane[FLIGHTS + at * FLIGHT_WORDS + word].load(Relaxed),
                FLIGHT_WORDS,
                &mut buffers,
            )
        });
        self.land(call.as_ref());
    }

    /// Sends a message. If the ring is full, this waits for the command for as long as it lives.
    pub fn send(&mut self, message: &Message) {
        self.append(message);
        self.publish();
    }

    #[inline]
    fn publish(&self) {
        self.lane[STATE]
            .store(self.written << FLIGHT_BITS | self.flights.min(MOST_FLIGHTS) as u64, Release);
    }

    #[inline]
    fn append(&mut self, message: &Message) {
        let Some(size) = message.size() else { return self.hub.count_lost() };
        let end = self.written + size as u64;
        if end - self.read > RING_WORDS as u64 && !self.wait_for_room(end) {
            return self.hub.count_lost();
        }
        let ring = &self.lane[RING..][..RING_WORDS];
        message.write(|at| &ring[(self.written as usize + at) % RING_WORDS]);
        // The command sleeps until there is a batch worth waking for.
        const BATCH: u64 = RING_WORDS as u64 / 4;
        if end / BATCH != self.written / BATCH {
            self.hub.ring();
        }
        self.written = end;
    }

    #[cold]
    fn wait_for_room(&mut self, end: u64) -> bool {
        const SUSPICIOUS: Duration = Duration::from_millis(200);
        const HOPELESS: Duration = Duration::from_secs(10);
        let mut last_beat = None;
        loop {
            self.read = self.lane[READ].load(Acquire).min(self.written);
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
