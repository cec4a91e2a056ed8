//! Reads a live call's arguments out of its registers and stack.
//!
//! Every function here is unsafe in the same way: the call must really have this signature and
//! convention. Null pointers are allowed, since callers pass them for what a routine ignores.

use crate::Signature;
use crate::args::{ABSENT, GRID, Words};
use crate::signature::{Argument, Kind, Place, descriptor};

/// Nothing is mapped below this. Such a word is null, or a number that an unrelated function takes.
pub const LOWEST_ADDRESS: u64 = 4096;

/// What depends on how a library was built.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Convention {
    /// Integers have 64 bits.
    pub wide: bool,
    /// A complex function takes its result's address before its arguments, as Intel's and f2c's do.
    pub result_first: bool,
}

/// A call as it arrived.
#[derive(Clone, Copy)]
pub struct Passed<'a> {
    /// The integer argument registers.
    pub registers: &'a [u64],
    /// The floating-point argument registers.
    pub floats: &'a [[u64; 2]],
    /// The first argument on the stack.
    pub stack: *const u64,
    /// The library's convention.
    pub convention: Convention,
}

impl Passed<'_> {
    #[inline]
    pub(crate) unsafe fn word(&self, index: usize) -> u64 {
        let index = index + usize::from(self.convention.result_first);
        match self.registers.get(index) {
            Some(&word) => word,
            // SAFETY: the module's rule.
            None => unsafe { *self.stack.add(index - self.registers.len()) },
        }
    }

    /// An element of an array of the library's integers.
    #[inline]
    pub(crate) unsafe fn integer(&self, array: u64, index: usize) -> i64 {
        // SAFETY: the module's rule.
        unsafe {
            match self.convention.wide {
                true => (array as *const i64).add(index).read_unaligned(),
                false => (array as *const i32).add(index).read_unaligned().into(),
            }
        }
    }
}

/// The bits of an element of an array of reals.
#[inline]
pub(crate) unsafe fn real(array: u64, index: usize, bytes: usize) -> u64 {
    // SAFETY: the module's rule.
    unsafe {
        match bytes {
            4 => (array as *const u32).add(index).read_unaligned().into(),
            _ => (array as *const u64).add(index).read_unaligned(),
        }
    }
}

fn cblas_letter(number: u32) -> u8 {
    match number {
        101..=102 => b"RC"[number as usize - 101],
        111..=114 => b"NTCR"[number as usize - 111],
        121..=122 => b"UL"[number as usize - 121],
        131..=132 => b"NU"[number as usize - 131],
        141..=142 => b"LR"[number as usize - 141],
        _ => b'?',
    }
}

impl Signature {
    /// Copies the inputs that are logged into `words`.
    ///
    /// # Safety
    /// The call must have this signature.
    #[inline]
    pub unsafe fn capture(&self, passed: &Passed, words: &mut Words) {
        let (bytes, mut absent) = (self.routine.real_bytes(), 0);
        for argument in &self.logged {
            // SAFETY: passed on.
            words[argument.offset] = unsafe {
                match (argument.place, argument.kind) {
                    (Place::Nowhere, _) => b'C'.into(),
                    (Place::FloatRegister(index), _) if bytes == 4 => {
                        passed.floats[index][0] as u32 as u64
                    }
                    (Place::FloatRegister(index), _) => passed.floats[index][0],
                    (Place::Value(at), Kind::Integer) if passed.convention.wide => passed.word(at),
                    (Place::Value(at), Kind::Integer) => passed.word(at) as i32 as u64,
                    (Place::Value(at), _) => cblas_letter(passed.word(at) as u32).into(),
                    (Place::Address(at), kind) => match (passed.word(at), kind) {
                        (..LOWEST_ADDRESS, _) | (_, Kind::Info | Kind::Opaque) => {
                            absent |= 1 << argument.offset;
                            0
                        }
                        (address, Kind::Integer) => passed.integer(address, 0) as u64,
                        (address, Kind::Described(index)) => passed.integer(address, index) as u64,
                        (address, Kind::Letter | Kind::Layout) => {
                            (*(address as *const u8)).to_ascii_uppercase().into()
                        }
                        (address, Kind::Real) => real(address, 0, bytes),
                        (address, Kind::Complex) => {
                            words[argument.offset + 1] = real(address, 1, bytes);
                            real(address, 0, bytes)
                        }
                    },
                }
            };
        }
        (words[ABSENT], words[GRID]) = (absent, 0);
        if self.family == "gemm_batch" {
            // SAFETY: passed on.
            unsafe { crate::cost::capture_batch(self, passed, words) };
        }
    }

    /// Adds LAPACK's `info` to `words`, once the call has returned.
    ///
    /// # Safety
    /// The call must have this signature.
    #[inline]
    pub unsafe fn capture_result(&self, passed: &Passed, words: &mut Words) {
        let Some(info @ Argument { place: Place::Address(at), .. }) = self.info() else { return };
        (words[info.offset], words[ABSENT]) = (0, words[ABSENT] | 1 << info.offset);
        // SAFETY: passed on.
        unsafe {
            if passed.word(*at) >= LOWEST_ADDRESS {
                words[info.offset] = passed.integer(passed.word(*at), 0) as u64;
                words[ABSENT] &= !(1 << info.offset);
            }
        }
    }

    /// The addresses that capturing reads from, but for the arrays of plans and batches.
    ///
    /// # Safety
    /// The call's words must be readable.
    #[inline]
    pub unsafe fn addresses(&self, passed: &Passed) -> impl Iterator<Item = u64> {
        self.logged.iter().filter_map(|argument| match argument.place {
            // SAFETY: passed on.
            Place::Address(at) => Some(unsafe { passed.word(at) }),
            _ => None,
        })
    }

    /// The BLACS context of a distributed call's first matrix.
    ///
    /// # Safety
    /// The call must have this signature.
    pub unsafe fn context(&self, passed: &Passed) -> Option<i64> {
        let first = self.logged.iter().find(|it| matches!(it.kind, Kind::Described(_)))?;
        let Place::Address(at) = first.place else { return None };
        // SAFETY: passed on.
        unsafe {
            (passed.word(at) != 0).then(|| passed.integer(passed.word(at), descriptor::CONTEXT))
        }
    }
}
