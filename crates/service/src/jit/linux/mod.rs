//! The tools of Linux. Everything here runs inside `process::exclusive`.

mod gdb;
mod jitdump;
mod perf_map;
#[cfg(target_arch = "x86_64")]
mod vtune;

use std::sync::atomic::Ordering::Relaxed;

use crate::log::trouble::Trouble;
use crate::{JitProfiling, settings};

pub(super) fn register(name: &str, code: &'static [u8]) {
    static MAP: Trouble = Trouble::new("cannot write the perf map");
    static JITDUMP: Trouble = Trouble::new("jitdump is turned off");
    static GDB: Trouble = Trouble::new("GDB is not told of kernels");
    let flags = settings::jit::profiling();
    #[cfg(target_arch = "x86_64")]
    if flags.contains(JitProfiling::VTUNE) {
        vtune::announce(name, code);
    }
    if flags.contains(JitProfiling::LINUX_PERFMAP) {
        MAP.attempt(|| perf_map::append(name, code));
    }
    if flags.contains(JitProfiling::LINUX_JITDUMP) && !JITDUMP.happened.load(Relaxed) {
        let by_counter = flags.contains(JitProfiling::LINUX_JITDUMP_USE_TSC);
        JITDUMP.attempt(|| jitdump::append(name, code, by_counter));
    }
    if settings::jit::debugs() && !GDB.happened.load(Relaxed) {
        GDB.attempt(|| gdb::announce(name, code));
    }
}
