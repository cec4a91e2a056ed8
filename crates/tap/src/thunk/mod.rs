//! The exported names, and the assembly that makes forwarding independent of signatures.
//!
//! A stub puts its symbol's id in a scratch register and jumps to `enter`, which saves the argument
//! registers and calls [`route`](crate::route::route). That either names a function, to which
//! `enter` jumps with registers and stack as they were, or has made the call through `forward`, in
//! which case `enter` returns the results. Both have unwind information, so exceptions, debuggers
//! and profilers get through.

#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
#[macro_use]
mod arch;

pub use arch::{ARGUMENT_REGISTERS, forward};
use vitrum_abi::{Convention, Passed};

/// A call's registers. The assembly knows the offsets.
#[repr(C, align(16))]
pub struct Registers {
    /// At 0. The first four come back as results.
    pub floats: [[u64; 2]; 8],
    /// At 128: the argument registers, then the one that variadic or aggregate calls also use. The
    /// first two come back as results.
    pub integers: [u64; 10],
    /// At 208: the first argument on the stack.
    pub stack: *const u64,
    /// At 216.
    pub return_address: usize,
}

/// What `forward` gets back.
#[repr(C, align(16))]
#[derive(Default)]
pub struct Results {
    pub floats: [[u64; 2]; 4],
    /// At 64.
    pub integers: [u64; 2],
}

const _: () =
    assert!(size_of::<Registers>() == 224 && std::mem::offset_of!(Registers, stack) == 208);

impl Registers {
    pub fn passed(&self, convention: Convention) -> Passed<'_> {
        Passed {
            registers: &self.integers[..ARGUMENT_REGISTERS],
            floats: &self.floats,
            stack: self.stack,
            convention,
        }
    }

    pub fn set_results(&mut self, results: &Results) {
        self.floats[..4].copy_from_slice(&results.floats);
        self.integers[..2].copy_from_slice(&results.integers);
    }
}

/// Whether `address` is where a function that `forward` has called returns to.
pub fn is_in_forward(address: usize) -> bool {
    unsafe extern "C" {
        safe static vitrum_tap_forwarded: u8;
    }
    address == (&raw const vitrum_tap_forwarded).addr()
}

/// Only naked functions are exported from a Rust library; symbols of `global_asm!` are not.
#[allow(non_snake_case, reason = "oneMKL has names in upper case")]
mod stubs {
    include!(concat!(env!("OUT_DIR"), "/stubs.rs"));
}
