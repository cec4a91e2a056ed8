//! Probes a processor that has no CPUID, through Linux's sysfs where there is one.

use super::{Caches, Cpu, Isa};

fn data_cache(index: u32) -> Option<(u8, usize)> {
    let read = |file: &str| {
        std::fs::read_to_string(format!("/sys/devices/system/cpu/cpu0/cache/index{index}/{file}"))
            .ok()
    };
    if read("type")?.trim() == "Instruction" {
        return None;
    }
    let kibibytes: usize = read("size")?.trim().strip_suffix('K')?.parse().ok()?;
    Some((read("level")?.trim().parse().ok()?, kibibytes << 10))
}

pub(super) fn cpu() -> Cpu {
    let mut isas = vec![Isa::Baseline];
    if cfg!(all(target_arch = "aarch64", target_feature = "neon")) {
        isas.push(Isa::Neon);
    }
    let caches = Caches::from_levels((0..8).filter_map(data_cache));
    Cpu { name: std::env::consts::ARCH.to_owned(), isas, caches }
}
