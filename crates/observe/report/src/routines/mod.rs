//! What the standard routines' arguments are, and how much work they stand for.

mod args;
mod shape;
mod signatures;
mod work;

use std::sync::LazyLock;

pub(crate) use args::scalar_class;
pub use args::{Arg, Args};
use foldhash::HashMap;
pub(crate) use shape::shape;
pub(crate) use work::work;

use crate::record::{Call, Precision};

/// The type of a routine's arrays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    /// f64 parts, not f32.
    pub double: bool,
    /// Two parts, not one.
    pub complex: bool,
}

impl Element {
    /// Its size in memory.
    pub fn bytes(self) -> usize {
        4 << (u8::from(self.double) + u8::from(self.complex))
    }
}

/// A routine of BLAS or LAPACK, or a transform.
#[derive(Clone, Debug)]
pub struct Routine {
    /// Such as `dgemm`.
    pub name: String,
    /// The name without its type, such as `gemm`.
    pub stem: &'static str,
    /// What it computes on.
    pub element: Element,
    /// The names of its Fortran arguments, in order.
    pub parameters: Vec<&'static str>,
    /// The same, as places in [`Args`].
    pub(crate) slots: Vec<Option<Arg>>,
}

impl Routine {
    /// The routine with this name, all in lower or all in upper case.
    pub fn find(name: &str) -> Option<&'static Self> {
        static BY_NAME: LazyLock<HashMap<String, Routine>> = LazyLock::new(|| {
            let spellings =
                |it: Routine| [(it.name.to_uppercase(), it.clone()), (it.name.clone(), it)];
            Routine::all().flat_map(spellings).collect()
        });
        BY_NAME.get(name)
    }

    /// Every routine that is known.
    pub fn all() -> impl Iterator<Item = Self> {
        signatures::FAMILIES.iter().flat_map(|&(prefixes, stems, parameters)| {
            let pairs =
                stems.split(' ').flat_map(|stem| prefixes.split(' ').map(move |it| (it, stem)));
            pairs.map(move |(prefix, stem)| Self {
                name: [prefix.split(':').next().unwrap_or(prefix), stem].concat(),
                stem,
                element: Element {
                    double: prefix.ends_with(['d', 'z']),
                    complex: prefix.ends_with(['c', 'z']),
                },
                parameters: parameters.split_whitespace().collect(),
                slots: parameters.split_whitespace().map(Arg::named).collect(),
            })
        })
    }

    /// The product of this routine's type, if it is a batch of those; otherwise itself.
    pub fn unbatched(&'static self) -> &'static Self {
        let single = self.stem.starts_with("gemm_batch").then(|| &self.name[..5]);
        single.and_then(Self::find).unwrap_or(self)
    }

    /// Whether its inputs are narrower than f32.
    fn is_narrow(&self) -> bool {
        self.stem == "bgemm" || self.name.starts_with("gemm_")
    }
}

impl Call<'_> {
    /// Fills in what follows from the routine and its arguments, where the log left it out.
    pub(crate) fn complete(&mut self) {
        // A matmul is a row-major GEMM, whose transpositions are in its operands' tags.
        for (tag, trans) in [(Arg::SrcTag, Arg::Transa), (Arg::WeightsTag, Arg::Transb)] {
            if let Some(tag) = self.args.get(tag) {
                // A plain tag names the axes from the outermost in.
                let is_transposed =
                    matches!(tag.as_bytes(), [.., outer @ b'a'..=b'z', inner] if outer > inner);
                self.args.set(trans, if is_transposed { "T" } else { "N" });
                self.args.set(Arg::Layout, "row");
            }
        }
        let args = &self.args;
        self.standard = self.standard.or_else(|| match &*self.routine {
            "matmul" | "gemm_api" => product_of(args),
            name => Routine::find(name).or_else(|| transform_of(name, args)),
        });
        if self.shape.is_empty() {
            self.shape = shape(self.standard, args);
        }
        self.idle |= args.get(Arg::Lwork) == Some("-1")
            || args.get(Arg::Info).is_some_and(|info| info.starts_with('-'));
        if self.idle {
            (self.flops, self.bytes) = (0.0, 0.0);
        } else if self.bytes == 0.0
            && let Some((flops, bytes)) = self.standard.and_then(|it| work(it, args))
        {
            self.bytes = bytes;
            self.flops = if self.flops > 0.0 { self.flops } else { flops };
        }
        if self.precision == Precision::Other {
            // ScaLAPACK's names have a `p` before the type.
            let letter = self.routine.trim_start_matches('p').bytes().next();
            self.precision = match (self.standard, letter) {
                (Some(routine), _) if routine.is_narrow() => Precision::Other,
                (Some(routine), _) if routine.element.double => Precision::F64,
                (Some(_), _) | (None, Some(b's' | b'c')) => Precision::F32,
                (None, Some(b'd' | b'z')) => Precision::F64,
                _ => Precision::Other,
            };
        }
    }
}

/// The transform that one of FFTW's `execute` calls makes, if vitrum has its like.
fn transform_of(name: &str, args: &Args) -> Option<&'static Routine> {
    let kind = args.get(Arg::Kind).filter(|_| args.get(Arg::Dimensions).is_none())?;
    Routine::find(match (name.split_once("_execute")?.0, kind) {
        ("fftw" | "dfftw", "c2c") => "zfft",
        ("fftw" | "dfftw", "r2c" | "c2r") => "dfft",
        ("fftwf" | "sfftw", "c2c") => "cfft",
        ("fftwf" | "sfftw", "r2c" | "c2r") => "sfft",
        _ => None?,
    })
}

/// The GEMM that does the arithmetic of a matmul.
pub(crate) fn product_of(args: &Args) -> Option<&'static Routine> {
    match [Arg::Src, Arg::Weights, Arg::Dst].map(|arg| args.get(arg).unwrap_or_default()) {
        ["f32", "f32", "f32"] => Routine::find("sgemm"),
        ["f64", "f64", "f64"] => Routine::find("dgemm"),
        _ => None,
    }
}
