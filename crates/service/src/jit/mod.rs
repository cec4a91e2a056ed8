//! Tells the log, profilers and debuggers of generated code.

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod linux;

use std::fs;
use std::time::Duration;

use crate::log::trouble::{Trouble, about};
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
