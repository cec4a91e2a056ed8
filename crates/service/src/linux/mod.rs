//! Internal to vitrum: what several crates need of Linux and its loader.

pub(crate) mod elf;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

pub use elf::alias;

/// The files that this process has mapped, which include its libraries.
pub fn mapped_files() -> Vec<PathBuf> {
    let maps = std::fs::read("/proc/self/maps").unwrap_or_default();
    let path = |line: &[u8]| {
        Some(OsStr::from_bytes(&line[line.iter().position(|&it| it == b'/')?..]).into())
    };
    let mut files: Vec<_> = maps.split(|&byte| byte == b'\n').filter_map(path).collect();
    files.dedup();
    files
}

/// The kernel's id for the calling thread.
pub fn thread_id() -> u32 {
    // SAFETY: gettid takes no argument and cannot fail.
    unsafe { libc::syscall(libc::SYS_gettid) as u32 }
}

/// Nanoseconds on the clock that every process shares.
#[inline]
pub fn monotonic_ns() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: this fills in a local.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}
