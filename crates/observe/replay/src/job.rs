//! A logged call, as the column-major Fortran call that does the same work.

use std::fmt;
use std::mem::swap;

use serde::{Deserialize, Serialize};
use vitrum_report::routines::{Arg, Args, Routine};

use crate::operands;

pub(crate) const NOT_COVERED: &str = "replay covers BLAS, LU, Cholesky, QR and transforms";
const NO_SIZES: &str = "the log does not give it one set of sizes";

/// One call to make. A size that the routine does not have is 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Job {
    pub(crate) name: String,
    pub(crate) m: usize,
    pub(crate) n: usize,
    pub(crate) k: usize,
    pub(crate) nrhs: usize,
    /// `kl` and `ku`.
    pub(crate) band: [usize; 2],
    /// How many transforms one call makes.
    pub(crate) batch: usize,
    pub(crate) left: bool,
    pub(crate) upper: bool,
    pub(crate) unit: bool,
    /// `N`, `T` or `C`: `trans` or `transa`, and `transb`.
    pub(crate) trans: [u8; 2],
    pub(crate) alpha: Scalar,
    pub(crate) beta: Scalar,
    /// Of a, b and c, where the log gives them.
    pub(crate) leading: [Option<usize>; 3],
    /// Of x and y.
    pub(crate) steps: [i32; 2],
    pub(crate) inverse: bool,
    pub(crate) in_place: bool,
}

/// Libraries have shortcuts for 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Scalar {
    Zero,
    One,
    Other,
}

impl Scalar {
    pub fn value(self) -> f64 {
        match self {
            Self::Zero => 0.0,
            Self::One => 1.0,
            // Below 1, so that repeated calls do not overflow.
            Self::Other => -0.75,
        }
    }
}

impl Job {
    /// The job for a routine and its `name=value` words, and how many of them make up the call.
    ///
    /// # Errors
    /// Why the call cannot be replayed.
    pub fn new(routine: &'static Routine, words: &str) -> Result<(Self, u64), String> {
        let (routine, args) = (routine.unbatched(), Args::from_words(words, b'='));
        let has = |name| routine.parameters.contains(&name);
        let size = |arg, is_needed: bool| match args.get(arg).map(|_| args.size(arg)) {
            None if !is_needed => Ok(1),
            None | Some(None) => Err(NO_SIZES),
            Some(Some(size)) if size > i32::MAX as u64 => Err("a size is too large for 32 bits"),
            Some(Some(size)) => Ok(size as usize),
        };
        // oneMKL logs the addresses of alpha and beta, and not their values.
        let scalar = |arg, usual| match args.get(arg) {
            None => usual,
            Some("0") => Scalar::Zero,
            Some("1") => Scalar::One,
            Some(_) => Scalar::Other,
        };
        let is_scaling = matches!(routine.stem, "scal" | "axpy" | "axpby");
        let trans = |letter| match letter {
            Some(b'C') if routine.element.complex => b'C',
            Some(b'T' | b'C') => b'T',
            _ => b'N',
        };
        let step = |arg| args.integer(arg).map_or(1, |it| i32::try_from(it).unwrap_or(0));
        let leading =
            |arg| args.integer(arg).map(|it| i32::try_from(it).map_or(0, |it| it.max(0) as usize));
        let mut job = Self {
            name: routine.name.clone(),
            m: size(Arg::M, has("m"))?,
            n: size(Arg::N, true)?,
            k: size(Arg::K, has("k"))?,
            nrhs: size(Arg::Nrhs, has("nrhs"))?,
            band: [size(Arg::Kl, has("kl"))?, size(Arg::Ku, has("ku"))?],
            batch: size(Arg::Batch, false)?,
            left: args.letter(Arg::Side) != Some(b'R'),
            upper: args.letter(Arg::Uplo) == Some(b'U'),
            unit: args.letter(Arg::Diag) == Some(b'U'),
            trans: [args.letter(Arg::Trans).or(args.letter(Arg::Transa)), args.letter(Arg::Transb)]
                .map(trans),
            alpha: scalar(Arg::Alpha, if is_scaling { Scalar::Other } else { Scalar::One }),
            beta: scalar(Arg::Beta, if is_scaling { Scalar::Other } else { Scalar::Zero }),
            leading: [Arg::Lda, Arg::Ldb, Arg::Ldc].map(leading),
            steps: [Arg::Incx, Arg::Incy].map(step),
            inverse: args.get(Arg::Direction).is_some_and(|it| it != "forward"),
            in_place: args.get(Arg::Placement) == Some("in"),
        };
        match args.get(Arg::Layout) {
            Some("row") => job.transpose(),
            // From Rust. Its operands are taken to be dense, each in the order of its strides.
            Some("strided") if routine.stem == "gemm" => {
                let by_rows =
                    [Arg::Rsa, Arg::Rsb, Arg::Rsc].map(|arg| args.integer(arg) != Some(1));
                job.trans = [0, 1].map(|it| if by_rows[it] == by_rows[2] { b'N' } else { b'T' });
                if by_rows[2] {
                    job.transpose();
                }
            }
            _ => {}
        }
        // A batch of products is replayed as one product, that many times.
        let repeats = if routine.stem == "fft" { 1 } else { std::mem::replace(&mut job.batch, 1) };
        job.validate(repeats)?;
        Ok((job, repeats as u64))
    }

