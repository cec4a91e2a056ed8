//! Refuses what cannot fit. An allocation that is too large may succeed, and then get the process
//! killed.

use std::sync::LazyLock;

/// What the machine has free, or the container's limit if that is less.
#[cfg(not(windows))]
fn available_bytes() -> u128 {
    use std::fs::read_to_string;
    let free = read_to_string("/proc/meminfo").ok().and_then(|text| {
        let line = text.lines().find_map(|line| line.strip_prefix("MemAvailable:"))?;
        Some(line.trim_end_matches("kB").trim().parse::<u128>().ok()? << 10)
    });
    let limits = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"];
    let limits =
        limits.into_iter().filter_map(|path| read_to_string(path).ok()?.trim().parse().ok());
    limits.chain(free).min().unwrap_or(isize::MAX as u128)
}

#[cfg(windows)]
fn available_bytes() -> u128 {
    vitrum_service::process::memory_status().map_or(isize::MAX as u128, |it| it.ullAvailPhys.into())
}

/// Whether operands of this size fit.
/// The error has both sizes, to follow the name of what needs them.
pub(crate) fn check_memory(bytes: u128) -> Result<(), String> {
    static AVAILABLE: LazyLock<u128> = LazyLock::new(available_bytes);
    if bytes < *AVAILABLE {
        return Ok(());
    }
    let (needed, available) = (bytes >> 20, *AVAILABLE >> 20);
    Err(format!("needs {needed} MiB, but this machine has {available} MiB of memory free"))
}
