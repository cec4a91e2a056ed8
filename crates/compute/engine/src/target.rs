//! What calls run on: the instructions, the register file and the caches.

use vitrum_jit::{Descriptor, Unit};
use vitrum_service::process::Lazy;
use vitrum_service::{Isa, IsaHints, cpu, get_cpu_isa_hints, get_num_threads, isa_allowed};

use crate::simd::Level;

/// The sizes of the L1 and L2 caches that blocks and plans are made for.
pub fn cache_bytes() -> [usize; 2] {
    let caches = cpu::host().caches;
    // Emulators and some hypervisors report nothing, or nonsense.
    [
        caches.l1.unwrap_or(32 << 10).clamp(16 << 10, 64 << 10),
        caches.l2.unwrap_or(512 << 10).clamp(128 << 10, 2 << 20),
    ]
}

/// An ISA that this CPU has, and the sizes that follow from it.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub(crate) level: Level,
    /// The unit to generate code for, or `None` to use precompiled kernels.
    pub(crate) unit: Option<Unit>,
    vector_bytes_log2: u32,
    /// The most columns that fit beside this many vectors of rows.
    most_cols: [u8; Descriptor::MOST_VECTORS + 1],
    pub(crate) l1_bytes: usize,
    pub(crate) l2_bytes: usize,
    /// Overrides the thread setting.
    threads: Option<usize>,
}

impl Target {
    /// The best target under the ISA cap and hints, which this freezes.
    #[inline]
    pub fn current() -> &'static Self {
        static CURRENT: Lazy<Target> = Lazy::new(|| {
            let wide = get_cpu_isa_hints() != IsaHints::PreferYmm;
            Target::best(|isa| isa_allowed(isa) && (wide || !isa.includes(Isa::Avx512Core)))
        });
        &CURRENT
    }

    /// The best target that this CPU has and `allowed` accepts.
    pub fn best(allowed: impl Fn(Isa) -> bool) -> Self {
        let level = Level::best(allowed);
        let [l1_bytes, l2_bytes] = cache_bytes();
        let unit = Unit::ALL.into_iter().find(|unit| unit.isa() == level.isa());
        // A column of A and an element of B need registers too, and precompiled code one more.
        let free = level.registers() - 1 - usize::from(unit.is_none());
        let most_cols = |vectors: usize| match vectors {
            ..=1 => level.registers() - 3,
            _ => free / vectors - 1,
        };
        Self {
            level,
            unit,
            vector_bytes_log2: level.vector_bytes().ilog2(),
            most_cols: std::array::from_fn(|v| most_cols(v).min(Descriptor::MOST_COLS) as u8),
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
    pub(crate) fn for_unit(self, unit: Option<Unit>) -> Self {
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
    pub(crate) fn threads_for(&self, cycles: u64) -> usize {
        /// Several times the cost of handing work over.
        const CYCLES_PER_THREAD: u64 = 9_000;
        match cycles / CYCLES_PER_THREAD {
            ..=1 => 1,
            worth => worth.min(self.threads.unwrap_or_else(get_num_threads) as u64) as usize,
        }
    }

    /// The ISA of the kernels.
    pub fn isa(&self) -> Isa {
        self.level.isa()
    }

    #[inline(always)]
    pub(crate) fn lanes<T>(&self) -> usize {
        (1 << self.vector_bytes_log2) / size_of::<T>()
    }

    /// The vectors needed for `count` elements. Tiny products cannot afford a division.
    #[inline(always)]
    pub(crate) fn vectors<T>(&self, count: usize) -> usize {
        (count + self.lanes::<T>() - 1) >> (self.vector_bytes_log2 - size_of::<T>().ilog2())
    }

    #[inline(always)]
    pub(crate) fn most_cols(&self, vectors: usize) -> usize {
        self.most_cols[vectors].into()
    }

    #[inline(always)]
    pub(crate) fn has_32_registers(&self) -> bool {
        self.level.registers() == 32
    }
}
