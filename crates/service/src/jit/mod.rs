//! Tells the log, profilers and debuggers of generated code.

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod linux;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;
use std::{fs, io};

use crate::{log, process, settings};

/// Announces a kernel that took `time` to generate, to whoever the settings name. `code` must be
/// the kernel in the place where it runs. Nothing here can fail: a tool that cannot be told draws
/// one warning.
///
/// Stacks unwind out of a kernel that begins by pushing and setting the frame pointer.
pub fn register(name: &str, code: &'static [u8], time: Duration) {
    process::exclusive(|| {
        dump(name, "bin", code);
        #[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
        linux::register(&plain(name), code);
        log::kernel_created(name, code.len(), time);
    });
}

/// Announces a kernel for another device, which took `time` to compile from `source`: a text and its
/// file extension. `binary` is called only if kernels are being dumped, since it can be slow.
pub fn register_on_device(
    name: &str,
    (source, extension): (&str, &str),
    binary: impl FnOnce() -> Vec<u8>,
    time: Duration,
) {
    if settings::jit::dumps() {
        dump(name, extension, source.as_bytes());
        dump(name, "bin", &binary());
    }
    log::kernel_created(name, source.len(), time);
}

/// Writes `vitrum_dump_NAME.EXTENSION` in the current folder, if the settings ask for dumps.
fn dump(name: &str, extension: &str, code: &[u8]) {
    static TROUBLE: Trouble = Trouble::new("cannot dump kernels");
    if settings::jit::dumps() {
        let file = format!("vitrum_dump_{}.{extension}", plain(name));
        TROUBLE.attempt(|| fs::write(&file, code).map_err(about(&file)));
    }
}

/// A name that is safe in a path and in a line of a file.
fn plain(name: &str) -> String {
    name.replace(|it: char| !it.is_ascii_alphanumeric() && !"_-.".contains(it), "_")
}

/// Puts a path into an error's message.
fn about(path: impl AsRef<std::path::Path>) -> impl FnOnce(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.as_ref().display()))
}

/// Warns of one tool's first failure.
struct Trouble {
    consequence: &'static str,
    happened: AtomicBool,
}

impl Trouble {
    const fn new(consequence: &'static str) -> Self {
        Self { consequence, happened: AtomicBool::new(false) }
    }

    fn attempt(&self, write: impl FnOnce() -> io::Result<()>) {
        #[cfg(unix)]
        let result = log::without_signals(write);
        #[cfg(not(unix))]
        let result = write();
        if let Err(error) = result
            && !self.happened.swap(true, Relaxed)
        {
            log::warn(format_args!("{}: {error}", self.consequence));
        }
    }
}
