//! What watching costs a thread, for the report's headline.

use crate::run;

/// The sum goes to the hub in amounts of this size, since all threads share that word.
const LUMP_PS: u64 = 20_000_000;
/// A counted call's cost is measured again after this many samples.
const SAMPLES_PER_REHEARSAL: u32 = 256;

#[derive(Default)]
pub struct Expense {
    unsent_ps: u64,
    /// What the quick path takes, by the latest rehearsal.
    pub quick_ps: u64,
    samples: u32,
}

impl Expense {
    pub fn add(&mut self, ps: u64) {
        self.unsent_ps = self.unsent_ps.saturating_add(ps);
        if self.unsent_ps >= LUMP_PS {
            charge(std::mem::take(&mut self.unsent_ps) / 1000);
        }
    }

    /// Whether the quick path should be rehearsed at this sample.
    pub fn is_due(&mut self) -> bool {
        self.samples = self.samples.wrapping_add(1);
        self.samples % SAMPLES_PER_REHEARSAL == 1
    }
}

/// Counts time that the tap has taken from the program.
pub fn charge(ns: u64) {
    run::hub().inspect(|hub| hub.add_expense(ns));
}
