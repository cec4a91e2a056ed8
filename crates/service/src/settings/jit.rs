//! Who is told of generated code.

use std::ops::BitOr;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::cell::Changeable;
use super::{Sourced, env};
use crate::process::{exclusive, locked};
use crate::{Error, Result, Status, require};

/// The profilers that are told of each kernel. The values are oneDNN's. Combine them with `|`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct JitProfiling(u32);

impl JitProfiling {
    /// No profiler.
    pub const NONE: Self = Self(0);
    /// VTune, if the program runs under it. This is the default.
    pub const VTUNE: Self = Self(1);
    /// `/tmp/perf-PID.map`, which gives perf the kernels' names.
    pub const LINUX_PERFMAP: Self = Self(2);
    /// A jitdump file, which gives perf their instructions too.
    pub const LINUX_JITDUMP: Self = Self(4);
    /// Both of perf's files.
    pub const LINUX_PERF: Self = Self(6);
    /// Stamps the jitdump with the processor's counter in place of the monotonic clock.
    pub const LINUX_JITDUMP_USE_TSC: Self = Self(8);

    const EVERY_BIT: u32 = 0xf;

    /// The flags with this value.
    ///
    /// # Errors
    /// `InvalidArguments` if some bit is no flag.
    pub fn from_bits(bits: u32) -> Result<Self> {
        let known = bits & !Self::EVERY_BIT == 0;
        require!(known, "profiling flags are {bits}, but must be {}", Self::RULE);
        Ok(Self(bits))
    }

    const RULE: &str = "a sum of 1 (VTune), 2 (perf map), 4 (jitdump) and 8 (jitdump uses TSC)";

    #[cfg(target_os = "linux")]
    pub(crate) fn contains(self, flags: Self) -> bool {
        self.0 & flags.0 == flags.0
    }
}

impl BitOr for JitProfiling {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

fn switch(name: &str) -> Sourced<u32> {
    env::prefixed(name, |text| env::one_of(&[("0", 0), ("1", 1)], text))
        .unwrap_or(Sourced::by_default(0))
}

pub(super) static DUMP: Changeable = Changeable::new(|| switch("JIT_DUMP"));
pub(super) static DEBUG: Changeable = Changeable::new(|| switch("JIT_DEBUG"));

pub(super) static PROFILE: Changeable = Changeable::new(|| {
    let parse = |text: &str| {
        let bits = text.parse().ok().filter(|&bits| JitProfiling::from_bits(bits).is_ok());
        bits.ok_or_else(|| JitProfiling::RULE.to_owned())
    };
    env::prefixed("JIT_PROFILE", parse).unwrap_or(Sourced::by_default(JitProfiling::VTUNE.0))
});

/// It is locked only inside `exclusive`.
static FOLDER_FROM_CALL: Mutex<Option<PathBuf>> = Mutex::new(None);

fn with_folder<R>(work: impl FnOnce(&mut Option<PathBuf>) -> R) -> R {
    exclusive(|| work(&mut locked(&FOLDER_FROM_CALL)))
}

/// Sets whether kernels made from now on are written to `vitrum_dump_NAME.bin`.
pub fn set_jit_dump(enable: bool) {
    DUMP.set(enable.into());
}

/// Sets whether kernels made from now on are announced to GDB, which then knows their names.
pub fn set_jit_debug(enable: bool) {
    DEBUG.set(enable.into());
}

/// Sets which profilers are told of kernels made from now on.
pub fn set_jit_profiling_flags(flags: JitProfiling) {
    PROFILE.set(flags.0);
}

/// Sets the folder under which the jitdump goes. `None` restores the order `JITDUMPDIR`, `HOME`,
/// the current folder. The folder is first touched when a kernel is written to it.
///
/// # Errors
/// `Unimplemented` off Linux.
pub fn set_jit_profiling_jitdumpdir(folder: Option<&Path>) -> Result<()> {
    if !cfg!(target_os = "linux") {
        return Err(Error::new(Status::Unimplemented, "jitdump exists only on Linux"));
    }
    let folder = folder.filter(|folder| !folder.as_os_str().is_empty());
    with_folder(|kept| *kept = folder.map(Path::to_owned));
    Ok(())
}

pub(crate) fn dumps() -> bool {
    DUMP.get() != 0
}

#[cfg(target_os = "linux")]
pub(crate) fn debugs() -> bool {
    DEBUG.get() != 0
}

#[cfg(target_os = "linux")]
pub(crate) fn profiling() -> JitProfiling {
    JitProfiling(PROFILE.get())
}

pub(crate) fn jitdump_folder() -> Sourced<PathBuf> {
    let variable = |name| env::exact(name, |text| Ok(PathBuf::from(text)));
    (with_folder(|kept| kept.clone()).map(Sourced::by_call))
        .or_else(|| variable("JITDUMPDIR"))
        .or_else(|| variable("HOME"))
        .unwrap_or_else(|| Sourced::by_default(".".into()))
}

/// Logs are passed around, so they do not spell out a home folder.
pub(super) fn describe_folder() -> Sourced<String> {
    let folder = jitdump_folder();
    match &folder.source {
        super::Source::Variable(name) if name == "HOME" => folder.show(|_| "~".to_owned()),
        _ => folder.show(|path| path.display().to_string()),
    }
}
