//! Buffers that each thread keeps, so that a warm call allocates nothing.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use bytemuck::{Pod, cast_slice_mut};

use crate::tuning::cache::{LINE_BYTES, WAY_BYTES};
use crate::tuning::memory::{
    HUGE_PAGE_BYTES, MAX_KEPT_FFT_BYTES, MAX_KEPT_WORKSPACE_BYTES, MAX_STACK_BYTES,
    SMALL_BUFFER_BYTES,
};

/// The buffers that one thread may need at the same time.
#[derive(Clone, Copy)]
pub enum Slot {
    /// A product's packed operands.
    Operands,
    /// A product's staged output, its partial sums, or a packed B that other threads read too.
    Output,
    /// Complex operands as real ones, or narrow ones as words.
    Converted,
    /// A diagonal block of a symmetric matrix.
    Diagonal,
    /// The copy that a factorization's or a triangle's leaf works on.
    Leaf,
    /// The padded vectors of a matrix-vector operation.
    Vectors,
    /// The lines that a Fourier transform is working on.
    Lines,
    /// A spectrum between two passes of a transform.
    Spectrum,
    /// A [`Workspace`](crate::Workspace) that the caller's memory was too small for.
    Workspace,
    /// A second one, for a need that shows only while the first is in use.
    Overflow,
    /// The Rust API's copies of operands that an algorithm would overwrite.
    Copies,
}

impl Slot {
    /// A buffer for more is freed after its call, so that one huge problem does not pin memory.
    #[inline(always)]
    fn max_kept_bytes(self) -> usize {
        match self {
            Self::Workspace | Self::Overflow | Self::Copies | Self::Vectors => {
                MAX_KEPT_WORKSPACE_BYTES
            }
            Self::Lines | Self::Spectrum => MAX_KEPT_FFT_BYTES,
            // The block sizes bound these, whatever the problem.
            _ => usize::MAX,
        }
    }
}

struct Buffer {
    start: NonNull<u8>,
    layout: Layout,
    /// How many bytes at the start are known to be initialised.
    initialised: usize,
}

impl Buffer {
    #[cold]
    fn new(bytes: usize) -> Option<Self> {
        let (size, align) = match bytes {
            ..=SMALL_BUFFER_BYTES => (SMALL_BUFFER_BYTES, WAY_BYTES),
            _ => (bytes.checked_next_multiple_of(HUGE_PAGE_BYTES)?, HUGE_PAGE_BYTES),
        };
        let layout = Layout::from_size_align(size, align).ok()?;
        // SAFETY: the size is not zero.
        let start = NonNull::new(unsafe { alloc::alloc(layout) })?;
        let buffer = Self { start, layout, initialised: 0 };
        #[cfg(target_os = "linux")]
        buffer.advise(libc::MADV_HUGEPAGE);
        Some(buffer)
    }

    #[cfg(target_os = "linux")]
    fn advise(&self, advice: libc::c_int) {
        if self.layout.align() == HUGE_PAGE_BYTES {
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

const SLOTS: usize = Slot::Copies as usize + 1;

thread_local! {
    static BUFFERS: [Cell<Option<Buffer>>; SLOTS] = const { [const { Cell::new(None) }; SLOTS] };
    /// Whether a [`Reserve`] is standing in for the thread's buffers.
    static KEEPS_ALL: Cell<bool> = const { Cell::new(false) };
}

/// The slots whose size depends on the problem.
const UNBOUNDED: [Slot; 5] =
    [Slot::Lines, Slot::Spectrum, Slot::Workspace, Slot::Overflow, Slot::Copies];

/// Buffers that a caller owns, and that are therefore kept at any size.
#[derive(Default)]
pub struct Reserve([Option<Buffer>; UNBOUNDED.len()]);

// SAFETY: it owns its buffers, which are plain memory.
unsafe impl Send for Reserve {}
// SAFETY: a shared reference reaches only their sizes.
unsafe impl Sync for Reserve {}

impl Reserve {
    /// Runs `work` with these buffers in place of the thread's own.
    pub fn lend<R>(&mut self, work: impl FnOnce() -> R) -> R {
        struct Loan<'a>(&'a mut Reserve, bool);
        impl Drop for Loan<'_> {
            fn drop(&mut self) {
                self.0.exchange();
                KEEPS_ALL.set(self.1);
            }
        }
        self.exchange();
        let _loan = Loan(self, KEEPS_ALL.replace(true));
        work()
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().flatten().map(|buffer| buffer.layout.size()).sum()
    }

    fn exchange(&mut self) {
        _ = BUFFERS.try_with(|buffers| {
            for (own, slot) in self.0.iter_mut().zip(UNBOUNDED) {
                *own = buffers[slot as usize].replace(own.take());
            }
        });
    }
}

/// The use of a slot's buffer.
pub struct Lease {
    buffer: Buffer,
    slot: Slot,
    bytes: usize,
}

impl Lease {
    /// `None` if memory is short.
    #[inline(always)]
    pub fn new(slot: Slot, bytes: usize) -> Option<Self> {
        // While its thread is ending there is no kept buffer, and each call makes its own.
        let kept = BUFFERS.try_with(|buffers| buffers[slot as usize].take()).ok().flatten();
        let buffer = kept.filter(|it| it.layout.size() >= bytes).or_else(|| Buffer::new(bytes))?;
        Some(Self { buffer, slot, bytes })
    }

