//! Which calls are timed, and what the others are taken to have cost.
//!
//! Reading the clock twice takes longer than a tiny call does. So a short call is timed at random
//! intervals, and those in between are charged the recent mean. One slow sample, as when the thread
//! was preempted, is charged once and not for its whole interval.

use std::ops::{Index as Get, IndexMut};

use vitrum_channel::{Entry, Writer};

/// Every call after one that took this long is timed, which then costs it a few percent at most.
const LONG_PS: u64 = 10_000_000;
/// The first calls of a shape are all timed, since they find the caches cold.
const WARM_UP: u16 = 8;
/// An interval has at most this many calls, and about this much time.
const MOST_SKIPS: u64 = 255;
const MOST_SKIPPED_PS: u64 = 60_000_000;

/// How one shape's calls are sampled.
#[derive(Clone, Copy, Default)]
pub struct Pace {
    estimate_ps: u32,
    skips: u16,
    /// How many short samples there have been.
    samples: u16,
}

impl Pace {
    /// Whether this call goes untimed.
    #[inline(always)]
    pub fn skips(&mut self) -> bool {
        self.skips.checked_sub(1).map(|left| self.skips = left).is_some()
    }

    #[inline(always)]
    pub fn estimate_ps(&self) -> u64 {
        self.estimate_ps.into()
    }

    /// How many calls will go untimed before the next sample.
    pub fn skips_left(&self) -> u64 {
        self.skips.into()
    }

    pub fn time_the_next(&mut self) {
        self.skips = 0;
    }

    /// Takes a sample, and chooses the next with the bits of `random`.
    pub fn learn(&mut self, ps: u64, random: u64) {
        self.skips = 0;
        if ps >= LONG_PS {
            self.samples = 0;
            return;
        }
        self.estimate_ps = match self.samples {
            0 => ps,
            1..WARM_UP => ps.min(self.estimate_ps()),
            _ => blend(self.estimate_ps(), ps),
        } as u32;
        self.samples = self.samples.saturating_add(1);
        let trust = 4 * u64::from(self.samples.saturating_sub(WARM_UP));
        let most = trust.min(MOST_SKIPS).min(MOST_SKIPPED_PS / self.estimate_ps().max(1));
        self.skips = (random % (most + 1)) as u16;
    }
}

/// A moving mean, which a sample far above it moves only a little.
fn blend(mean_ps: u64, ps: u64) -> u64 {
    (7 * mean_ps + ps.min(2 * mean_ps + 20_000)) / 8
}

/// What timing adds to a call on one thread. It is measured beside the calls, in the same state.
#[derive(Default)]
pub struct Overhead {
    ps: u64,
    uses: u64,
}

impl Overhead {
    /// Whether it should be measured before this call.
    pub fn is_due(&mut self) -> bool {
        self.uses += 1;
        self.uses <= WARM_UP.into() || self.uses.is_multiple_of(8)
    }

    pub fn learn(&mut self, ns: u64) {
        self.ps = match self.uses {
            1 => 1000 * ns,
            uses if uses <= WARM_UP.into() => self.ps.min(1000 * ns),
            _ => blend(self.ps, 1000 * ns),
        };
    }

    /// A call's own time, given what the clock said. It is never nothing.
    pub fn net_ps(&self, ns: u64) -> u64 {
        ns.saturating_mul(1000).saturating_sub(self.ps).max(1000)
    }
}

/// What a thread remembers of one site and shape.
#[derive(Clone, Copy, Default)]
pub struct Slot {
    fingerprint: u64,
    /// Where its calls are being added up, and how those went.
    pub entry: Entry,
    pub outcome: u64,
    pub pace: Pace,
}

/// Twice as many as a lane has open entries.
const SLOTS: usize = 4096;

#[inline(always)]
fn home(fingerprint: u64) -> usize {
    (fingerprint >> (u64::BITS - SLOTS.ilog2())) as usize
}

/// Finds a slot by its fingerprint, in one of two places. A shape that is pushed out only starts anew.
pub struct Index(Box<[Slot; SLOTS]>);

impl Index {
    pub fn new() -> Option<Self> {
        let mut slots = Vec::new();
        slots.try_reserve_exact(SLOTS).ok()?;
        slots.resize(SLOTS, Slot::default());
        slots.try_into().ok().map(Self)
    }

    #[inline(always)]
    pub fn find(&self, fingerprint: u64) -> Option<usize> {
        let first = home(fingerprint);
        if self[first].fingerprint == fingerprint {
            return Some(first);
        }
        (self[first ^ 1].fingerprint == fingerprint).then_some(first ^ 1)
    }

    /// Finds the slot, or makes one.
    pub fn claim(&mut self, fingerprint: u64, writer: &Writer) -> usize {
        self.find(fingerprint).unwrap_or_else(|| {
            let first = home(fingerprint);
            let place = if writer.is_open(self[first].entry) { first ^ 1 } else { first };
            self[place] = Slot { fingerprint, ..Slot::default() };
            place
        })
    }
}

impl Get<usize> for Index {
    type Output = Slot;

    #[inline(always)]
    fn index(&self, place: usize) -> &Slot {
        &self.0[place % SLOTS]
    }
}

impl IndexMut<usize> for Index {
    #[inline(always)]
    fn index_mut(&mut self, place: usize) -> &mut Slot {
        &mut self.0[place % SLOTS]
    }
}
