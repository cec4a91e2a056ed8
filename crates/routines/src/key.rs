//! Tells calls of one shape from those of another, in a few nanoseconds.
//!
//! Only what a report's sums depend on is read: sizes, options, and whether alpha is zero. Calls that
//! differ in their leading dimensions or their scalars have the same fingerprint.

use crate::signature::{Argument, Kind, Place};
use crate::{Convention, Interface, LOWEST_ADDRESS, Signature};

const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// Takes a word into a fingerprint. Two lists of words that differ in one place never collide.
#[inline(always)]
pub const fn mix(fingerprint: u64, word: u64) -> u64 {
    fingerprint.wrapping_add(word).wrapping_mul(GOLDEN).rotate_left(29)
}

/// An odd factor for each place. A sum of products is quicker than a chain of [`mix`], since they do
/// not wait for each other. Its high bits are the well-mixed ones.
pub const fn factor(place: usize) -> u64 {
    mix(mix(mix(GOLDEN, place as u64), 0), 0) | 1
}

/// Where a routine's shape is, as indexes into an array of words that has the call's registers.
#[derive(Debug)]
pub struct Key {
    /// Nearly every routine begins with its options and then its sizes. Those are read without a loop.
    read_start: ReadStart,
    start: usize,
    others: Vec<Part>,
    info: Option<usize>,
    returns_info: bool,
}

type ReadStart = unsafe fn(*const u64) -> Option<u64>;

/// An argument, or a part of a complex one.
#[derive(Clone, Copy, Debug)]
struct Part {
    at: usize,
    read: Read,
    /// How far past the address it is.
    offset: u64,
    /// The bits that are defined, but for the sign of a zero.
    mask: u64,
    /// For a scalar, all that counts is whether it is this.
    wanted: Option<u64>,
    factor: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Read {
    /// The word is the value. For the others it is the address.
    Word,
    Letter,
    Narrow,
    Wide,
}

#[inline(always)]
unsafe fn read(word: u64, how: Read, offset: u64) -> Option<u64> {
    let address = || Some(word).filter(|&it| it >= LOWEST_ADDRESS).map(|it| it + offset);
    // SAFETY: passed on. Each read is as wide as the argument's type.
    unsafe {
        Some(match how {
            Read::Word => word,
            Read::Letter => (*(address()? as *const u8)).into(),
            Read::Narrow => (address()? as *const u32).read_unaligned().into(),
            Read::Wide => (address()? as *const u64).read_unaligned(),
        })
    }
}

/// Reads `OPTIONS` options and then `SIZES` sizes.
unsafe fn read_start<
    const BY_VALUE: bool,
    const WIDE: bool,
    const OPTIONS: usize,
    const SIZES: usize,
>(
    words: *const u64,
) -> Option<u64> {
    (0..OPTIONS + SIZES).try_fold(0u64, |sum, at| {
        // SAFETY: passed on.
        let value = unsafe {
            match (BY_VALUE, at < OPTIONS, WIDE, *words.add(at)) {
                (true, false, true, word) => word,
                (true, _, _, word) => (word as u32).into(),
                (false, true, _, word) => read(word, Read::Letter, 0)?,
                (false, false, false, word) => read(word, Read::Narrow, 0)?,
                (false, false, true, word) => read(word, Read::Wide, 0)?,
            }
        };
        Some(sum.wrapping_add(value.wrapping_mul(factor(at))))
    })
}

const MOST_OPTIONS: usize = 4;
const MOST_SIZES: usize = 3;

fn reader<const BY_VALUE: bool, const WIDE: bool>(options: usize, sizes: usize) -> ReadStart {
    macro_rules! readers {
        ($($options:literal)*) => {[$([
            read_start::<BY_VALUE, WIDE, $options, 0>,
            read_start::<BY_VALUE, WIDE, $options, 1>,
            read_start::<BY_VALUE, WIDE, $options, 2>,
            read_start::<BY_VALUE, WIDE, $options, 3>,
        ]),*]};
    }
    let readers: [[ReadStart; MOST_SIZES + 1]; MOST_OPTIONS + 1] = readers!(0 1 2 3 4);
    readers[options][sizes]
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
        let is_plain = matches!(
            signature.routine.interface,
            Interface::Blas | Interface::Lapack | Interface::Mkl
        );
        (is_plain && signature.routine.stem != "gemm_batch").then_some(())?;
        let word = |at| word(at + usize::from(convention.result_first));
        let (mut parts, mut info) = (Vec::new(), None);
        for argument in signature.logged.iter().filter(|it| counts(signature, it)) {
            let (at, is_address) = match argument.place {
                Place::Nowhere | Place::Returned => continue,
                Place::Value(at) => (word(at), false),
                Place::Address(at) => (word(at), true),
                Place::FloatRegister(at) => (float(at), false),
            };
            match argument.kind {
                Kind::Info => info = Some(at),
                _ => parts.extend(
                    Part::of(signature, convention, argument, at, is_address)
                        .map(|it| (it, argument.kind)),
                ),
            }
        }

        let start = word(0);
        let run = |first: usize, most: usize, kinds: &[Kind]| {
            let later = (start + first..).zip(parts.iter().skip(first).take(most));
            later.take_while(|(at, (part, kind))| part.at == *at && kinds.contains(kind)).count()
        };
        let options = run(0, MOST_OPTIONS, &[Kind::Layout, Kind::Letter]);
        let sizes = run(options, MOST_SIZES, &[Kind::Integer]);
        let read_start = match (signature.spelling.is_by_value(), convention.wide) {
            (false, false) => reader::<false, false>(options, sizes),
            (false, true) => reader::<false, true>(options, sizes),
            (true, false) => reader::<true, false>(options, sizes),
            (true, true) => reader::<true, true>(options, sizes),
        };
        let others = parts.into_iter().enumerate().skip(options + sizes);
        let others =
            others.map(|(place, (part, _))| Part { factor: factor(place), ..part }).collect();
        let returns_info = signature.info().is_some_and(|it| it.place == Place::Returned);
        Some(Self { read_start, start, others, info, returns_info })
    }

