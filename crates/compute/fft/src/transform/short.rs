//! Transforms of one or two kernels, which cannot afford the general way.

use crate::kernels::{Leaves, Merges};

/// It points to the tables of the transform that made it.
#[derive(Clone, Copy)]
pub(crate) enum Short {
    Leaf(Leaves),
    InRegisters(Merges),
    TwoStages(Leaves, Merges),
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
                Self::Leaf(leaves) => (leaves.entry)(leaves, from, to),
                Self::InRegisters(merges) => (merges.entry)(merges, from, to),
                Self::TwoStages(leaves, merges) => {
                    (leaves.entry)(leaves, from, work);
                    (merges.entry)(merges, work, to);
                }
            }
        }
    }
}
