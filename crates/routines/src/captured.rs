//! A call's arguments as they are kept in a record: a few words, cheap to fill in and to copy.

use vitrum_service::log::{Method, Operation};

use crate::signature::{Argument, Kind};
use crate::{Entry, Interface, Signature};

/// The most words that any routine's arguments take. The tap does not build if one takes more.
pub const MAX_WORDS: usize = 48;
const _: () = assert!(MAX_WORDS <= u64::BITS as usize, "each word needs a bit in `ABSENT`");
/// Enough words for any routine's arguments.
pub type Words = [u64; MAX_WORDS];

/// A bit for each word that has no value, as when its argument was a null pointer.
pub(crate) const ABSENT: usize = 0;
pub(crate) const GRID: usize = 1;
pub(crate) const HEADER_WORDS: usize = 2;

/// An argument, by value.
pub type Value = vitrum_service::log::Value<'static>;

/// ScaLAPACK's grid of processes, and this one's place in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Grid {
    pub rows: u16,
    pub cols: u16,
    pub row: u16,
    pub col: u16,
}

impl From<Grid> for [u16; 4] {
    fn from(grid: Grid) -> Self {
        [grid.rows, grid.cols, grid.row, grid.col]
    }
}

impl Grid {
    /// Keeps it with a call's arguments.
    pub fn store(self, words: &mut Words) {
        let parts = <[u16; 4]>::from(self);
        words[GRID] = parts.into_iter().fold(0, |word, part| word << 16 | u64::from(part));
    }
}

/// The arguments of one call.
#[derive(Clone, Copy)]
pub struct Args<'a> {
    pub(crate) signature: &'a Signature,
    pub(crate) words: &'a [u64],
}

impl Signature {
    /// Gives meaning to captured words, unless there are too few.
    pub fn args<'a>(&'a self, words: &'a [u64]) -> Option<Args<'a>> {
        Some(Args { signature: self, words: words.get(..self.record_words)? })
    }
}

impl<'a> Args<'a> {
    /// Visits the names and values for the log, in the caller's order.
    pub fn for_each(&self, mut visit: impl FnMut(&'a str, Value)) {
        if self.signature.routine.interface == Interface::Fftw {
            return crate::fftw::for_each(self, visit);
        }
        for argument in &self.signature.logged {
            if let Some(value) = self.value(argument) {
                visit(&argument.name, value);
            }
        }
    }

    /// Lends `look` the call's typed record.
    pub fn describe<R>(&self, method: Method, look: impl FnOnce(&Operation) -> R) -> R {
        let (mut args, cost) = (Vec::with_capacity(self.words.len()), self.cost());
        self.for_each(|name, value| args.push((name, value)));
        let routine = &self.signature.name;
        look(&Operation { routine, args: &args, method, flops: cost.flops, bytes: cost.bytes })
    }

    /// LAPACK's `info`, or zero.
    pub fn info(&self) -> u64 {
        self.signature.info().map_or(0, |info| self.words[info.offset])
    }

    /// The grid of a distributed call, if this process is in it.
    pub fn grid(&self) -> Option<Grid> {
        let [rows, cols, row, col] =
            [48, 32, 16, 0].map(|shift| (self.words[GRID] >> shift) as u16);
        (row < rows && col < cols).then_some(Grid { rows, cols, row, col })
    }

    /// Whether the call only asks how much workspace it needs.
    pub fn is_query(&self) -> bool {
        self.signature.logged.iter().any(|it| {
            (it.name.ends_with("work") || matches!(&*it.name, "tsize" | "ltb"))
                && matches!(self.value(it), Some(Value::Int(-2..=-1)))
        })
    }

    fn value(&self, argument: &Argument) -> Option<Value> {
        if self.words[ABSENT] >> argument.offset & 1 == 1 {
            return None;
        }
        let word = |index: usize| self.words[argument.offset + index];
        let single = |index| f32::from_bits(word(index) as u32);
        let double = |index| f64::from_bits(word(index));
        Some(match (argument.kind, self.signature.routine.element().real_bytes) {
            (Kind::Layout, _) => Value::Text(match word(0) as u8 {
                b'R' => "row",
                b'C' => "col",
                _ => "?",
            }),
            (Kind::Letter, _) => {
                const LETTERS: &str = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
                let at = LETTERS.bytes().position(|letter| u64::from(letter) == word(0));
                Value::Text(at.map_or("?", |at| &LETTERS[at..=at]))
            }
            (Kind::Real, 4) => Value::F32(single(0)),
            (Kind::Real, _) => Value::F64(double(0)),
            (Kind::Complex, 4) => Value::C32(single(0), single(1)),
            (Kind::Complex, _) => Value::C64(double(0), double(1)),
            _ => Value::Int(word(0) as i64),
        })
    }

    /// The argument whose name is `prefix` + `name`.
    pub(crate) fn get(&self, prefix: &str, name: &str) -> Option<Value> {
        let mut logged = self.signature.logged.iter();
        self.value(logged.find(|it| it.name.strip_prefix(prefix) == Some(name))?)
    }

    pub(crate) fn integer(&self, prefix: &str, name: &str) -> Option<i64> {
        match self.get(prefix, name)? {
            Value::Int(value) => Some(value),
            _ => None,
        }
    }

    /// A dimension, unless it is negative.
    pub(crate) fn size(&self, name: &str) -> Option<usize> {
        self.integer("", name)?.try_into().ok()
    }

    /// What the call does, if its routine is described and it is valid.
    pub(crate) fn entry(&self) -> Option<Entry> {
        self.signature.routine.entry(&|name: &str| self.get("", name))
    }
}
