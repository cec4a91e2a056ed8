//! A logged call, as the column-major Fortran call that does the same work.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use vitrum_report::routines::{Arg, Args, Standard};
use vitrum_routines::{Arguments, Entry, Form, Kind, Operand, usual_letter};

use crate::operands::is_copied;

pub(crate) const NOT_COVERED: &str = "replay covers BLAS, transforms and only a part of LAPACK";
const NO_SIZES: &str = "the log does not give it one set of sizes";

/// One call to make.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Job {
    name: String,
    /// The routine's integer arguments, and the letters of its options.
    values: BTreeMap<String, i64>,
    alpha: Scalar,
    beta: Scalar,
}

/// Libraries have shortcuts for 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Scalar {
    Zero,
    One,
    Other,
}

impl Job {
    /// The job for a routine and its `name=value` words, and how many of them make up the call.
    ///
    /// # Errors
    /// Why the call cannot be replayed.
    pub fn new(standard: &'static Standard, words: &str) -> Result<(Self, u64), String> {
        let (standard, args) = (standard.unbatched(), Args::from_words(words, b'='));
        let routine = &standard.routine;
        if !is_covered(standard) {
            return Err(NOT_COVERED.into());
        }
        // oneMKL logs the addresses of alpha and beta, and not their values.
        let is_scaling = !routine.has("a") && !routine.has("ap");
        let scalar = |arg, usual| match args.get(arg) {
            Some("0") => Scalar::Zero,
            Some("1") => Scalar::One,
            None if !is_scaling => usual,
            _ => Scalar::Other,
        };
        let (alpha, beta) = (scalar(Arg::Alpha, Scalar::One), scalar(Arg::Beta, Scalar::Zero));
        let mut job = Self { name: standard.name.clone(), values: BTreeMap::new(), alpha, beta };
        for (name, kind) in routine.parameters() {
            if let Some(value) = logged_value(standard, &args, name, kind)? {
                job.values.insert(name.into(), value);
            }
        }
        match args.get(Arg::Layout) {
            Some("row") => job.transpose(),
            // From Rust. Its operands are taken to be dense, each in the order of its strides.
            Some("strided") if routine.stem == "gemm" => {
                let [a, b, c] =
                    [Arg::Rsa, Arg::Rsb, Arg::Rsc].map(|arg| args.integer(arg) != Some(1));
                job.set_option("transa", if a == c { b'N' } else { b'T' });
                job.set_option("transb", if b == c { b'N' } else { b'T' });
                if c {
                    job.transpose();
                }
            }
            _ => {}
        }
        // A batch of products is replayed as one product, that many times.
        let repeats = if job.is_transform() { 1 } else { size(&args, "batch", Some(1))? };
        let bytes = if job.is_transform() { job.transform_bytes() } else { job.settle_operands()? };
        if bytes == 0 || repeats == 0 {
            return Err("it has nothing to compute".into());
        }
        crate::check_memory(bytes).map_err(|sizes| format!("it {sizes}"))?;
        Ok((job, repeats as u64))
    }

    /// A row-major matrix is the transpose of a column-major one.
    fn transpose(&mut self) {
        let routine = &self.standard().routine;
        for (name, [one, other]) in [("side", *b"LR"), ("uplo", *b"LU")] {
            self.set_option(name, if self.option(name) == one { other } else { one });
        }
        let transposed = if routine.stem.starts_with("her") { b'C' } else { b'T' };
        self.set_option("trans", if self.option("trans") == b'N' { transposed } else { b'N' });
        let pairs = [
            (["m", "n"], routine.has("m")),
            (["kl", "ku"], true),
            (["transa", "transb"], routine.has("transb")),
            (["lda", "ldb"], routine.has("transb")),
            (["incx", "incy"], routine.stem.starts_with("ger")),
        ];
        for ([one, other], _) in pairs.into_iter().filter(|(_, is_exchanged)| *is_exchanged) {
            let exchanged = [(other, self.values.remove(one)), (one, self.values.remove(other))];
            self.values.extend(exchanged.into_iter().filter_map(|(to, it)| Some((to.into(), it?))));
        }
    }

    /// The signal, the spectrum, a copy of each, and the library's own work.
    fn transform_bytes(&self) -> u128 {
        let points: u128 =
            ["k", "m", "n", "batch"].map(|it| self.size(it) as u128).iter().product();
        points.saturating_mul(5 * 2 * self.standard().routine.element().real_bytes as u128)
    }

