//! The assembly that makes forwarding independent of signatures.
//!
//! A stub puts its number in a scratch register and jumps to `enter`, which saves the argument
//! registers and calls [`route`](crate::route::route). That either names a function, to which
//! `enter` jumps with registers and stack as they were, or has made the call through `forward`, in
//! which case `enter` returns the results. Both have unwind information, so exceptions, debuggers
//! and profilers get through.

#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
mod arch;

use std::mem::offset_of;
use std::sync::atomic::AtomicUsize;

pub use arch::{ARGUMENT_REGISTERS, STUB_BYTES, forward, thread_word};
use vitrum_routines::{Convention, Passed};

/// oneMKL takes about 30,000 with all its spellings, and a copy of OpenBLAS about 5,000.
pub const STUBS: usize = 1 << 16;

/// For each stub, a return address and a function. A call from there jumps to that at once, so that a
/// library that wraps another does not pay for the tap twice.
pub static SHORTCUTS: [[AtomicUsize; 2]; STUBS] =
    [const { [const { AtomicUsize::new(0) }; 2] }; STUBS];

// The thread-local word behind `thread_word`.
std::arch::global_asm!(
    ".pushsection .tbss, \"awT\", @nobits",
    ".p2align 3",
    ".globl vitrum_tap_thread",
    ".hidden vitrum_tap_thread",
    "vitrum_tap_thread:",
    ".zero 8",
    ".popsection",
);

unsafe extern "C" {
    safe static vitrum_tap_stubs: u8;
    safe static vitrum_tap_forwarded: u8;
}

/// A call's registers, just below its arguments on the stack. The assembly knows the offsets.
#[repr(C)]
pub struct Registers {
    /// What `forward` got back.
    pub results: Results,
    /// At 80.
    pub floats: [[u64; 2]; 8],
    /// At 208.
    pub integers: [u64; ARGUMENT_REGISTERS],
    /// The register that variadic or aggregate calls also use.
    extra: u64,
    /// Tells this call from every other of its thread.
    pub ticket: u64,
    frame_pointer: usize,
    pub return_address: usize,
}

#[repr(C)]
pub struct Results {
    pub floats: [[u64; 2]; 4],
    /// At 64.
    pub integers: [u64; 2],
}

impl Registers {
    /// The registers and the stack as one array.
    #[inline(always)]
    pub fn words(&self) -> *const u64 {
        std::ptr::with_exposed_provenance(std::ptr::from_ref(self).expose_provenance())
    }

    /// Where an argument word is in [`Self::words`].
    pub fn index_of_word(word: usize) -> usize {
        match word.checked_sub(ARGUMENT_REGISTERS) {
            None => offset_of!(Self, integers) / 8 + word,
            Some(on_stack) => size_of::<Self>() / 8 + on_stack,
        }
    }

    pub fn index_of_float(register: usize) -> usize {
        offset_of!(Self, floats) / 8 + 2 * register
    }

    #[inline]
    pub fn passed(&self, convention: Convention) -> Passed<'_> {
        let stack = self.words().wrapping_add(size_of::<Self>() / 8);
        Passed { registers: &self.integers, floats: &self.floats, stack, convention }
    }
}

/// Whether `address` is where a function that `forward` has called returns to.
#[inline]
pub fn is_in_forward(address: usize) -> bool {
    address == (&raw const vitrum_tap_forwarded).addr()
}

pub fn first_stub() -> usize {
    (&raw const vitrum_tap_stubs).addr()
}
