//! A small valid call of a routine, to see whether two libraries mean the same by its name.

use crate::signature::{Argument, Kind, Place};
use crate::{Convention, Interface, Signature};

/// Every array has this many real numbers, which is room for two complex 5 by 5 matrices.
const REALS: usize = 128;
const LEADING: usize = 5;

/// A call's arguments, and the memory that they point to.
pub struct Sample<'a> {
    signature: &'a Signature,
    wide: bool,
    /// The words that are passed, with Fortran's hidden lengths.
    pub words: Vec<u64>,
    /// The bits of the floating-point arguments.
    pub floats: Vec<u64>,
    /// Each with whether it holds numbers that the two libraries have to agree on.
    memory: Vec<(Vec<u64>, Content)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Content {
    Reals,
    Integers,
    Unspecified,
}

/// What a call left in the result registers.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Returned {
    pub integer: u64,
    pub floats: [u64; 2],
}

impl<'a> Sample<'a> {
    /// The same for every call with these arguments. Only BLAS and LAPACK have samples.
    pub fn new(signature: &'a Signature, convention: Convention) -> Option<Self> {
        matches!(signature.routine.interface, Interface::Blas | Interface::Lapack).then_some(())?;
        let (words, wide) = (vec![1; signature.passed_words], convention.wide);
        let mut sample = Self { signature, wide, words, floats: Vec::new(), memory: Vec::new() };
        for (seed, argument) in signature.logged.iter().chain(&signature.opaque).enumerate() {
            let (words, content) = sample.contents(argument, seed);
            match argument.place {
                Place::Nowhere => {}
                Place::Value(at) => sample.words[at] = words[0],
                Place::FloatRegister(_) => sample.floats.push(words[0]),
                Place::Address(at) => sample.words[at] = sample.keep(words, content),
            }
        }
        Some(sample)
    }

    fn keep(&mut self, mut words: Vec<u64>, content: Content) -> u64 {
        let address = words.as_mut_ptr().expose_provenance() as u64;
        self.memory.push((words, content));
        address
    }

    fn contents(&mut self, argument: &Argument, seed: usize) -> (Vec<u64>, Content) {
        let (name, is_batch) = (&*argument.name, self.signature.family == "gemm_batch");
        let option = |letter: u8, number| if self.signature.cblas { number } else { letter.into() };
        let integer = match name {
            "layout" | "order" => option(b'C', 102),
            "trans" | "transa" | "transb" => option(b'N', 111),
            "uplo" => option(b'U', 121),
            "diag" => option(b'N', 131),
            "side" => option(b'L', 141),
            "m" => 4,
            "n" => 3,
            "k" | "nrhs" | "batch" => 2,
            "lwork" => 24,
            _ if name.starts_with("ld") => LEADING as u64,
            _ if name.starts_with("stride") => (LEADING * LEADING) as u64,
            "group_size" => 1,
            _ if matches!(argument.kind, Kind::Integer | Kind::Info) => 1,
            "ipiv" if self.wide => return (vec![1, 2, 3, 4], Content::Integers),
            "ipiv" => return (vec![1 | 2 << 32, 3 | 4 << 32, 0, 0], Content::Integers),
            "work" => return (self.reals(seed, None), Content::Unspecified),
            // The flag that says that all four elements follow.
            "param" => return (self.reals(seed, Some(-1.0)), Content::Reals),
            "a" | "b" | "c" if is_batch => {
                let matrix = self.keep(self.reals(seed, None), Content::Reals);
                return (vec![matrix], Content::Unspecified);
            }
            _ => return (self.reals(seed, None), Content::Reals),
        };
        // A library that reads 64 bits where 32 were passed finds a negative number.
        (vec![if self.wide { integer } else { integer | 1 << 63 }], Content::Integers)
    }

    /// Positive definite as a matrix, with no zero to divide by however it is read, and exact in bf16.
    fn reals(&self, seed: usize, first: Option<f32>) -> Vec<u64> {
        let parts = 1 + usize::from(self.signature.routine.is_complex());
        let real = |at: usize| match (at / parts % (LEADING + 1), at % parts) {
            (0, 0) => first.filter(|_| at == 0).unwrap_or(4.0 + (seed % 7) as f32 / 2.0),
            (0, _) => 0.0,
            _ => [0.25, -0.5, 0.75, 0.375, -0.625, 0.5, -0.875][(3 * at + seed) % 7],
        };
        let pair = |at| u64::from(real(at).to_bits()) | u64::from(real(at + 1).to_bits()) << 32;
        match self.signature.routine.real_bytes() {
            4 => (0..REALS).step_by(2).map(pair).collect(),
            _ => (0..REALS).map(|at| f64::from(real(at)).to_bits()).collect(),
        }
    }

    /// Whether two calls of the same sample gave the same, but for rounding.
    pub fn agree([(one, one_gave), (other, other_gave)]: [(&Self, Returned); 2]) -> bool {
        let (signature, routine) = (one.signature, one.signature.routine);
        let is_single = routine.real_bytes() == 4;
        let near = |x: f64, y: f64| (x - y).abs() <= 1e-3 * (1.0 + x.abs());
        let singles =
            |x: u64, y: u64| near(f32::from_bits(x as u32).into(), f32::from_bits(y as u32).into());
        let doubles = |x, y| near(f64::from_bits(x), f64::from_bits(y));
        let words = |x: u64, y: u64| match is_single {
            true => singles(x, y) && singles(x >> 32, y >> 32),
            false => doubles(x, y),
        };
        let ([x, x_next], [y, y_next]) = (one_gave.floats, other_gave.floats);
        let results = match signature.family {
            "amax" => one_gave.integer as u32 == other_gave.integer as u32,
            _ if routine.returns_real() && is_single && signature.name != "dsdot" => singles(x, y),
            _ if routine.returns_real() => doubles(x, y),
            _ if !routine.returns_complex() || signature.cblas => true,
            _ if !is_single => doubles(x, y) && doubles(x_next, y_next),
            _ if cfg!(target_arch = "x86_64") => words(x, y),
            _ => singles(x, y) && singles(x_next, y_next),
        };
        results
            && one.memory.iter().zip(&other.memory).all(|((ours, content), (theirs, _))| {
                match content {
                    Content::Reals => ours.iter().zip(theirs).all(|(&x, &y)| words(x, y)),
                    Content::Integers => ours == theirs,
                    Content::Unspecified => true,
                }
            })
    }
}