    /// Checks the operands' strides, and fills in those that the log lacks. Returns the bytes that a
    /// replay needs, or zero if there is no work.
    fn settle_operands(&mut self) -> Result<u128, &'static str> {
        let entry = self.entry().ok_or("an option or a size is not valid")?;
        entry.check.ok_or(NOT_COVERED)?;
        // The leading dimension of vectors that are not wanted means nothing.
        let is_used = |array: &str| entry.operands.iter().any(|it| it.name == array);
        self.values.retain(|name, _| name.strip_prefix("ld").is_none_or(is_used));
        // An array that is described twice takes the leading dimension of its taller part.
        let mut strided: Vec<_> =
            entry.operands.iter().filter(|it| it.form != Form::Packed).collect();
        strided.sort_by_key(|it| std::cmp::Reverse(it.least_leading()));
        for operand in strided {
            let (stride, least) = (self.stride(operand), operand.least_leading() as i64);
            let is_valid = if operand.form == Form::Vector { stride != 0 } else { stride >= least };
            if !is_valid || i32::try_from(stride).is_err() {
                return Err("a leading dimension or an increment is not valid");
            }
            self.values.insert(stride_name(operand), stride);
        }
        let is_idle = entry.operands.iter().any(|it| it.size.contains(&0))
            || !entry.operands.iter().any(|it| it.is_read || it.is_written);
        let bytes = |it: &Operand| {
            self.span(it) * it.element.bytes() as u128 * (1 + u128::from(is_copied(&entry, it)))
        };
        Ok(if is_idle { 0 } else { entry.operands.iter().map(bytes).sum() })
    }

    fn set_option(&mut self, name: &str, letter: u8) {
        self.values.get_mut(name).into_iter().for_each(|value| *value = letter.into());
    }

    pub(crate) fn standard(&self) -> &'static Standard {
        Standard::find(&self.name).expect("a job is made from a known routine")
    }

    pub(crate) fn is_transform(&self) -> bool {
        self.standard().routine.stem == "fft"
    }

    pub(crate) fn entry(&self) -> Option<Entry> {
        self.standard().routine.entry(self)
    }

    pub(crate) fn value(&self, name: &str) -> Option<i64> {
        self.values.get(name).copied()
    }

    /// A size that the routine does not have is 1.
    pub(crate) fn size(&self, name: &str) -> usize {
        self.value(name).map_or(1, |size| size as usize)
    }

    pub(crate) fn option(&self, name: &str) -> u8 {
        self.letter(name).unwrap_or_else(|| usual_letter(name))
    }

    /// The value to pass for a scalar argument.
    pub(crate) fn scalar(&self, name: &str) -> f64 {
        match (name, self.alpha, self.beta) {
            ("alpha", Scalar::Zero, _) | ("beta", _, Scalar::Zero) => 0.0,
            ("alpha", Scalar::One, _) | ("beta", _, Scalar::One) => 1.0,
            // A rotation's cosine and sine.
            ("c", ..) => 0.6,
            ("s", ..) => 0.8,
            ("rcond", ..) => 1e-30,
            // Below 1 in size, so that repeated calls do not overflow.
            _ => -0.75,
        }
    }

    /// An operand's leading dimension or increment.
    pub(crate) fn stride(&self, operand: &Operand) -> i64 {
        self.value(&stride_name(operand)).unwrap_or(operand.least_leading().max(1) as i64)
    }

    /// How many elements an operand's array has.
    pub(crate) fn span(&self, operand: &Operand) -> u128 {
        operand.span(self.stride(operand).unsigned_abs() as usize)
    }
}

/// Whether there is a check of the routine's result, and one known size for each of its arrays.
fn is_covered(Standard { routine, .. }: &Standard) -> bool {
    let Some(entry) = routine.sample_entry() else { return routine.stem == "fft" };
    // Vectors are operands only if they are asked for, and `routine.rs` makes the other arrays.
    let others = [
        "ipiv", "jpvt", "z", "u", "vt", "vl", "vr", "vs", "m", "rank", "isuppz", "ifail", "select",
        "sdim",
    ];
    let is_sized = |name: &str| {
        name.ends_with("work")
            || others.contains(&name)
            || entry.operands.iter().any(|it| it.name == name)
    };
    entry.check.is_some()
        && routine.parameters().all(|(name, kind)| kind != Kind::Opaque || is_sized(name))
}

fn stride_name(operand: &Operand) -> String {
    [if operand.form == Form::Vector { "inc" } else { "ld" }, operand.name].concat()
}

/// What a job keeps of one logged argument.
fn logged_value(
    Standard { routine, .. }: &Standard,
    args: &Args,
    name: &str,
    kind: Kind,
) -> Result<Option<i64>, &'static str> {
    Ok(match (kind, name) {
        (Kind::Letter, "direction") => Some(Arguments::letter(args, name).unwrap_or(b'F').into()),
        (Kind::Letter, "placement") => Some(Arguments::letter(args, name).unwrap_or(b'O').into()),
        (Kind::Letter, _) => Some(i64::from(match Arguments::letter(args, name) {
            // Conjugating changes nothing in a real type, and only OpenBLAS has `R`.
            Some(b'C') if name.starts_with("trans") && !routine.element().is_complex => b'T',
            Some(b'R') if name.starts_with("trans") => b'N',
            letter => letter.unwrap_or_else(|| usual_letter(name)),
        })),
        (Kind::Integer, "lwork" | "lrwork" | "liwork" | "il" | "iu") => None,
        (Kind::Integer, "itype") => Some(size(args, name, Some(1))?),
        (Kind::Integer, _) if name.starts_with("ld") || name.starts_with("inc") => {
            Arguments::integer(args, name)
        }
        // A transform may have fewer dimensions than three, and no batch.
        (Kind::Integer, _) => {
            Some(size(args, name, (routine.stem == "fft" && name != "n").then_some(1))?)
        }
        _ => None,
    })
}

fn size(args: &Args, name: &str, usual: Option<u64>) -> Result<i64, &'static str> {
    let size = args.named(name).map_or(usual, |text| text.parse().ok()).ok_or(NO_SIZES)?;
    i32::try_from(size).map(i64::from).map_err(|_| "a size is too large for 32 bits")
}

impl Arguments for Job {
    fn integer(&self, name: &str) -> Option<i64> {
        self.value(name)
    }

    fn letter(&self, name: &str) -> Option<u8> {
        self.value(name).map(|letter| letter as u8)
    }

    fn equals(&self, name: &str, wanted: u8) -> bool {
        self.standard().routine.has(name) && self.scalar(name) == f64::from(wanted)
    }
}

impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sizes = ["m", "n", "k", "nrhs"].map(|name| (name, self.size(name)));
        let mut sizes = sizes.into_iter().filter(|&(name, size)| size != 1 || name == "n");
        write!(f, "{}", self.name)?;
        sizes.try_for_each(|(name, size)| write!(f, " {name}={size}"))
    }
}
