//! The first processor's caches, as Linux lists them.

use super::Caches;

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

/// None are known on other systems.
pub(super) fn caches() -> Caches {
    Caches::from_levels((0..8).filter_map(data_cache))
}
