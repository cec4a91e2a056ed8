//! What goes through a lane: a heading, a tally, more words, and text.

use crate::Traits;

/// The words that follow the arguments of a grouped batch. Zero stands for a size that is not known.
pub const BATCH_SIZES: [&str; 4] = ["m", "n", "k", "batch"];

/// What a message says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The lane has a new thread. Words: pid, tid, the rank plus one, and the time since 1970 at
    /// which its clock read zero.
    Thread,
    /// Defines the next site. Words: the symbol or all ones, the return address within its module, the line of
    /// Python or zero, and the thread's clock. Text: the paths of the library and the module, the
    /// user's file and function, and the package's file and function.
    Site,
    /// Defines the next of vitrum's methods. Text: the implementation, ISA, math mode, precision and
    /// kernel.
    Method,
    /// Calls of one shape from one site. Words: the first one's arguments, and any [`BATCH_SIZES`].
    Calls,
    /// Calls of vitrum's own interfaces, and Python's transforms. Text: an encoded operation.
    Operations,
    /// Words: a call's arguments. Text: the operand, the stage and the value.
    Nonfinite,
    /// Text: a JSON record from vitrum's own log.
    Line,
    /// Text: the path of a library that does math out of sight.
    Library,
}

const KINDS: [Kind; 8] = {
    use Kind::*;
    [Thread, Site, Method, Calls, Operations, Nonfinite, Line, Library]
};

/// How many calls there were, and how they ran. Times are in picoseconds, since a tiny call's share
/// of a sample is not a whole number of nanoseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Tally {
    /// Those that have returned.
    pub count: u64,
    /// One more has begun. If the command sees this, that call will never return.
    pub is_flying: bool,
    pub ps: u64,
    pub least_ps: u64,
    pub most_ps: u64,
    /// For a single call that is to be logged, the nanoseconds on its thread's clock. Else zero.
    pub start: u64,
    /// On the same clock, when the first began and when the last that was timed ended.
    pub first: u64,
    pub last: u64,
    /// How many calls they are inside.
    pub depth: u8,
    pub traits: Traits,
    /// One more than the number of vitrum's method, or zero if the site's library did the work.
    pub method: u16,
    /// How many threads they used, or could have.
    pub threads: u32,
    /// Stands for the site, the depth and the shape.
    pub fingerprint: u64,
}

/// One message. The parts of its text are separated by zero bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Message<'a> {
    pub kind: Kind,
    /// Stands for a symbol, its library, and all that is known of the place that calls it.
    pub site: u32,
    pub tally: Tally,
    pub words: &'a [u64],
    pub text: &'a [u8],
}

/// Twice the count, plus one for a call in flight. So one store both lands a call and counts it.
pub(crate) const STATE: usize = 1;
pub(crate) const PS: usize = 2;
pub(crate) const LEAST: usize = 3;
pub(crate) const MOST: usize = 4;
pub(crate) const LAST: usize = 5;
pub(crate) const FIXED_WORDS: usize = 10;

impl Tally {
    /// A call that takes this long is not added to others, so that a timeline can show it.
    pub const APART_PS: u64 = 1_000_000_000;
}

impl<'a> Message<'a> {
    /// Enough words for any message of [`Kind::Calls`].
    pub const ROOM: usize = 64;

    /// A message with nothing in it yet.
    pub fn new(kind: Kind) -> Self {
        Self { kind, site: 0, tally: Tally::default(), words: &[], text: &[] }
    }

    /// Its size in words, unless it is too large for its heading.
    #[inline]
    pub(crate) fn size(&self) -> Option<usize> {
        (self.words.len() <= u8::MAX.into() && self.text.len() <= u16::MAX.into())
            .then(|| FIXED_WORDS + self.words.len() + self.text.len().div_ceil(8))
    }

    /// The state comes last, so that a kill never leaves a count on half a message.
    #[inline]
    pub(crate) fn write(&self, put: impl Fn(usize, u64)) {
        let sizes = (self.words.len() as u64) << 8 | (self.text.len() as u64) << 16;
        let Tally { count, is_flying, ps, least_ps, most_ps, start, fingerprint, .. } = self.tally;
        let Tally { first, last, depth, traits, method, threads, .. } = self.tally;
        let manner = u64::from(traits.0) << 56
            | u64::from(depth) << 48
            | u64::from(method) << 32
            | u64::from(threads);
        put(0, self.kind as u64 | sizes | u64::from(self.site) << 32);
        let fixed = [ps, least_ps, most_ps, last, first, start, manner, fingerprint];
        (PS..).zip(fixed).for_each(|(at, word)| put(at, word));
        (FIXED_WORDS..).zip(self.words).for_each(|(at, &word)| put(at, word));
        for (at, bytes) in (FIXED_WORDS + self.words.len()..).zip(self.text.chunks(8)) {
            put(at, bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)));
        }
        put(STATE, count << 1 | u64::from(is_flying));
    }

    /// The size in words of the message with this first word.
    #[inline]
    pub(crate) fn size_from(heading: u64) -> usize {
        let (words, bytes) = ((heading >> 8) as u8, (heading >> 16) as u16);
        FIXED_WORDS + usize::from(words) + usize::from(bytes).div_ceil(8)
    }

    /// Takes the first message off `words`, if that is one. The program may have scribbled.
    #[inline]
    pub fn take(words: &mut &'a [u64]) -> Option<Self> {
        let &[heading, state, ps, least_ps, most_ps, last, first, start, manner, fingerprint] =
            words.first_chunk::<FIXED_WORDS>()?;
        let kind = *KINDS.get(usize::from(heading as u8))?;
        let rest = &words.split_off(..Self::size_from(heading))?[FIXED_WORDS..];
        let (words, text) = rest.split_at(usize::from((heading >> 8) as u8));
        let tally = Tally {
            count: state >> 1,
            is_flying: state & 1 == 1,
            ps,
            least_ps,
            most_ps,
            start,
            first,
            last,
            depth: (manner >> 48) as u8,
            traits: Traits((manner >> 56) as u8),
            method: (manner >> 32) as u16,
            threads: manner as u32,
            fingerprint,
        };
        // The tap runs only on little-endian machines.
        let text = &bytemuck::cast_slice(text)[..usize::from((heading >> 16) as u16)];
        Some(Self { kind, site: (heading >> 32) as u32, tally, words, text })
    }

    /// The first parts of the text, with empty ones for those it lacks.
    pub fn parts<const COUNT: usize>(&self) -> [&'a [u8]; COUNT] {
        let mut parts = self.text.split(|&byte| byte == 0);
        std::array::from_fn(|_| parts.next().unwrap_or_default())
    }
}
