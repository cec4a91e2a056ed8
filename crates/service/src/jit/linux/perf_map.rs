//! The file from which perf takes the names of generated code.

use std::fs::OpenOptions;
use std::io::{Result, Write};
use std::os::unix::fs::OpenOptionsExt;

use crate::log::trouble::about;
use crate::process;

/// The file is only ever appended to, since other compilers in the process write to it too.
pub(super) fn append(name: &str, code: &[u8]) -> Result<()> {
    // perf looks here whatever TMPDIR says.
    let path = format!("/tmp/perf-{}.map", process::id());
    let line = format!("{:x} {:x} {name}\n", code.as_ptr().addr(), code.len());
    let mut options = OpenOptions::new();
    // Anyone can put a link or a pipe under that name.
    options.create(true).append(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK);
    options.open(&path).and_then(|mut file| file.write_all(line.as_bytes())).map_err(about(&path))
}
