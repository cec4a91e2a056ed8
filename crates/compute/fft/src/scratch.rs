//! Working memory, kept for each thread so that a warm call allocates nothing.

use std::cell::Cell;
use std::mem::MaybeUninit;

/// Buffers that one thread may need at the same time.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Lines,
    Spectrum,
}

/// A larger buffer is freed after its call, so that one huge transform does not pin memory.
const MOST_KEPT: usize = 64 << 20;
/// Short transforms cannot afford to look up their thread's buffer.
pub(crate) const MOST_ON_STACK: usize = 3 << 10;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

/// The alignment of every buffer.
pub(crate) const ALIGN: usize = size_of::<CacheLine>();

thread_local! {
    static BUFFERS: [Cell<Vec<CacheLine>>; 2] = const { [const { Cell::new(Vec::new()) }; 2] };
}

/// Runs `work` with `bytes` bytes, which it must write before it reads them. `None`, with nothing
/// run, if memory is short.
#[inline(always)]
pub(crate) fn with<R>(
    purpose: Purpose,
    bytes: usize,
    work: impl FnOnce(*mut u8) -> R,
) -> Option<R> {
    if bytes <= MOST_ON_STACK {
        return Some(on_stack(work));
    }
    with_kept(purpose, bytes, work)
}

/// Runs `work` with [`MOST_ON_STACK`] such bytes.
#[inline(always)]
pub(crate) fn on_stack<R>(work: impl FnOnce(*mut u8) -> R) -> R {
    let mut buffer = MaybeUninit::<[CacheLine; MOST_ON_STACK / ALIGN]>::uninit();
    work(buffer.as_mut_ptr().cast())
}

#[inline(never)]
fn with_kept<R>(purpose: Purpose, bytes: usize, work: impl FnOnce(*mut u8) -> R) -> Option<R> {
    // While its thread is ending there is no kept buffer, and each call makes its own.
    let mut buffer = BUFFERS.try_with(|kept| kept[purpose as usize].take()).unwrap_or_default();
    if buffer.len() * ALIGN < bytes {
        drop(buffer);
        buffer = allocate(bytes.div_ceil(ALIGN))?;
    }
    let result = work(buffer.as_mut_ptr().cast());
    if bytes <= MOST_KEPT {
        let _ = BUFFERS.try_with(|kept| kept[purpose as usize].set(buffer));
    }
    Some(result)
}

#[cold]
fn allocate(lines: usize) -> Option<Vec<CacheLine>> {
    let mut buffer = Vec::new();
    buffer.try_reserve_exact(lines).ok()?;
    buffer.resize(lines, CacheLine([0; _]));
    Some(buffer)
}
