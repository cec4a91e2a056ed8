//! Working memory, kept for each thread so that a warm call allocates nothing.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ptr::NonNull;

/// Buffers that one thread may need at the same time.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    /// A product's packed operands.
    Operands,
    /// A product's staged output, its partial sums, or a packed B that other threads read too.
    Output,
    /// Complex operands as real ones, or narrow ones as words.
    Converted,
    /// A diagonal block of a symmetric matrix.
    Diagonal,
    /// The parts of a block reflector.
    Reflector,
    /// The copy that a factorization's or a triangle's leaf works on.
    Leaf,
}

/// Threads that only ever multiply small matrices stay with a buffer of this size.
const SMALL: usize = 128 << 10;
/// In a huge page a packed block has no TLB misses, and spreads evenly over the L2 cache's sets.
const HUGE_PAGE: usize = 2 << 20;

struct Buffer {
    start: NonNull<u8>,
    layout: Layout,
}

impl Buffer {
    #[cold]
    fn new(bytes: usize) -> Option<Self> {
        let (size, align) = match bytes {
            ..=SMALL => (SMALL, 4096),
            _ => (bytes.checked_next_multiple_of(HUGE_PAGE)?, HUGE_PAGE),
        };
        let layout = Layout::from_size_align(size, align).ok()?;
        // SAFETY: the size is not zero.
        let start = NonNull::new(unsafe { alloc::alloc(layout) })?;
        let buffer = Self { start, layout };
        #[cfg(target_os = "linux")]
        buffer.advise(libc::MADV_HUGEPAGE);
        Some(buffer)
    }

    #[cfg(target_os = "linux")]
    fn advise(&self, advice: libc::c_int) {
        if self.layout.align() == HUGE_PAGE {
            // SAFETY: whole pages that are ours, and hold nothing of value. A refusal does no harm.
            unsafe { libc::madvise(self.start.as_ptr().cast(), self.layout.size(), advice) };
        }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // The allocator may keep the addresses, but should not keep the pages.
        #[cfg(target_os = "linux")]
        self.advise(libc::MADV_DONTNEED);
        // SAFETY: allocated in `new` with this layout.
        unsafe { alloc::dealloc(self.start.as_ptr(), self.layout) }
    }
}

thread_local! {
    static BUFFERS: [Cell<Option<Buffer>>; 6] = const { [const { Cell::new(None) }; 6] };
}

/// Runs `work` with room for `count` elements, aligned to a page and not initialised. `None`, with
/// nothing run, if memory is short.
#[inline]
pub(crate) fn with<T, R>(
    purpose: Purpose,
    count: usize,
    work: impl FnOnce(*mut T) -> R,
) -> Option<R> {
    let bytes = count * size_of::<T>();
    // While its thread is ending there is no kept buffer, and each call makes its own.
    let kept = BUFFERS.try_with(|buffers| buffers[purpose as usize].take()).ok().flatten();
    let buffer = kept.filter(|it| it.layout.size() >= bytes).or_else(|| Buffer::new(bytes))?;
    let result = work(buffer.start.as_ptr().cast());
    let _ = BUFFERS.try_with(|buffers| buffers[purpose as usize].set(Some(buffer)));
    Some(result)
}