    /// A number that stands for the call's shape. There is none if an address is null.
    ///
    /// # Safety
    /// `words` must be those of a call with the key's signature.
    #[inline(always)]
    pub unsafe fn fingerprint(&self, words: *const u64) -> Option<u64> {
        // SAFETY: passed on.
        unsafe {
            let mut sum = (self.read_start)(words.add(self.start))?;
            for part in &self.others {
                let bits = read(*words.add(part.at), part.read, part.offset)? & part.mask;
                let value = part.wanted.map_or(bits, |wanted| (bits == wanted).into());
                sum = sum.wrapping_add(value.wrapping_mul(part.factor));
            }
            Some(sum)
        }
    }

    /// The low half of LAPACK's `info`, or zero.
    ///
    /// # Safety
    /// As [`Self::fingerprint`], and the call must have returned.
    #[inline(always)]
    pub unsafe fn info(&self, words: *const u64, returned: u64) -> u64 {
        let otherwise = if self.returns_info { (returned as u32).into() } else { 0 };
        // SAFETY: passed on.
        self.info
            .and_then(|at| unsafe { read(*words.add(at), Read::Narrow, 0) })
            .unwrap_or(otherwise)
    }
}

impl Part {
    /// Alpha is compared with zero, and beta with one.
    fn of(
        signature: &Signature,
        convention: Convention,
        argument: &Argument,
        at: usize,
        is_address: bool,
    ) -> impl Iterator<Item = Self> {
        let (is_scalar, bytes) = (
            matches!(argument.kind, Kind::Real | Kind::Complex),
            signature.routine.element().real_bytes,
        );
        let (read, mask, one) = match argument.kind {
            Kind::Integer if convention.wide => (Read::Wide, u64::MAX, 0),
            _ if is_scalar && bytes == 8 => (Read::Wide, u64::MAX, 1f64.to_bits()),
            Kind::Layout | Kind::Letter => (Read::Letter, u32::MAX.into(), 0),
            _ => (Read::Narrow, u32::MAX.into(), 1f32.to_bits().into()),
        };
        let read = if is_address { read } else { Read::Word };
        let whole = Self { at, read, offset: 0, mask, wanted: None, factor: 1 };
        let zero = Self { mask: mask >> 1, wanted: Some(0), ..whole };
        let first = match &*argument.name {
            _ if !is_scalar => whole,
            "beta" => Self { wanted: Some(one), ..whole },
            _ => zero,
        };
        let imaginary = Self { offset: bytes as u64, ..zero };
        [first].into_iter().chain((argument.kind == Kind::Complex).then_some(imaginary))
    }
}

/// Whether a call's shape or cost depends on this argument.
fn counts(signature: &Signature, argument: &Argument) -> bool {
    match (&*argument.name, argument.kind) {
        ("alpha", _) => true,
        ("beta", _) => signature.routine.stem == "axpby",
        (_, Kind::Real | Kind::Complex) => false,
        // With one vector, a negative increment means that there is nothing to do.
        ("incx", _) => {
            matches!(signature.routine.stem, "scal" | "sscal" | "dscal" | "asum" | "amax")
        }
        (name, _) => !["ld", "inc", "stride"].iter().any(|prefix| name.starts_with(prefix)),
    }
}
