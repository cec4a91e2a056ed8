//! The one table of routines, in `table/`.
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

/// The standard that a routine belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Interface {
    Blas,
    Lapack,
    Scalapack,
    Fftw,
}

const TABLES: [(Interface, &str); 4] = [
    (Interface::Blas, include_str!("../table/blas.txt")),
    (Interface::Fftw, include_str!("../table/fftw.txt")),
    (Interface::Scalapack, include_str!("../table/scalapack.txt")),
    (Interface::Lapack, include_str!("../table/lapack.txt")),
];

/// One routine, in one type.
#[derive(Clone, Copy, Debug)]
pub struct Routine {
    /// Its standard.
    pub interface: Interface,
    pub(crate) letter: u8,
    pub(crate) pattern: &'static str,
    pub(crate) arguments: &'static str,
}

impl Routine {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        let lines = TABLES.iter().flat_map(|&(interface, text)| {
            text.lines().filter(|line| !line.starts_with('#')).map(move |line| (interface, line))
        });
        lines.flat_map(|(interface, line)| {
            let mut columns = line.splitn(3, ' ');
            let [letters, pattern, arguments] = [(); 3].map(|()| columns.next().unwrap_or(""));
            letters.bytes().map(move |letter| Self { interface, letter, pattern, arguments })
        })
    }

    /// The standard name, in lower case and without decoration.
    pub fn name(&self) -> String {
        let letter = [self.letter];
        let mark = match (self.pattern.starts_with("fftw"), self.letter) {
            (true, b'd') => "",
            (true, b's') => "f",
            _ => str::from_utf8(&letter).unwrap_or(""),
        };
        self.pattern.trim_end_matches('_').replace('?', mark)
    }

    /// Whether the two are one routine.
    pub fn is(&self, other: &Self) -> bool {
        self.letter == other.letter && self.pattern == other.pattern
    }

    /// What the name has after the type's letter. A ScaLAPACK routine shares it with LAPACK's.
    pub(crate) fn family(&self) -> &'static str {
        self.pattern.rsplit('?').next().unwrap_or("")
    }

    pub(crate) fn is_complex(&self) -> bool {
        matches!(self.letter, b'c' | b'z')
    }

    /// The size of a real number, or of each part of a complex one.
    pub(crate) fn real_bytes(&self) -> usize {
        match self.letter {
            b's' | b'c' => 4,
            b'l' => 16,
            _ => 8,
        }
    }

    /// Whether it is one of BLAS's real functions.
    pub(crate) fn returns_real(&self) -> bool {
        self.interface == Interface::Blas && matches!(self.family(), "dot" | "nrm2" | "asum")
    }

    /// Whether it is a complex function. CBLAS, and some Fortran compilers, return those by address.
    pub fn returns_complex(&self) -> bool {
        self.interface == Interface::Blas && matches!(self.family(), "dotu" | "dotc")
    }
}
