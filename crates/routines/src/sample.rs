//! A small valid call of a routine, to see whether two libraries mean the same by its name.

use crate::{
    Argument, Arguments, Convention, Entry, Frame, Interface, Kind, Returns, Routine, Signature,
    usual_letter,
};

/// The length of every workspace, which is more than any driver asks for at these sizes.
const WORKSPACE: usize = 1024;
/// Every other array has this many real numbers, which is enough for two complex 5 by 5 matrices.
const REALS: usize = 128;
const LEADING: usize = 5;

/// The sizes and options of the sample of the routine with this stem.
struct Small(&'static str);

impl Arguments for Small {
    fn integer(&self, name: &str) -> Option<i64> {
        Some(match name {
            // These form a Q that is no taller than it is wide.
            "m" if matches!(self.0, "orglq" | "unglq" | "orgrq" | "ungrq") => 2,
            "m" => 4,
            "n" => 3,
            "k" | "nrhs" | "batch" => 2,
            _ if name.ends_with("work") => WORKSPACE as i64,
            _ if name.starts_with("ld") => LEADING as i64,
            _ if name.starts_with("stride") => (LEADING * LEADING) as i64,
            _ => 1,
        })
    }

    fn letter(&self, name: &str) -> Option<u8> {
        Some(usual_letter(name))
    }

    fn equals(&self, _: &str, _: u8) -> bool {
        false
    }
}

impl Routine {
    /// The entry of a small valid call. There is one for every routine that is described.
    pub fn sample_entry(&self) -> Option<Entry> {
        self.entry(&Small(self.stem))
    }
}

/// A call's arguments, and the memory that they point to.
pub struct Sample<'a> {
    signature: &'a Signature,
    wide: bool,
    /// What is passed.
    pub frame: Frame,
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
    /// The same for every call with these arguments. Distributed routines and plans have no samples.
    pub fn new(signature: &'a Signature, convention: Convention) -> Option<Self> {
        matches!(signature.routine.interface, Interface::Blas | Interface::Lapack | Interface::Mkl)
            .then_some(())?;
        let (frame, wide) = (Frame::new(signature), convention.wide);
        let mut sample = Self { signature, wide, frame, memory: Vec::new() };
        let operands = signature.routine.sample_entry().map(|it| it.operands).unwrap_or_default();
        for (seed, argument) in signature.arguments().enumerate() {
            let (mut words, content) = sample.contents(argument, seed);
            let is_spoiled = operands.iter().any(|it| it.name == argument.name && it.is_spoiled);
            sample.frame.set(argument, &mut words);
            sample.memory.push((words, if is_spoiled { Content::Unspecified } else { content }));
        }
        Some(sample)
    }

    /// Makes the call, and drops its value.
    ///
    /// # Safety
    /// `function` has the sample's signature, and returns a complex number as C returns a struct.
    pub unsafe fn call(&self, function: *const u8) {
        #[repr(C)]
        struct Pair(f64, f64);
        let Signature { routine, spelling, .. } = self.signature;
        let is_pair = routine.returns() == Returns::Complex && routine.element().is_double();
        // SAFETY: passed on. Only this value needs room from the caller, and only on Windows.
        unsafe {
            match is_pair && !spelling.is_cblas() {
                true => _ = self.frame.call::<Pair>(function),
                false => self.frame.call::<()>(function),
            }
        }
    }

    fn contents(&mut self, argument: &Argument, seed: usize) -> (Vec<u64>, Content) {
        let name = &*argument.name;
        // A grouped batch has an array in place of each size and option, and of each address.
        let is_batch = self.signature.routine.stem == "gemm_batch";
        let kind = match name {
            "transa" | "transb" if is_batch => Kind::Letter,
            "m" | "n" | "k" | "lda" | "ldb" | "ldc" | "group_size" if is_batch => Kind::Integer,
            _ => argument.kind,
        };
        let integer = match (kind, name) {
            (Kind::Layout | Kind::Letter, _) => self.frame.option(name, usual_letter(name)),
            (Kind::Integer | Kind::Info, _) => {
                Small(self.signature.routine.stem).integer(name).unwrap_or(1) as u64
            }
            (_, "ipiv") if self.wide => return (vec![1, 2, 3, 4], Content::Integers),
            (_, "ipiv") => return (vec![1 | 2 << 32, 3 | 4 << 32, 0, 0], Content::Integers),
            (_, "abstol") => return (vec![0], Content::Reals),
            // The reference's estimate for a complex symmetric matrix is a rougher one.
            (_, "rcond") if self.signature.routine.stem == "sycon" => {
                return (vec![0], Content::Unspecified);
            }
            (_, "jpvt") => return (vec![0; 4], Content::Integers),
            // A Schur form has zeros below its diagonal.
            (_, "a" | "b") if self.signature.routine.stem == "trsyl" => {
                let (mut matrix, bytes) =
                    (self.reals(seed, None), self.signature.routine.element().bytes());
                for byte in (0..8 * matrix.len())
                    .filter(|byte| byte / bytes % LEADING > byte / bytes / LEADING)
                {
                    matrix[byte / 8] &= !(0xff << (8 * (byte % 8)));
                }
                return (matrix, Content::Reals);
            }
            _ if name.ends_with("work") => return (vec![0; 2 * WORKSPACE], Content::Unspecified),
            // The flag that says that all four elements follow.
            (_, "param") => return (self.reals(seed, Some(-1.0)), Content::Reals),
            (_, "a" | "b" | "c") if is_batch => {
                let mut matrix = self.reals(seed, None);
                let address = matrix.as_mut_ptr().expose_provenance() as u64;
                self.memory.push((matrix, Content::Reals));
                return (vec![address], Content::Unspecified);
            }
            _ => return (self.reals(seed, None), Content::Reals),
        };
        // A library that reads 64 bits where 32 were passed finds a negative number.
        (vec![if self.wide { integer } else { integer | 1 << 63 }], Content::Integers)
    }

    /// Positive definite as a matrix, with no zero to divide by however it is read, and exact in bf16.
    fn reals(&self, seed: usize, first: Option<f32>) -> Vec<u64> {
        let parts = self.signature.routine.element().parts();
        let real = |at: usize| match (at / parts % (LEADING + 1), at % parts) {
            (0, 0) => first.filter(|_| at == 0).unwrap_or(4.0 + (seed % 7) as f32 / 2.0),
            (0, _) => 0.0,
            _ => [0.25, -0.5, 0.75, 0.375, -0.625, 0.5, -0.875][(3 * at + seed) % 7],
        };
        let pair = |at| u64::from(real(at).to_bits()) | u64::from(real(at + 1).to_bits()) << 32;
        match self.signature.routine.element().real_bytes {
            4 => (0..REALS).step_by(2).map(pair).collect(),
            _ => (0..REALS).map(|at| f64::from(real(at)).to_bits()).collect(),
        }
    }

    /// Whether two calls of the same sample gave the same, but for rounding.
    pub fn agree([(one, one_gave), (other, other_gave)]: [(&Self, Returned); 2]) -> bool {
        let (signature, routine) = (one.signature, one.signature.routine);
        let is_single = routine.element().real_bytes == 4;
        let near = |x: f64, y: f64| (x - y).abs() <= 1e-3 * (1.0 + x.abs());
        let singles =
            |x: u64, y: u64| near(f32::from_bits(x as u32).into(), f32::from_bits(y as u32).into());
        let doubles = |x, y| near(f64::from_bits(x), f64::from_bits(y));
        let words = |x: u64, y: u64| match is_single {
            true => singles(x, y) && singles(x >> 32, y >> 32),
            false => doubles(x, y),
        };
        let ([x, x_next], [y, y_next]) = (one_gave.floats, other_gave.floats);
        let results = match routine.returns() {
            Returns::Nothing if !signature.spelling.is_lapacke() => true,
            Returns::Nothing | Returns::Index => {
                one_gave.integer as u32 == other_gave.integer as u32
            }
            Returns::Single => singles(x, y),
            Returns::Double => doubles(x, y),
            // CBLAS stores a complex result, so it is compared with the rest of the memory.
            _ if signature.spelling.is_cblas() => true,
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