    /// A row-major matrix is the transpose of a column-major one.
    fn transpose(&mut self) {
        let routine = self.routine();
        let has = |name| routine.parameters.contains(&name);
        (self.left, self.upper) = (self.left != has("side"), self.upper != has("uplo"));
        if has("m") {
            swap(&mut self.m, &mut self.n);
        }
        self.band.reverse();
        if has("transb") {
            self.trans.reverse();
            self.leading.swap(0, 1);
        } else if has("trans") {
            let transposed = if routine.stem.starts_with("her") { b'C' } else { b'T' };
            self.trans[0] = if self.trans[0] == b'N' { transposed } else { b'N' };
        } else if routine.stem.starts_with("ger") {
            self.steps.reverse();
        }
    }

    fn validate(&self, repeats: usize) -> Result<(), String> {
        let routine = self.routine();
        let bytes = if routine.stem == "fft" {
            let points =
                [self.m, self.n, self.k, self.batch].map(|it| it as u128).iter().product::<u128>();
            // The signal, the spectrum, a copy of each, and the library's own work.
            points.saturating_mul(if routine.element.double { 5 * 16 } else { 5 * 8 })
        } else {
            let operands = operands::of(self).ok_or(NOT_COVERED)?;
            if !operands.iter().all(|operand| operand.layout.is_valid()) {
                return Err("a leading dimension or an increment is not valid".into());
            }
            let copies =
                operands.iter().map(|it| it.layout.span() * (1 + u128::from(it.is_written)));
            copies.sum::<u128>() * routine.element.bytes() as u128
        };
        let is_banded = routine.stem.as_bytes()[1] == b'b';
        let depth = if is_banded { 1 } else { self.k };
        let is_backwards =
            self.steps[0] < 0 && !routine.parameters.iter().any(|it| matches!(*it, "y" | "a"));
        if [self.m, self.n, depth, self.nrhs, self.batch, repeats].contains(&0) || is_backwards {
            return Err("it has nothing to compute".into());
        }
        crate::check_memory(bytes).map_err(|sizes| format!("it {sizes}"))
    }

    pub(crate) fn routine(&self) -> &'static Routine {
        Routine::find(&self.name).expect("a job is made from a known routine")
    }
}

impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sizes = [("m", self.m), ("n", self.n), ("k", self.k), ("nrhs", self.nrhs)];
        let mut sizes = sizes.into_iter().filter(|&(name, size)| size != 1 || name == "n");
        write!(f, "{}", self.name)?;
        sizes.try_for_each(|(name, size)| write!(f, " {name}={size}"))
    }
}
