//! Exact kernels, for the small products that a program keeps repeating.
//!
//! Each thread counts the shapes that it has seen of late. The first shapes to be repeated often
//! enough get kernels, until the memory for them is spent; the rest stay on the general kernels.

use std::cell::Cell;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU64, AtomicUsize};

use vitrum_base::tuning::jit::{CALLS_BEFORE_EXACT, MAX_EXACT_BYTES};
use vitrum_service::process;

use crate::memory::PAGE;
use crate::{ExactKernel, Shape, cache, x86};

/// No kernel is larger.
pub(crate) const MAX_KERNEL_BYTES: usize = 32 << 10;

/// Written once: the code, and then the key.
struct Slot {
    key: AtomicU64,
    code: AtomicPtr<u8>,
}

const BUCKETS: usize = 1024;
static TABLE: [[Slot; 2]; BUCKETS] = [const {
    [const { Slot { key: AtomicU64::new(0), code: AtomicPtr::new(std::ptr::null_mut()) } }; 2]
}; BUCKETS];
static BYTES: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static COUNTS: [Cell<(u64, u32)>; 64] = const { [const { Cell::new((0, 0)) }; 64] };
}

#[inline(always)]
fn bucket(key: u64) -> usize {
    // The golden ratio spreads keys that differ in few bits.
    (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - BUCKETS.ilog2())) as usize
}

/// The shape's kernel, if it has one yet.
///
/// Whoever calls it answers for the CPU having the unit, and for `T` being the precision's type.
#[inline(always)]
pub fn exact_kernel<T>(shape: &Shape) -> Option<ExactKernel<T>> {
    let key = shape.key()?;
    let slot = TABLE[bucket(key)].iter().find(|slot| slot.key.load(Acquire) == key)?;
    // SAFETY: a slot with a key holds published code with this signature.
    Some(unsafe { std::mem::transmute::<*mut u8, ExactKernel<T>>(slot.code.load(Relaxed)) })
}

/// Counts a call of a shape that has no kernel, and makes one if this is the call to do it.
#[inline(always)]
pub fn count_call(shape: &Shape) {
    let Some(key) = shape.key() else { return };
    let is_hot = COUNTS.with(|counts| {
        let place = &counts[bucket(key) % counts.len()];
        // A rival wears the count down slowly, so that of two that take turns one gets through.
        let (key, count) = match place.get() {
            (held, count) if held == key => (key, count + 2),
            (held, count) if count > 0 => (held, count - 1),
            _ => (key, 2),
        };
        let is_hot = count >= 2 * CALLS_BEFORE_EXACT;
        place.set((key, if is_hot { 0 } else { count }));
        is_hot
    });
    if is_hot {
        promote(*shape, key);
    }
}

#[cold]
fn promote(shape: Shape, key: u64) {
    let slots = &TABLE[bucket(key)];
    let free = || {
        let wanted = slots.iter().all(|slot| slot.key.load(Relaxed) != key);
        let wanted = wanted && BYTES.load(Relaxed) + MAX_KERNEL_BYTES <= MAX_EXACT_BYTES;
        slots.iter().find(|slot| wanted && slot.key.load(Relaxed) == 0)
    };
    // Asked first without the lock, which a full table should not keep taking.
    if cache::is_forbidden() || free().is_none() {
        return;
    }
    process::exclusive(|| {
        let Some(slot) = free() else { return };
        if let Some(code) = cache::create(&shape, || x86::generate_exact(&shape)) {
            BYTES.fetch_add(code.len().next_multiple_of(PAGE), Relaxed);
            slot.code.store(code.as_ptr().cast_mut(), Relaxed);
            slot.key.store(key, Release);
        }
    });
}
