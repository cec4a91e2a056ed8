//! Probes a processor that has no CPUID, through Linux's sysfs where there is one.

use super::{Cpu, Isa, sysfs};

pub(super) fn cpu() -> Cpu {
    let mut isas = vec![Isa::Baseline];
    if cfg!(all(target_arch = "aarch64", target_feature = "neon")) {
        isas.push(Isa::Neon);
    }
    Cpu { name: std::env::consts::ARCH.to_owned(), isas, caches: sysfs::caches(), has_vbmi2: false }
}
