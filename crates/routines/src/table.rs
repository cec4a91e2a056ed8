//! The routines' names and arguments, which are in `table/`.
//!
//! A line has the letters of its types, a name in which `?` stands for the letter, and the
//! arguments in order. It stays text until a routine is called, so loading it costs nothing.
//!
//! | Argument | Meaning |
//! |---|---|
//! | `n` | An integer input. `info` is LAPACK's result, and `layout` is passed only by CBLAS. |
//! | `uplo:c` | An option: a letter, or CBLAS's number |
//! | `alpha:t`, `alpha:r` | A scalar input of the routine's type, or of its real type |
//! | `a:*` | An array or an output, which is never read for the log |
//! | `equed:s` | The same for characters, which have a hidden length in Fortran |
//! | `a:d` | A distributed matrix: `a`, `ia`, `ja` and `desca` |

use crate::{Arguments, Element, Entry, Kind};

/// The standard that a routine belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Interface {
    Blas,
    Lapack,
    Scalapack,
    /// With oneMKL's DFTI.
    Fftw,
    /// oneMKL's additions to BLAS.
    Mkl,
    /// Logs name it, but the tap does not watch it.
    Untraced,
}

const TABLES: [(Interface, &str); 6] = [
    (Interface::Blas, include_str!("../table/blas.txt")),
    (Interface::Untraced, include_str!("../table/untraced.txt")),
    (Interface::Mkl, include_str!("../table/mkl.txt")),
    (Interface::Fftw, include_str!("../table/fftw.txt")),
    (Interface::Scalapack, include_str!("../table/scalapack.txt")),
    (Interface::Lapack, include_str!("../table/lapack.txt")),
];

/// The value of one of BLAS's functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Returns {
    Nothing,
    /// A place in a vector, which Fortran counts from 1 and CBLAS from 0.
    Index,
    Single,
    Double,
    /// CBLAS, and some Fortran compilers, return this by address.
    Complex,
}

/// One routine, in one type.
#[derive(Clone, Copy, Debug)]
pub struct Routine {
    /// Its standard.
    pub interface: Interface,
    /// What its name has after the type's letter, such as `gemm`. This selects its [`Entry`].
    pub stem: &'static str,
    /// Its place in [`Self::all`].
    pub(crate) index: usize,
    pub(crate) letter: u8,
    pub(crate) pattern: &'static str,
    pub(crate) arguments: &'static str,
}

impl Routine {
    /// Every routine in the table.
    pub fn all() -> impl Iterator<Item = Self> {
        let lines = TABLES.iter().flat_map(|&(interface, text)| {
            text.lines().filter(|line| !line.starts_with('#')).map(move |line| (interface, line))
        });
        let routines = lines.flat_map(|(interface, line)| {
            let mut columns = line.splitn(3, ' ');
            let [letters, pattern, arguments] = [(); 3].map(|()| columns.next().unwrap_or(""));
            let stem = pattern.rsplit('?').next().unwrap_or(pattern);
            letters.bytes().map(move |letter| Self {
                interface,
                stem,
                index: 0,
                letter,
                pattern,
                arguments,
            })
        });
        routines.enumerate().map(|(index, routine)| Self { index, ..routine })
    }

    /// The routine with this standard name. This reads through the table, and allocates nothing.
    pub fn find(name: &str) -> Option<Self> {
        Self::all().find(|routine| routine.spelled().eq(name.bytes()))
    }

    /// The standard name, in lower case and without decoration.
    pub fn name(&self) -> String {
        self.spelled().map(char::from).collect()
    }

    fn spelled(&self) -> impl Iterator<Item = u8> {
        let mark = match (self.pattern.starts_with("fftw"), self.letter) {
            (true, b'd') => None,
            (true, b's') => Some(b'f'),
            (_, letter) => Some(letter),
        };
        let bytes = self.pattern.trim_end_matches('_').bytes();
        bytes.filter_map(
            move |byte| if byte == b'?' { mark } else { Some(byte.to_ascii_lowercase()) },
        )
    }

    /// Whether it belongs to oneMKL's interface for transforms.
    #[inline]
    pub fn is_dfti(&self) -> bool {
        self.pattern.starts_with("Dfti")
    }

    /// Whether the two are one routine.
    pub fn is(&self, other: &Self) -> bool {
        self.index == other.index
    }

    /// What it computes on.
    #[inline]
    pub fn element(&self) -> Element {
        Element::of(self.letter)
    }

    /// Each argument's name, and the mark after it.
    pub(crate) fn marked(&self) -> impl Iterator<Item = (&'static str, &'static str)> + Clone {
        self.arguments.split(' ').map(|it| it.split_once(':').unwrap_or((it, "")))
    }

    /// The arguments that Fortran passes, in order.
    pub fn parameters(&self) -> impl Iterator<Item = (&'static str, Kind)> {
        let passed = self.marked().filter(|(name, _)| *name != "layout");
        passed.map(|(name, mark)| (name, Kind::of(name, mark, self.element())))
    }

    /// Whether it has an argument of this name.
    pub fn has(&self, name: &str) -> bool {
        self.marked().any(|(known, _)| known == name)
    }

    /// Its value, if it is one of BLAS's functions or a norm.
    pub fn returns(&self) -> Returns {
        match self.stem {
            "lange" | "lansy" | "lanhe" | "lantr" if self.interface == Interface::Lapack => {
                if self.element().is_double() { Returns::Double } else { Returns::Single }
            }
            _ if self.interface != Interface::Blas => Returns::Nothing,
            "amax" => Returns::Index,
            "dotu" | "dotc" => Returns::Complex,
            "dot" | "nrm2" | "asum" if self.element().is_double() => Returns::Double,
            "dot" | "nrm2" | "asum" | "sdsdot" => Returns::Single,
            "dsdot" => Returns::Double,
            _ => Returns::Nothing,
        }
    }

    /// What a call with these arguments does, if the routine is described and they are valid.
    pub fn entry(&self, arguments: &dyn Arguments) -> Option<Entry> {
        Entry::new(self.stem, self.element(), arguments)
    }
}
