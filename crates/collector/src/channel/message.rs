//! What goes through a lane: a heading, three words that every kind has, more words, and text.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// What a message says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The lane has a new thread. Words: pid, tid, the rank plus one, and the time since 1970 at
    /// which its clock read zero.
    Thread,
    /// Defines a site. Words: the symbol, and the return address within its module. Text: the
    /// library's file name and the module's path.
    Site,
    /// A call has returned. Words: its arguments. Text, if vitrum did the work: the implementation,
    /// ISA, math mode, precision and kernel.
    Call,
    /// A call never returned. Words: its arguments.
    Unfinished,
    /// Words: a call's arguments. Text: the operand, the stage and the value.
    Nonfinite,
    /// Text: a JSON record from vitrum's own log.
    Line,
}

const KINDS: [Kind; 6] =
    [Kind::Thread, Kind::Site, Kind::Call, Kind::Unfinished, Kind::Nonfinite, Kind::Line];

/// When and how a call ran.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Timing {
    /// In nanoseconds, on the thread's clock.
    pub start: u64,
    /// How long it took.
    pub ns: u64,
    /// How many calls it is inside.
    pub depth: u32,
    /// How many threads it used, or could have.
    pub threads: u32,
}

/// One message. The parts of its text are separated by zero bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Message<'a> {
    pub kind: Kind,
    /// Stands for a symbol, its library and the place that calls it.
    pub site: u32,
    pub timing: Timing,
    pub words: &'a [u64],
    pub text: &'a [u8],
}

const FIXED_WORDS: usize = 4;

/// Room for a message that has been read.
#[derive(Default)]
pub(crate) struct Buffers {
    words: Vec<u64>,
    text: Vec<u8>,
}

impl<'a> Message<'a> {
    /// A message with nothing in it yet.
    pub fn new(kind: Kind) -> Self {
        Self { kind, site: 0, timing: Timing::default(), words: &[], text: &[] }
    }

    /// Its size in words, unless it is too large for its heading.
    #[inline]
    pub(crate) fn size(&self) -> Option<usize> {
        (self.words.len() <= u8::MAX.into() && self.text.len() <= u16::MAX.into())
            .then(|| FIXED_WORDS + self.words.len() + self.text.len().div_ceil(8))
    }

    #[inline]
    pub(crate) fn write<'w>(&self, place: impl Fn(usize) -> &'w AtomicU64) {
        let sizes = (self.words.len() as u64) << 8 | (self.text.len() as u64) << 16;
        let Timing { start, ns, depth, threads } = self.timing;
        let heading = self.kind as u64 | sizes | u64::from(self.site) << 32;
        let mut at = 0;
        let mut put = |word| {
            place(at).store(word, Relaxed);
            at += 1;
        };
        [heading, start, ns, u64::from(depth) << 32 | u64::from(threads)]
            .into_iter()
            .for_each(&mut put);
        self.words.iter().copied().for_each(&mut put);
        let (whole, rest) = self.text.as_chunks();
        whole.iter().for_each(|&bytes| put(u64::from_le_bytes(bytes)));
        if !rest.is_empty() {
            put(rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)));
        }
    }

    pub(crate) fn size_from(heading: u64) -> usize {
        FIXED_WORDS
            + usize::from((heading >> 8) as u8)
            + usize::from((heading >> 16) as u16).div_ceil(8)
    }

    /// Gives nothing unless there is a message within `most` words. The program may have scribbled.
    pub(crate) fn read(
        word: impl Fn(usize) -> u64,
        most: usize,
        buffers: &'a mut Buffers,
    ) -> Option<Self> {
        let heading = (most > 0).then(|| word(0))?;
        let (words, bytes) =
            (usize::from((heading >> 8) as u8), usize::from((heading >> 16) as u16));
        let (text, end) = (FIXED_WORDS + words, Self::size_from(heading));
        let kind = *KINDS.get(usize::from(heading as u8)).filter(|_| end <= most)?;
        buffers.words.clear();
        buffers.words.extend((FIXED_WORDS..text).map(&word));
        buffers.text.clear();
        (text..end).for_each(|at| buffers.text.extend(word(at).to_le_bytes()));
        let timing = Timing {
            start: word(1),
            ns: word(2),
            depth: (word(3) >> 32) as u32,
            threads: word(3) as u32,
        };
        Some(Self {
            kind,
            site: (heading >> 32) as u32,
            timing,
            words: &buffers.words,
            text: &buffers.text[..bytes],
        })
    }

    /// The first parts of the text, with empty ones for those it lacks.
    pub fn parts<const COUNT: usize>(&self) -> [&'a [u8]; COUNT] {
        let mut parts = self.text.split(|&byte| byte == 0);
        std::array::from_fn(|_| parts.next().unwrap_or_default())
    }
}
