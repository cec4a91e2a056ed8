//! Where each argument of a symbol is passed, and where it is kept in a record.

use std::borrow::Cow;

use crate::{Element, Interface, Returns, Routine, Spelling, Symbol};

/// What an argument is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Kind {
    Integer,
    Letter,
    /// Column-major, unless CBLAS says otherwise.
    Layout,
    Real,
    Complex,
    /// An element of a ScaLAPACK descriptor.
    Described(usize),
    Info,
    /// An array or an output, which is not logged.
    Opaque,
}

impl Kind {
    /// The kind of an argument of the table.
    pub(crate) fn of(name: &str, mark: &str, element: Element) -> Self {
        match mark {
            "" if name == "info" => Self::Info,
            "" => Self::Integer,
            "c" => Self::Letter,
            "t" if element.is_complex => Self::Complex,
            "t" | "r" => Self::Real,
            _ => Self::Opaque,
        }
    }
}

/// How an argument arrives. Words count through the integer registers and on up the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Place {
    Value(usize),
    Address(usize),
    FloatRegister(usize),
    /// It is the function's value.
    Returned,
    Nowhere,
}

/// One argument of a symbol.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct Argument {
    pub name: Cow<'static, str>,
    pub kind: Kind,
    pub place: Place,
    /// Its first word in a record.
    pub(crate) offset: usize,
}

/// A symbol's arguments.
#[derive(Debug)]
pub struct Signature {
    /// The routine's standard name.
    pub name: String,
    /// The routine.
    pub routine: Routine,
    /// Which of its forms this is.
    pub spelling: Spelling,
    /// How many words a caller may pass, with Fortran's hidden lengths.
    pub passed_words: usize,
    /// How many words its arguments take in a record.
    pub record_words: usize,
    /// For each floating-point argument that comes by value, how many words come before it.
    pub(crate) words_before_floats: Vec<usize>,
    pub(crate) logged: Vec<Argument>,
    pub(crate) opaque: Vec<Argument>,
}

/// Elements of a ScaLAPACK descriptor.
pub(crate) mod descriptor {
    pub const CONTEXT: usize = 1;
    pub const ROWS: usize = 2;
    pub const BLOCK: usize = 4;
    pub const SOURCE: usize = 6;
    pub const LEADING: usize = 8;
}

impl Signature {
    /// Reads the symbol's line of the table.
    pub fn new(symbol: &Symbol) -> Self {
        let Symbol { routine, spelling, .. } = *symbol;
        let mut this = Self {
            name: routine.name(),
            routine,
            spelling,
            passed_words: 0,
            record_words: crate::captured::HEADER_WORDS,
            words_before_floats: Vec::new(),
            logged: Vec::new(),
            opaque: Vec::new(),
        };
        let arguments = routine.marked();
        if routine.interface == Interface::Fftw {
            arguments.for_each(|(name, _)| this.pass(name, Kind::Opaque, true));
            this.record_words += crate::fftw::WORDS;
            return this;
        }
        let has_matrix = |(name, _): (&str, _)| name.starts_with("ld") || name == "uplo";
        if routine.interface == Interface::Lapack && arguments.clone().any(has_matrix) {
            match spelling.is_lapacke() {
                true => this.pass("layout", Kind::Layout, true),
                false => this.add("layout", Kind::Layout, Place::Nowhere),
            }
        }
        let is_passed =
            |(name, _): &(&str, _)| !(spelling.has_own_workspace() && name.ends_with("work"));
        arguments.clone().filter(is_passed).for_each(|(name, mark)| this.declare(name, mark));
        if spelling.has_own_workspace() && routine.has("work") {
            // Some routines take up to two more arrays, for what LAPACK leaves in `work`.
            ["first_work", "second_work"]
                .into_iter()
                .for_each(|name| this.pass(name, Kind::Opaque, false));
        }
        if !spelling.is_by_value() {
            this.passed_words += arguments.filter(|(_, mark)| matches!(*mark, "c" | "s")).count();
        } else if routine.returns() == Returns::Complex {
            this.pass("result", Kind::Opaque, false);
        }
        if this.routine.stem == "gemm_batch" {
            this.record_words += crate::capture::BATCH_WORDS;
        }
        this
    }

    fn declare(&mut self, name: &'static str, mark: &str) {
        let (by_value, kind) =
            (self.spelling.is_by_value(), Kind::of(name, mark, self.routine.element()));
        match (name, mark) {
            ("layout", _) if by_value => self.pass(name, Kind::Layout, true),
            ("layout", _) => self.add(name, Kind::Layout, Place::Nowhere),
            ("order", "c") if self.routine.stem.contains("mat") => {
                let word = self.passed_words;
                let place = if by_value { Place::Value(word) } else { Place::Address(word) };
                self.add("layout", Kind::Layout, place);
                self.pass(name, Kind::Letter, by_value);
            }
            _ if by_value && kind == Kind::Info => self.add(name, kind, Place::Returned),
            // It comes in floating-point registers, in a way that depends on the processor.
            _ if by_value && kind == Kind::Complex && !self.spelling.is_cblas() => {}
            _ if by_value && kind == Kind::Real => {
                self.add(name, Kind::Real, Place::FloatRegister(self.words_before_floats.len()));
                self.words_before_floats.push(self.passed_words);
            }
            (_, "d") => {
                self.pass(name, Kind::Opaque, false);
                self.pass(format!("i{name}"), Kind::Integer, false);
                self.pass(format!("j{name}"), Kind::Integer, false);
                let place = Place::Address(self.passed_words);
                self.add(format!("mb_{name}"), Kind::Described(descriptor::BLOCK), place);
                self.add(format!("nb_{name}"), Kind::Described(descriptor::BLOCK + 1), place);
                self.pass(format!("desc{name}"), Kind::Opaque, false);
            }
            _ => self.pass(name, kind, by_value && matches!(kind, Kind::Integer | Kind::Letter)),
        }
    }

    /// Adds an argument that takes the next word.
    fn pass(&mut self, name: impl Into<Cow<'static, str>>, kind: Kind, by_value: bool) {
        let word = self.passed_words;
        self.add(name, kind, if by_value { Place::Value(word) } else { Place::Address(word) });
        self.passed_words += 1;
    }

    fn add(&mut self, name: impl Into<Cow<'static, str>>, kind: Kind, place: Place) {
        let argument = Argument { name: name.into(), kind, place, offset: self.record_words };
        let (list, words) = match kind {
            Kind::Opaque => (&mut self.opaque, 0),
            Kind::Complex => (&mut self.logged, 2),
            _ => (&mut self.logged, 1),
        };
        list.push(argument);
        self.record_words += words;
    }

    /// Every argument, in no particular order.
    pub fn arguments(&self) -> impl Iterator<Item = &Argument> {
        self.logged.iter().chain(&self.opaque)
    }

    #[inline]
    pub(crate) fn info(&self) -> Option<&Argument> {
        self.logged.last().filter(|it| it.kind == Kind::Info)
    }

    /// The word that holds the unlogged argument `prefix` + `name`.
    pub(crate) fn word_of(&self, prefix: &str, name: &str) -> Option<usize> {
        match self.opaque.iter().find(|it| it.name.strip_prefix(prefix) == Some(name))?.place {
            Place::Value(word) | Place::Address(word) => Some(word),
            _ => None,
        }
    }
}
