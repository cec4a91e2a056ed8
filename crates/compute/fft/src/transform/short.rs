//! Transforms of one or two kernels, which cannot afford the general way.

use crate::kernels::{Entry, Leaves, Merges};

/// It points to the tables of the transform that made it.
#[derive(Clone, Copy)]
pub(crate) enum Short {
    Leaf(Entry<Leaves>, Leaves),
    InRegisters(Entry<Merges>, Merges),
    TwoStages(Entry<Leaves>, Leaves, Entry<Merges>, Merges),
}

// SAFETY: the tables never change.
unsafe impl Send for Short {}
// SAFETY: likewise.
unsafe impl Sync for Short {}

impl Short {
    /// Never panics.
    ///
    /// # Safety
    /// The transform is alive. The lines have its length, and are equal or apart. `work` has room
    /// for the rows, and is apart from the input.
    #[inline(always)]
    pub unsafe fn run(&self, from: *const u8, work: *mut u8, to: *mut u8) {
        // SAFETY: passed on.
        unsafe {
            match self {
                Self::Leaf(entry, leaves) => entry(leaves, from, to),
                Self::InRegisters(entry, merges) => entry(merges, from, to),
                Self::TwoStages(first, leaves, second, merges) => {
                    first(leaves, from, work);
                    second(merges, work, to);
                }
            }
        }
    }
}
