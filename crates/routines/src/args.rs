//! A call's arguments as they are kept in a record: a few words, cheap to fill in and to copy.

use vitrum_service::log::{Method, Operation};

use crate::signature::{Argument, Kind};
use crate::{Interface, Signature};

/// The most words that any routine's arguments take.
pub const MAX_WORDS: usize = 48;
/// Room for any routine's arguments.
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
        Some(match (argument.kind, self.signature.routine.real_bytes()) {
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
    fn get(&self, prefix: &str, name: &str) -> Option<Value> {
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

    /// An option, if it is one of the `valid` letters.
    pub(crate) fn option(&self, name: &str, valid: &str) -> Option<u8> {
        match self.get("", name)? {
            Value::Text(text) => text.bytes().next().filter(|it| valid.as_bytes().contains(it)),
            _ => None,
        }
    }

    /// Whether the scalar `name` is the real number `wanted`. Bits are compared, since comparing a
    /// signalling NaN would raise a flag in the program.
    pub(crate) fn equals(&self, name: &str, wanted: u8) -> bool {
        let single = |it: f32, to: u8| {
            it.to_bits() == f32::from(to).to_bits() || it.to_bits() << 1 == 0 && to == 0
        };
        let double = |it: f64, to: u8| {
            it.to_bits() == f64::from(to).to_bits() || it.to_bits() << 1 == 0 && to == 0
        };
        match self.get("", name) {
            Some(Value::F32(re)) => single(re, wanted),
            Some(Value::F64(re)) => double(re, wanted),
            Some(Value::C32(re, im)) => single(re, wanted) && single(im, 0),
            Some(Value::C64(re, im)) => double(re, wanted) && double(im, 0),
            _ => false,
        }
    }

    /// The order of the matrix that stands on `side` of an `m` by `n` one.
    pub(crate) fn order(&self) -> Option<usize> {
        self.size(if self.option("side", "LR")? == b'L' { "m" } else { "n" })
    }
}
