//! When each line or routine was in its calls, in bounded memory.

use std::collections::BTreeMap;

use compact_str::CompactString;
use foldhash::HashMap;

const MAX_TRACKS: usize = 1000;
const MAX_BARS: usize = 128;

/// Some calls that began at about the same time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bar {
    /// Since 1970.
    pub span_ns: [u64; 2],
    /// How much of that was in the calls.
    pub ns: f64,
}

/// Bars by the slot of time that they begin in. Slots double in length whenever there are too many.
#[derive(Debug, Default)]
struct Track {
    slot_bits: u32,
    bars: BTreeMap<u64, Bar>,
}

impl Track {
    fn put(&mut self, bar: Bar) {
        let [start, end] = bar.span_ns;
        let known = self.bars.entry(start >> self.slot_bits).or_insert(Bar { ns: 0.0, ..bar });
        known.span_ns = [known.span_ns[0].min(start), known.span_ns[1].max(end)];
        known.ns += bar.ns;
    }

    fn add(&mut self, bar: Bar) {
        self.put(bar);
        while self.bars.len() > MAX_BARS {
            self.slot_bits += 2;
            std::mem::take(&mut self.bars).into_values().for_each(|bar| self.put(bar));
        }
    }
}

/// By `FILE:LINE`, or for a call without one by its routine.
#[derive(Debug, Default)]
pub(crate) struct Activity(HashMap<CompactString, Track>);

impl Activity {
    pub fn add(&mut self, name: &str, bar: Bar) {
        if let Some(track) = self.0.get_mut(name) {
            track.add(bar);
        } else if self.0.len() < MAX_TRACKS {
            self.0.entry(name.into()).or_default().add(bar);
        }
    }

    pub fn merge(&mut self, later: Self) {
        for (name, track) in later.0 {
            track.bars.into_values().for_each(|bar| self.add(&name, bar));
        }
    }

    pub fn tracks(&self) -> impl Iterator<Item = (&str, Vec<Bar>)> {
        self.0.iter().map(|(name, track)| (name.as_str(), track.bars.values().copied().collect()))
    }
}
