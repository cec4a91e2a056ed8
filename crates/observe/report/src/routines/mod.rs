//! Matches a logged call to a routine of the table, which tells its work.

mod args;
pub(crate) mod plain;
mod shape;

use std::cell::RefCell;
use std::sync::LazyLock;

pub(crate) use args::scalar_class;
pub use args::{Arg, Args};
use foldhash::HashMap;
pub(crate) use shape::shape;
use vitrum_routines::{Cost, Interface, Kind, Returns, Routine};

use crate::record::{Call, Precision};

/// A transform, or a routine of BLAS or LAPACK that has an entry.
#[derive(Debug)]
pub struct Standard {
    /// Such as `dgemm`.
    pub name: String,
    /// Its line of the table.
    pub routine: Routine,
    /// Its Fortran arguments, which oneMKL logs by position. An array has no slot.
    pub(crate) slots: Vec<Option<Slot>>,
    /// The sizes and options that a replay needs, and that are no [`Arg`].
    pub(crate) rare_arguments: Vec<&'static str>,
    pub(crate) precision: Precision,
}

/// An argument's name, and its place in [`Args`] if it has one of its own.
pub(crate) type Slot = (&'static str, Option<Arg>);

impl Standard {
    /// The routine with this name, all in lower or all in upper case.
    pub fn find(name: &str) -> Option<&'static Self> {
        static BY_NAME: LazyLock<HashMap<String, &Standard>> = LazyLock::new(|| {
            let spellings =
                |it: &'static Standard| [(it.name.to_uppercase(), it), (it.name.clone(), it)];
            Standard::all().iter().flat_map(spellings).collect()
        });
        BY_NAME.get(name).copied()
    }

    /// Every routine that is known.
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<Standard>> =
            LazyLock::new(|| Routine::all().filter_map(Standard::new).collect());
        &ALL
    }

    fn new(routine: Routine) -> Option<Self> {
        let entry = match routine.interface {
            Interface::Scalapack | Interface::Fftw => return None,
            _ if routine.stem == "fft" => None,
            _ => Some(routine.sample_entry()?),
        };
        let mut operands = entry.iter().flat_map(|it| &it.operands);
        let precision = match operands.any(|it| it.element.real_bytes < 4) {
            true => Precision::Other,
            false if routine.element().is_double() => Precision::F64,
            false if routine.returns() == Returns::Double => Precision::F64,
            false => Precision::F32,
        };
        let slots = routine.parameters().map(|(name, kind)| {
            let name = if name == "group_size" { "batch" } else { name };
            // oneMKL prints the lists of a grouped batch.
            let is_logged = kind != Kind::Opaque || routine.stem == "gemm_batch";
            is_logged.then(|| (name, Arg::named(name)))
        });
        let is_replayed = entry.is_some_and(|it| it.check.is_some());
        let rare = routine.parameters().filter(|&(name, kind)| {
            is_replayed
                && matches!(kind, Kind::Integer | Kind::Letter)
                && Arg::named(name).is_none()
        });
        let (slots, rare_arguments) = (slots.collect(), rare.map(|(name, _)| name).collect());
        Some(Self { name: routine.name(), routine, slots, rare_arguments, precision })
    }

    /// The product of this routine's type, if it is a batch of those; otherwise itself.
    pub fn unbatched(&'static self) -> &'static Self {
        let single = self.routine.stem.starts_with("gemm_batch").then(|| &self.name[..5]);
        single.and_then(Self::find).unwrap_or(self)
    }

    /// A call's operations and bytes, with zero for what is not known.
    pub(crate) fn work(&self, args: &Args) -> Option<(f64, f64)> {
        // An entry adds a tenth to the time for a line, and most calls have an earlier one's sizes.
        const MAX_KNOWN: usize = 1 << 14;
        thread_local!(static KNOWN: RefCell<HashMap<u64, Cost>> = RefCell::default());
        args.batch()?;
        let Cost { flops, bytes } = KNOWN.with_borrow_mut(|known| {
            if known.len() == MAX_KNOWN {
                known.clear();
            }
            let key = args.fingerprint(std::ptr::from_ref(self).addr() as u64);
            let cost = || Cost::of(self.routine.stem, self.routine.element(), args);
            *known.entry(key).or_insert_with(cost)
        });
        Some((flops.unwrap_or(0) as f64, bytes? as f64))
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
            name => Standard::find(name).or_else(|| transform_of(name, args)),
        });
        if self.shape.is_empty() {
            self.shape = shape(self.standard, args);
        }
        self.is_query |= args.get(Arg::Lwork) == Some("-1");
        self.idle |= self.is_query || args.get(Arg::Info).is_some_and(|info| info.starts_with('-'));
        if self.idle {
            (self.flops, self.bytes) = (0.0, 0.0);
        } else if self.bytes == 0.0
            && let Some((flops, bytes)) = self.standard.and_then(|it| it.work(args))
        {
            self.bytes = bytes;
            self.flops = if self.flops > 0.0 { self.flops } else { flops };
        }
        if self.precision == Precision::Other {
            // ScaLAPACK's names have a `p` before the type.
            let letter = self.routine.trim_start_matches('p').bytes().next();
            self.precision = match (self.standard, letter) {
                (Some(standard), _) => standard.precision,
                _ if self.routine.starts_with("dfti") => Precision::Other,
                (None, Some(b's' | b'c')) => Precision::F32,
                (None, Some(b'd' | b'z')) => Precision::F64,
                _ => Precision::Other,
            };
        }
    }
}

/// The transform that one of FFTW's `execute` calls makes, if vitrum has its like.
fn transform_of(name: &str, args: &Args) -> Option<&'static Standard> {
    let kind = args.get(Arg::Kind).filter(|_| args.get(Arg::Dimensions).is_none())?;
    Standard::find(match (name.split_once("_execute")?.0, kind) {
        ("fftw" | "dfftw", "c2c") => "zfft",
        ("fftw" | "dfftw", "r2c" | "c2r") => "dfft",
        ("fftwf" | "sfftw", "c2c") => "cfft",
        ("fftwf" | "sfftw", "r2c" | "c2r") => "sfft",
        _ => None?,
    })
}

/// The GEMM that does the arithmetic of a matmul.
pub(crate) fn product_of(args: &Args) -> Option<&'static Standard> {
    match [Arg::Src, Arg::Weights, Arg::Dst].map(|arg| args.get(arg).unwrap_or_default()) {
        ["f32", "f32", "f32"] => Standard::find("sgemm"),
        ["f64", "f64", "f64"] => Standard::find("dgemm"),
        _ => None,
    }
}
