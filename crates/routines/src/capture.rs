//! Reads a live call's arguments out of its registers and stack.
//!
//! Every function here is unsafe in the same way: the call must really have this signature and
//! convention. Null pointers are allowed, since callers pass them for what a routine ignores.

use crate::Signature;
use crate::arguments::cblas_letter;
use crate::captured::{ABSENT, GRID, Words};
use crate::signature::{Kind, Place, descriptor};

/// Nothing is mapped below this. Such a word is null, or a number that an unrelated function takes.
pub const LOWEST_ADDRESS: u64 = 4096;

/// A grouped batch's sizes are in arrays, so its work is summed at once and ends its record.
pub(crate) const BATCH_WORDS: usize = 2;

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

impl Signature {
    /// Copies the inputs that are logged into `words`.
    ///
    /// # Safety
    /// The call must have this signature.
    #[inline]
    pub unsafe fn capture(&self, passed: &Passed, words: &mut Words) {
        let (bytes, mut absent) = (self.routine.element().real_bytes, 0);
        for argument in &self.logged {
            // SAFETY: passed on.
            words[argument.offset] = unsafe {
                match (argument.place, argument.kind) {
                    (Place::Nowhere, _) => b'C'.into(),
                    (Place::Returned, _) => {
                        absent |= 1 << argument.offset;
                        0
                    }
                    (Place::FloatRegister(index), _) if bytes == 4 => {
                        passed.floats[index][0] as u32 as u64
                    }
                    (Place::FloatRegister(index), _) => passed.floats[index][0],
                    (Place::Value(at), Kind::Integer) if passed.convention.wide => passed.word(at),
                    (Place::Value(at), Kind::Integer) => passed.word(at) as i32 as u64,
                    (Place::Value(at), kind)
                        if self.spelling.is_cblas()
                            || self.spelling.is_lapacke() && kind == Kind::Layout =>
                    {
                        cblas_letter(passed.word(at) as u32).unwrap_or(b'?').into()
                    }
                    (Place::Value(at), _) => (passed.word(at) as u8).to_ascii_uppercase().into(),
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
        if self.routine.stem == "gemm_batch" {
            // SAFETY: passed on.
            unsafe { self.capture_batch(passed, words) };
        }
    }

    /// Sums a grouped batch's operations and elements. This runs for every call, so it is written
    /// out here and does not ask for each group's entry.
    ///
    /// # Safety
    /// The call must have this signature.
    unsafe fn capture_batch(&self, passed: &Passed, words: &mut Words) {
        let groups = self.args(words).and_then(|args| args.size("groups")).unwrap_or(0);
        let (parts, bytes) = (self.routine.element().parts(), self.routine.element().real_bytes);
        let mut work = [0u64; BATCH_WORDS];
        // SAFETY: passed on. Each of these arrays has an element for each group.
        unsafe {
            let [alpha, sizes @ ..] = ["alpha", "m", "n", "k", "group_size"]
                .map(|name| self.word_of("", name).map_or(0, |at| passed.word(at)));
            for group in (0..groups).take_while(|_| alpha != 0 && !sizes.contains(&0)) {
                let [m, n, k, count] =
                    sizes.map(|array| passed.integer(array, group).max(0) as u64);
                let magnitude = |part| real(alpha, group * parts + part, bytes) << (65 - 8 * bytes);
                let scaled = u64::from((0..parts).any(|part| magnitude(part) != 0));
                let product =
                    |factors: &[u64]| factors.iter().fold(count, |all, &it| all.saturating_mul(it));
                work[0] = work[0].saturating_add(product(&[2 * scaled, m, n, k]));
                work[1] = [[m, k], [k, n], [m, n]]
                    .iter()
                    .fold(work[1], |all, it| all.saturating_add(product(it)));
            }
        }
        words[self.record_words - BATCH_WORDS..self.record_words].copy_from_slice(&work);
    }

    /// Adds LAPACK's `info` to `words`, once the call has returned the word `returned`.
    ///
    /// # Safety
    /// The call must have this signature.
    #[inline]
    pub unsafe fn capture_result(&self, passed: &Passed, returned: u64, words: &mut Words) {
        let Some(info) = self.info() else { return };
        // SAFETY: passed on.
        let value = unsafe {
            match info.place {
                Place::Address(at) => {
                    (passed.word(at) >= LOWEST_ADDRESS).then(|| passed.integer(passed.word(at), 0))
                }
                _ => Some((returned as i32).into()),
            }
        };
        words[info.offset] = value.unwrap_or(0) as u64;
        words[ABSENT] =
            words[ABSENT] & !(1 << info.offset) | u64::from(value.is_none()) << info.offset;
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
