//! What calls run on: the instructions, the register file and the caches.

use vitrum_service::process::Lazy;
use vitrum_service::{Isa, IsaHints, cpu, get_cpu_isa_hints, get_num_threads, isa_allowed};

use crate::Unit;
use crate::simd::Level;
use crate::tuning::gemm::{MAX_TILE_COLS, MAX_TILE_VECTORS};
use crate::tuning::{cache, threads};

/// An ISA that this CPU has, and the sizes that follow from it.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    level: Level,
    unit: Option<Unit>,
    vector_bytes_log2: u32,
    /// The most columns that fit beside this many vectors of rows.
    max_cols: [u8; MAX_TILE_VECTORS + 1],
    pub l1_bytes: usize,
    pub l2_bytes: usize,
    /// Overrides the thread setting.
    threads: Option<usize>,
}

static CURRENT: Lazy<Target> = Lazy::new(|| {
    let wide = get_cpu_isa_hints() != IsaHints::PreferYmm;
    Target::best(|isa| isa_allowed(isa) && (wide || !isa.includes(Isa::Avx512Core)))
});

impl Target {
    /// The best target under the ISA cap and hints, which this freezes. Nothing else in the compute
    /// crates reads the hints.
    #[inline]
    pub fn current() -> &'static Self {
        &CURRENT
    }

    /// The same, if an earlier call has chosen it.
    #[inline(always)]
    pub fn if_chosen() -> Option<&'static Self> {
        Lazy::get(&CURRENT)
    }

    /// The best target that this CPU has and `allowed` accepts.
    pub fn best(allowed: impl Fn(Isa) -> bool) -> Self {
        let level = Level::best(allowed);
        let [l1_bytes, l2_bytes] = cache::bytes(cpu::host().caches.l1, cpu::host().caches.l2);
        let unit = Unit::ALL.into_iter().find(|unit| unit.isa() == level.isa());
        // A column of A and an element of B need registers too, and precompiled code one more.
        let free = level.registers() - 1 - usize::from(unit.is_none());
        let max_cols = |vectors: usize| match vectors {
            ..=1 => level.registers() - 3,
            _ => free / vectors - 1,
        };
        Self {
            level,
            unit,
            vector_bytes_log2: level.vector_bytes().ilog2(),
            max_cols: std::array::from_fn(|v| max_cols(v).min(MAX_TILE_COLS) as u8),
            l1_bytes,
            l2_bytes,
            threads: None,
        }
    }

    /// The same target as a host that refuses executable memory would see it.
    #[must_use]
    pub fn precompiled(self) -> Self {
        Self { unit: None, ..self }
    }

    /// The same target, kept to the vector width of `unit`, or precompiled.
    pub fn for_unit(self, unit: Option<Unit>) -> Self {
        match unit {
            None => self.precompiled(),
            Some(unit) if unit.vector_bytes() >= self.level.vector_bytes() => self,
            Some(_) => {
                let narrow = Self::best(|isa| Isa::Avx2.includes(isa));
                Self { threads: self.threads, ..narrow.with_caches(self.l1_bytes, self.l2_bytes) }
            }
        }
    }

    /// The same target with other caches, so that tests reach every block loop on small matrices.
    #[must_use]
    pub fn with_caches(self, l1_bytes: usize, l2_bytes: usize) -> Self {
        Self { l1_bytes, l2_bytes, ..self }
    }

    /// The same target with its own limit on threads, whatever the global setting is.
    #[must_use]
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// How many threads work of about this many cycles is worth.
    #[inline]
    pub fn threads_for(&self, cycles: u64) -> usize {
        match cycles / threads::CYCLES_EACH {
            ..=1 => 1,
            worth => worth.min(self.threads.unwrap_or_else(get_num_threads) as u64) as usize,
        }
    }

    #[inline(always)]
    pub fn level(&self) -> Level {
        self.level
    }

    /// The unit to generate code for, or `None` to use precompiled kernels.
    #[inline(always)]
    pub fn unit(&self) -> Option<Unit> {
        self.unit
    }

    /// The ISA of the kernels.
    #[inline]
    pub fn isa(&self) -> Isa {
        self.level.isa()
    }

    #[inline(always)]
    pub fn lanes<T>(&self) -> usize {
        (1 << self.vector_bytes_log2) / size_of::<T>()
    }

    /// The vectors needed for `count` elements. Tiny products cannot afford a division.
    #[inline(always)]
    pub fn vectors<T>(&self, count: usize) -> usize {
        (count + self.lanes::<T>() - 1) >> (self.vector_bytes_log2 - size_of::<T>().ilog2())
    }

    #[inline(always)]
    pub fn max_cols(&self, vectors: usize) -> usize {
        self.max_cols[vectors].into()
    }

    #[inline(always)]
    pub fn has_32_registers(&self) -> bool {
        self.level.registers() == 32
    }
}
