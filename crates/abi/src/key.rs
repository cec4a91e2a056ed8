//! Tells calls of one shape from those of another, in a few nanoseconds.
//!
//! Only what a report's sums depend on is read: sizes, options, and whether alpha is zero. Calls that
//! differ in their leading dimensions or their scalars have the same fingerprint.

use crate::signature::{Argument, Kind, Place};
use crate::{Convention, Interface, LOWEST_ADDRESS, Signature};

/// Takes a word into a fingerprint. Two lists of words that differ in one place never collide.
#[inline(always)]
pub fn mix(fingerprint: u64, word: u64) -> u64 {
    fingerprint.wrapping_add(word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
}

/// Where a routine's shape is, as indexes into an array of words that has the call's registers.
#[derive(Debug, Default)]
pub struct Key {
    /// Of these words, only the masked bits are defined.
    values: Vec<(usize, u64)>,
    /// These words are addresses, of integers or of letters.
    narrow: Vec<usize>,
    wide: Vec<usize>,
    letters: Vec<usize>,
    scalars: Vec<Comparison>,
    info: Option<usize>,
}

/// Whether a scalar, or a part of it, is a certain number.
#[derive(Debug)]
struct Comparison {
    at: usize,
    /// How many bytes to read, and how far past the address. With none, the word is the number.
    bytes: u8,
    offset: u8,
    /// Leaves out the sign of a zero.
    mask: u64,
    wanted: u64,
}

impl Key {
    /// `word` and `float` give the index of an argument word and of a floating-point register. There
    /// is no key for a routine whose shape is in arrays or a plan.
    pub fn new(
        signature: &Signature,
        convention: Convention,
        word: impl Fn(usize) -> usize,
        float: impl Fn(usize) -> usize,
    ) -> Option<Self> {
        let is_plain = matches!(signature.routine.interface, Interface::Blas | Interface::Lapack);
        (is_plain && signature.family != "gemm_batch").then_some(())?;
        let word = |at| word(at + usize::from(convention.result_first));
        let (mut key, low) = (Self::default(), u64::from(u32::MAX));
        for argument in signature.logged.iter().filter(|it| counts(signature, it)) {
            match (argument.place, argument.kind) {
                (Place::Nowhere, _) => {}
                (Place::Value(at), Kind::Integer) if convention.wide => {
                    key.values.push((word(at), u64::MAX));
                }
                (Place::Value(at), _) => key.values.push((word(at), low)),
                (Place::FloatRegister(at), _) => key.compare(signature, argument, float(at)),
                (Place::Address(at), Kind::Real | Kind::Complex) => {
                    key.compare(signature, argument, word(at));
                }
                (Place::Address(at), Kind::Info) => key.info = Some(word(at)),
                (Place::Address(at), Kind::Integer) if convention.wide => key.wide.push(word(at)),
                (Place::Address(at), Kind::Integer) => key.narrow.push(word(at)),
                (Place::Address(at), _) => key.letters.push(word(at)),
            }
        }
        Some(key)
    }

    /// Alpha is compared with zero, and beta with one.
    fn compare(&mut self, signature: &Signature, scalar: &Argument, at: usize) {
        let size = signature.routine.real_bytes() as u8;
        let (all, one) = match size {
            4 => (u32::MAX.into(), 1f32.to_bits().into()),
            _ => (u64::MAX, 1f64.to_bits()),
        };
        let bytes = if matches!(scalar.place, Place::Address(_)) { size } else { 0 };
        let zero = Comparison { at, bytes, offset: 0, mask: all >> 1, wanted: 0 };
        if scalar.kind == Kind::Complex {
            self.scalars.push(Comparison { offset: size, ..zero });
        }
        self.scalars.push(match &*scalar.name {
            "beta" => Comparison { mask: all, wanted: one, ..zero },
            _ => zero,
        });
    }

    /// Mixes the call's shape into `seed`. Gives nothing if an address is null.
    ///
    /// # Safety
    /// `words` must be those of a call with the key's signature.
    #[inline(always)]
    pub unsafe fn fingerprint(&self, words: *const u64, seed: u64) -> Option<u64> {
        let mut sum = seed;
        // SAFETY: passed on. Each read is as wide as the argument's type.
        unsafe {
            let address = |at: usize| Some(*words.add(at)).filter(|&it| it >= LOWEST_ADDRESS);
            for &(at, mask) in &self.values {
                sum = mix(sum, *words.add(at) & mask);
            }
            for &at in &self.narrow {
                sum = mix(sum, (address(at)? as *const u32).read_unaligned().into());
            }
            for &at in &self.wide {
                sum = mix(sum, (address(at)? as *const u64).read_unaligned());
            }
            for &at in &self.letters {
                sum = mix(sum, (*(address(at)? as *const u8)).into());
            }
            for scalar in &self.scalars {
                let place = || Some(address(scalar.at)? + u64::from(scalar.offset));
                let bits = match scalar.bytes {
                    0 => *words.add(scalar.at),
                    bytes => crate::capture::real(place()?, 0, bytes.into()),
                };
                sum = mix(sum, (bits & scalar.mask == scalar.wanted).into());
            }
        }
        Some(sum)
    }

    /// The low half of LAPACK's `info`, or zero.
    ///
    /// # Safety
    /// As [`Self::fingerprint`], and the call must have returned.
    #[inline(always)]
    pub unsafe fn info(&self, words: *const u64) -> u32 {
        // SAFETY: passed on.
        unsafe {
            match self.info.map(|at| *words.add(at)) {
                Some(address @ LOWEST_ADDRESS..) => (address as *const u32).read_unaligned(),
                _ => 0,
            }
        }
    }
}

/// Whether a call's shape or cost depends on this argument.
fn counts(signature: &Signature, argument: &Argument) -> bool {
    match (&*argument.name, argument.kind) {
        ("alpha", _) => signature.routine.interface == Interface::Blas,
        ("beta", _) => signature.family == "axpby",
        (_, Kind::Real | Kind::Complex) => false,
        // With one vector, a negative increment means that there is nothing to do.
        ("incx", _) => matches!(signature.family, "scal" | "sscal" | "dscal" | "asum" | "amax"),
        (name, _) => !["ld", "inc", "stride"].iter().any(|prefix| name.starts_with(prefix)),
    }
}
