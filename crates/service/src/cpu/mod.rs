//! What the processor offers, whatever the ISA cap says.

mod isa;
#[cfg(not(target_arch = "x86_64"))]
#[path = "other.rs"]
mod probe;
#[cfg(target_arch = "x86_64")]
#[path = "x86.rs"]
mod probe;
mod sysfs;

pub use isa::Isa;

use crate::process::Lazy;

/// The processor that this process runs on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cpu {
    /// The marketing name. It is for people: dispatch never looks at it.
    pub name: String,
    /// Every ISA that the processor and the operating system support, lowest first.
    pub isas: Vec<Isa>,
    /// Data cache sizes.
    pub caches: Caches,
    /// Whether it has AVX512-VBMI2, which no [`Isa`] stands for.
    #[doc(hidden)]
    pub has_vbmi2: bool,
}

/// Bytes in one instance of each data cache, where the machine tells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Caches {
    /// The level 1 data cache.
    pub l1: Option<usize>,
    /// The level 2 cache.
    pub l2: Option<usize>,
    /// The level 3 cache.
    pub l3: Option<usize>,
}

impl Caches {
    fn from_levels(levels: impl Iterator<Item = (u8, usize)>) -> Self {
        let known: Vec<_> = levels.filter(|&(_, bytes)| bytes > 0).collect();
        let [l1, l2, l3] = [1, 2, 3].map(|level| Some(known.iter().rfind(|it| it.0 == level)?.1));
        Self { l1, l2, l3 }
    }
}

/// Describes the processor, which is probed once.
pub fn host() -> &'static Cpu {
    static HOST: Lazy<Cpu> = Lazy::new(probe::cpu);
    &HOST
}
