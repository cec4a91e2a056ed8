//! Runs generic Rust code with the vector instructions of one ISA, chosen by the caller.
//!
//! pulp's own dispatch probes the CPU, which would ignore the ISA cap.

use vitrum_service::Isa;

use crate::Real;
pub use crate::masks::Masks;
pub use crate::wide::Wide;

/// A pulp token, with what pulp does not say about it.
pub trait Vectors: Masks {
    /// Without the instruction, pulp would emulate a fused multiply-add slowly.
    const HAS_FMA: bool = true;

    #[inline(always)]
    fn lanes<T: Real>(self) -> usize {
        size_of::<T::Vector<Self>>() / size_of::<T>()
    }

    /// Whether there are 32 vector registers, and not 16.
    const MANY_REGISTERS: bool = size_of::<Self::f64s>() == 64 || cfg!(target_arch = "aarch64");

    /// `x * y + sum`
    #[inline(always)]
    fn multiply_add<T: Real>(
        self,
        x: T::Vector<Self>,
        y: T::Vector<Self>,
        sum: T::Vector<Self>,
    ) -> T::Vector<Self> {
        if Self::HAS_FMA {
            T::vector_fma(self, [x, y, sum])
        } else {
            T::vector_add(self, T::vector_mul(self, x, y), sum)
        }
    }
}

impl Vectors for pulp::Scalar128b {
    const HAS_FMA: bool = false;
}
impl Vectors for pulp::Scalar256b {
    const HAS_FMA: bool = false;
}
#[cfg(target_arch = "x86_64")]
impl Vectors for pulp::x86::V3 {}
#[cfg(target_arch = "x86_64")]
impl Vectors for pulp::x86::V4 {}
#[cfg(target_arch = "aarch64")]
impl Vectors for pulp::aarch64::Neon {}

/// A copy of `run` for each level. As methods, they are compiled with their type's module, and so beside
/// those of other types. As functions here, they would all wait for one thread of the compiler.
macro_rules! entry_points {
    () => {
        entry_points! {
            with_baseline;
            with_sse41 "sse4.1";
            with_avx "avx";
            with_avx2 "avx2,fma,bmi1,bmi2,lzcnt";
            with_avx512 "avx512f,avx512cd,avx512bw,avx512dq,avx512vl,bmi1,bmi2,lzcnt";
        }
    };
    ($($name:ident $($features:literal)?;)*) => {$(
        #[doc(hidden)]
        #[inline(never)]
        $(#[cfg(target_arch = "x86_64")] #[target_feature(enable = $features)])?
        #[allow(unused_unsafe, reason = "a kernel's `run` is safe")]
        unsafe fn $name(self, simd: impl Vectors) -> Self::Output {
            // SAFETY: the caller answers for the task.
            unsafe { self.run(simd) }
        }
    )*};
}

/// Work that is compiled once for each level.
pub trait VectorTask: Sized {
    type Output;

    /// Implementations, and all that they call, must be `#[inline(always)]` to get the level's
    /// instructions.
    ///
    /// # Safety
    /// Each task says what it needs.
    unsafe fn run<S: Vectors>(self, simd: S) -> Self::Output;

    entry_points!();
}

/// A [`VectorTask`] in safe code, for [`Run::kernel`](crate::Run::kernel). The same rule on inlining holds.
pub trait Kernel: Sized {
    type Output;

    fn run<S: Vectors>(self, simd: S) -> Self::Output;

    entry_points!();
}

/// An ISA that Rust code is compiled for. A value exists only if the CPU has the ISA.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Level(Isa);

impl Level {
    /// The best level that the CPU has and `allowed` accepts.
    pub fn best(allowed: impl Fn(Isa) -> bool) -> Self {
        let compiled = [Isa::Avx512Core, Isa::Avx2, Isa::Avx, Isa::Sse41, Isa::Neon];
        let present = |isa: &Isa| vitrum_service::cpu::host().isas.contains(isa);
        Self(
            compiled.into_iter().filter(present).find(|&isa| allowed(isa)).unwrap_or(Isa::Baseline),
        )
    }

    #[inline]
    pub fn isa(self) -> Isa {
        self.0
    }

    #[inline]
    pub fn vector_bytes(self) -> usize {
        match self.0 {
            Isa::Avx512Core => 64,
            Isa::Avx2 | Isa::Avx => 32,
            _ => 16,
        }
    }

    #[inline]
    pub fn registers(self) -> usize {
        if matches!(self.0, Isa::Avx512Core | Isa::Neon) { 32 } else { 16 }
    }

    /// Whether kernels are compiled for it. They are many, so older x86 levels share the baseline's.
    #[inline]
    pub(crate) fn has_kernels(self) -> bool {
        !matches!(self.0, Isa::Avx | Isa::Sse41)
    }

    #[inline(always)]
    pub(crate) fn run_kernel<K: Kernel>(self, kernel: K) -> K::Output {
        // SAFETY: the CPU has the level's features, and a kernel asks nothing of its caller.
        unsafe {
            match self.0 {
                #[cfg(target_arch = "x86_64")]
                Isa::Avx512Core => kernel.with_avx512(pulp::x86::V4::new_unchecked()),
                #[cfg(target_arch = "x86_64")]
                Isa::Avx2 => kernel.with_avx2(pulp::x86::V3::new_unchecked()),
                #[cfg(target_arch = "aarch64")]
                Isa::Neon => kernel.with_baseline(pulp::aarch64::Neon::new_unchecked()),
                _ => kernel.with_baseline(pulp::Scalar128b),
            }
        }
    }

    /// # Safety
    /// As the task's `run`.
    #[inline(always)]
    pub unsafe fn run<Task: VectorTask>(self, task: Task) -> Task::Output {
        // SAFETY: the CPU has the level's features, and the caller answers for the task.
        unsafe {
            match self.0 {
                #[cfg(target_arch = "x86_64")]
                Isa::Avx512Core => task.with_avx512(pulp::x86::V4::new_unchecked()),
                #[cfg(target_arch = "x86_64")]
                Isa::Avx2 => task.with_avx2(pulp::x86::V3::new_unchecked()),
                #[cfg(target_arch = "aarch64")]
                Isa::Neon => task.with_baseline(pulp::aarch64::Neon::new_unchecked()),
                _ => self.run_on_older(task),
            }
        }
    }

    /// Out of line, so that the usual levels are told apart by a comparison, and not by a table of jumps.
    #[inline(never)]
    unsafe fn run_on_older<Task: VectorTask>(self, task: Task) -> Task::Output {
        // SAFETY: as in `run`.
        unsafe {
            match self.0 {
                #[cfg(target_arch = "x86_64")]
                Isa::Avx => task.with_avx(pulp::Scalar256b),
                #[cfg(target_arch = "x86_64")]
                Isa::Sse41 => task.with_sse41(pulp::Scalar128b),
                _ => task.with_baseline(pulp::Scalar128b),
            }
        }
    }
}
