//! The names under which libraries export a routine.

use std::ops::Range;

use vitrum_service::process::Lazy;

use crate::{Interface, Returns, Routine};

/// The size of the integers that a name takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    /// 32 bits.
    Narrow,
    /// 64 bits.
    Wide,
    /// It depends on how the library was built.
    Either,
}

/// One way to decorate a routine's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spelling {
    prefix: &'static str,
    suffix: &'static str,
    upper_case: bool,
    /// What the name says of the integers.
    pub width: Width,
}

impl Spelling {
    const fn new(prefix: &'static str, suffix: &'static str, width: Width) -> Self {
        Self { prefix, suffix, upper_case: false, width }
    }

    /// Whether it is CBLAS's, which passes options as numbers and real scalars by value.
    pub fn is_cblas(&self) -> bool {
        self.prefix.ends_with("cblas_")
    }

    /// Whether it is LAPACKE's, which returns `info`.
    pub fn is_lapacke(&self) -> bool {
        self.prefix == "LAPACKE_"
    }

    /// Whether it is LAPACKE's plain name, which takes no working arrays.
    pub(crate) fn has_own_workspace(&self) -> bool {
        self.is_lapacke() && !self.suffix.starts_with("_work")
    }

    /// Whether it passes integers, options and real scalars by value.
    pub(crate) fn is_by_value(&self) -> bool {
        self.is_cblas() || self.is_lapacke() || self.prefix == "MKL_"
    }

    /// A spelling that libvitrum.so exports, and that has this convention and width in every build.
    pub fn usual(cblas: bool, wide: bool) -> Self {
        SPELLINGS[if cblas { CBLAS.end } else { FORTRAN.end } - 2 + usize::from(wide)]
    }

    fn spell(&self, name: &str) -> String {
        let name = if self.upper_case { name.to_ascii_uppercase() } else { name.to_owned() };
        [self.prefix, &name, self.suffix].concat()
    }
}

/// `scipy_` is the prefix in pip's NumPy (64-bit) and SciPy (32-bit). `64_` is OpenBLAS's suffix and
/// `_64` the reference BLAS's. oneMKL's headers declare the names without an underscore.
const SPELLINGS: [Spelling; 18] = [
    Spelling::new("", "_", Width::Either),
    Spelling::new("", "", Width::Either),
    Spelling::new("", "_64_", Width::Wide),
    Spelling::new("", "_64", Width::Wide),
    Spelling { upper_case: true, ..Spelling::new("", "", Width::Either) },
    Spelling { upper_case: true, ..Spelling::new("", "_64", Width::Wide) },
    Spelling::new("scipy_", "_", Width::Narrow),
    Spelling::new("scipy_", "_64_", Width::Wide),
    Spelling::new("cblas_", "", Width::Either),
    Spelling::new("cblas_", "64_", Width::Wide),
    Spelling::new("cblas_", "_64", Width::Wide),
    Spelling::new("scipy_cblas_", "", Width::Narrow),
    Spelling::new("scipy_cblas_", "64_", Width::Wide),
    Spelling::new("LAPACKE_", "", Width::Either),
    Spelling::new("LAPACKE_", "_work", Width::Either),
    Spelling::new("LAPACKE_", "_64", Width::Wide),
    Spelling::new("LAPACKE_", "_work_64", Width::Wide),
    // Its sizes are `size_t`.
    Spelling::new("MKL_", "", Width::Wide),
];
const FORTRAN: Range<usize> = 0..8;
const CBLAS: Range<usize> = 8..13;
const LAPACKE: Range<usize> = 13..17;
const MKL: Range<usize> = 17..18;

/// A routine under one of its names.
#[derive(Clone, Copy, Debug)]
pub struct Symbol {
    /// Stands for it within one build of vitrum.
    pub id: u32,
    /// The routine.
    pub routine: Routine,
    /// How its name is decorated.
    pub spelling: Spelling,
}

impl Symbol {
    /// Every name of a routine. Fortran's come first.
    pub fn of(routine: Routine) -> impl Iterator<Item = Self> {
        let (spellings, more) = match routine.interface {
            Interface::Mkl if routine.pattern.starts_with("mkl_") => (MKL, 0..0),
            Interface::Blas | Interface::Mkl => (FORTRAN, CBLAS),
            Interface::Lapack => (FORTRAN, LAPACKE),
            Interface::Scalapack => (0..2, 0..0),
            Interface::Fftw if routine.pattern.ends_with('_') => (0..1, 0..0),
            Interface::Fftw => (1..2, 0..0),
            Interface::Untraced => (0..0, 0..0),
        };
        spellings.chain(more).map(move |spelling| Self {
            id: (routine.index * SPELLINGS.len() + spelling) as u32,
            routine,
            spelling: SPELLINGS[spelling],
        })
    }

    /// Every symbol that the tap knows.
    pub fn all() -> impl Iterator<Item = Self> {
        Routine::all().flat_map(Self::of)
    }

    /// The symbol with this id.
    pub fn find(id: u32) -> Option<Self> {
        static ROUTINES: Lazy<Vec<Routine>> = Lazy::new(|| Routine::all().collect());
        let index = id as usize / SPELLINGS.len();
        Self::of(*ROUTINES.get(index)?).find(|symbol| symbol.id == id)
    }

    /// The name that the loader sees.
    pub fn name(&self) -> String {
        let by_address = self.spelling.is_cblas() && self.routine.returns() == Returns::Complex;
        let name = self.routine.name();
        match name.strip_prefix("mkl_") {
            _ if self.routine.is_dfti() => self.routine.pattern.into(),
            Some(rest) => self.spelling.spell(&(rest[..1].to_ascii_uppercase() + &rest[1..])),
            None => self.spelling.spell(&(name + if by_address { "_sub" } else { "" })),
        }
    }

    /// Whether Fortran compilers disagree on how its result comes back, as for `sdot` and `zdotc`.
    pub fn has_disputed_result(&self) -> bool {
        !self.spelling.is_by_value()
            && matches!(self.routine.returns(), Returns::Single | Returns::Complex)
    }

    /// The symbol that a library must define for this name to mean the routine. That is itself,
    /// unless the name is so plain, like `ddot`, that an unrelated function could have it.
    pub fn vouched_by(&self) -> u32 {
        let is_plain = self.spelling.prefix.is_empty() && self.spelling.suffix.is_empty();
        match is_plain && self.routine.interface != Interface::Fftw {
            true => self.id - self.id % SPELLINGS.len() as u32,
            false => self.id,
        }
    }
}
