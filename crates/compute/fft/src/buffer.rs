//! Where a transform's working memory comes from. It starts at a cache line, and is not initialised.

use std::mem::MaybeUninit;

use vitrum_base::scratch::{self, Slot};
use vitrum_base::tuning::fft::MAX_STACK_BYTES;

/// Runs `work` with `bytes` bytes. `None`, with nothing run, if memory is short.
#[inline(always)]
pub(crate) fn with<R>(slot: Slot, bytes: usize, work: impl FnOnce(*mut u8) -> R) -> Option<R> {
    if bytes <= MAX_STACK_BYTES { Some(on_stack(work)) } else { kept(slot, bytes, work) }
}

/// Runs `work` with [`MAX_STACK_BYTES`].
#[inline(always)]
pub(crate) fn on_stack<R>(work: impl FnOnce(*mut u8) -> R) -> R {
    #[repr(C, align(64))]
    struct Aligned([u8; MAX_STACK_BYTES]);
    let mut buffer = MaybeUninit::<Aligned>::uninit();
    work(buffer.as_mut_ptr().cast())
}

/// Out of line, to keep it from the path of short transforms.
#[inline(never)]
fn kept<R>(slot: Slot, bytes: usize, work: impl FnOnce(*mut u8) -> R) -> Option<R> {
    scratch::with(slot, bytes, work)
}
