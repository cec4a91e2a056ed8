//! Runs generic Rust code with the vector instructions of one ISA, chosen by the caller.
//!
//! pulp's own dispatch probes the CPU, which would ignore the ISA cap.

use pulp::Simd;
use vitrum_service::Isa;

use crate::Real;

/// A pulp token, with what pulp does not say about it.
pub trait Vectors: Simd {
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

/// Work that is compiled once for each level.
pub trait VectorTask {
    type Output;

    /// Implementations, and all that they call, must be `#[inline(always)]` to get the level's
    /// instructions.
    ///
    /// # Safety
    /// Each task says what it needs.
    unsafe fn run<S: Vectors>(self, simd: S) -> Self::Output;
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

    /// # Safety
    /// As the task's `run`.
    #[inline]
    pub unsafe fn run<Task: VectorTask>(self, task: Task) -> Task::Output {
        // SAFETY: the CPU has the level's features, and the caller answers for the task.
        unsafe {
            match self.0 {
                #[cfg(target_arch = "x86_64")]
                Isa::Avx512Core => with_avx512(task, pulp::x86::V4::new_unchecked()),
                #[cfg(target_arch = "x86_64")]
                Isa::Avx2 => with_avx2(task, pulp::x86::V3::new_unchecked()),
                #[cfg(target_arch = "x86_64")]
                Isa::Avx => with_avx(task, pulp::Scalar256b),
                #[cfg(target_arch = "x86_64")]
                Isa::Sse41 => with_sse41(task, pulp::Scalar128b),
                #[cfg(target_arch = "aarch64")]
                Isa::Neon => with_baseline(task, pulp::aarch64::Neon::new_unchecked()),
                _ => with_baseline(task, pulp::Scalar128b),
            }
        }
    }
}

macro_rules! entry_points {
    ($($(#[$attribute:meta])* $name:ident;)*) => {$(
        $(#[$attribute])*
        #[inline(never)]
        unsafe fn $name<Task: VectorTask>(task: Task, simd: impl Vectors) -> Task::Output {
            // SAFETY: the caller answers for the task.
            unsafe { task.run(simd) }
        }
    )*};
}
entry_points! {
    with_baseline;
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "sse4.1")]
    with_sse41;
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx")]
    with_avx;
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt")]
    with_avx2;
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512f,avx512cd,avx512bw,avx512dq,avx512vl,bmi1,bmi2,lzcnt")]
    with_avx512;
}