    /// The elements, which hold zeros or whatever an earlier call left.
    #[inline]
    pub fn slice<T: Pod>(&mut self) -> &mut [T] {
        let Buffer { start, initialised, .. } = &mut self.buffer;
        // SAFETY: the buffer has these bytes. Kernels leave only numbers in those that they write.
        unsafe {
            if *initialised < self.bytes {
                start.add(*initialised).write_bytes(0, self.bytes - *initialised);
                *initialised = self.bytes;
            }
            cast_slice_mut(std::slice::from_raw_parts_mut(start.as_ptr(), self.bytes))
        }
    }

    /// Where a build with debug assertions looks for an overrun, by generated code too.
    #[inline(always)]
    fn canary(&self) -> Option<NonNull<[u8; LINE_BYTES]>> {
        let fits = cfg!(debug_assertions) && self.buffer.layout.size() - self.bytes >= LINE_BYTES;
        // SAFETY: this is within the buffer.
        fits.then(|| unsafe { self.buffer.start.add(self.bytes) }.cast())
    }

    /// Keeps the buffer for the thread's next call. Merely dropping the lease frees it.
    #[inline(always)]
    pub fn give_back(self) {
        let Self { buffer, slot, bytes } = self;
        if bytes <= slot.max_kept_bytes() || KEEPS_ALL.get() {
            _ = BUFFERS.try_with(|buffers| buffers[slot as usize].set(Some(buffer)));
        }
    }
}

/// Runs `work` with `count` elements that start at a cache line and are not initialised. `None`, with
/// nothing run, if memory is short.
#[inline]
pub fn with<T, R>(slot: Slot, count: usize, work: impl FnOnce(*mut T) -> R) -> Option<R> {
    const CANARY: [u8; LINE_BYTES] = [0xa5; _];
    let lease = Lease::new(slot, count.checked_mul(size_of::<T>())?)?;
    // SAFETY: the canary is within the buffer, and is written before it is read.
    lease.canary().inspect(|place| unsafe { place.write(CANARY) });
    let result = work(lease.buffer.start.as_ptr().cast());
    // SAFETY: as above.
    assert!(lease.canary().is_none_or(|place| unsafe { place.read() } == CANARY), "buffer overrun");
    lease.give_back();
    Some(result)
}

/// As [`with`], but on the stack if that suffices, since a short call would feel the look-up of its thread's
/// buffer. The frame is large, so a recursive function must not inline this.
#[inline(always)]
pub fn with_nearest<T, R>(slot: Slot, count: usize, work: impl FnOnce(*mut T) -> R) -> Option<R> {
    #[repr(align(64))]
    struct Stack(MaybeUninit<[u8; MAX_STACK_BYTES]>);
    let (mut stack, mut lease) = (Stack(MaybeUninit::uninit()), None);
    let start = match count.checked_mul(size_of::<T>())? {
        ..=MAX_STACK_BYTES => stack.0.as_mut_ptr().cast(),
        bytes => lease.insert(Lease::new(slot, bytes)?).buffer.start.as_ptr().cast(),
    };
    let result = work(start);
    if let Some(lease) = lease {
        lease.give_back();
    }
    Some(result)
}

/// The same, with a slice of zeros.
#[inline(always)]
pub fn with_zeros<T: Pod, R>(
    slot: Slot,
    count: usize,
    work: impl FnOnce(&mut [T]) -> R,
) -> Option<R> {
    // SAFETY: the buffer holds the elements, and zeros are valid ones.
    with_nearest(slot, count, |start: *mut T| unsafe {
        start.write_bytes(0, count);
        work(std::slice::from_raw_parts_mut(start, count))
    })
}
