//! `vitrum path`

use std::os::unix::ffi::OsStrExt;

use anyhow::Result;

use crate::parts::{self, Library};

/// Print where a part of vitrum is
#[derive(clap::Args)]
pub struct Options {
    part: Part,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Part {
    /// The BLAS library, to preload. To link against it, use `install`
    Lib,
    /// The library that logs calls to any other, to preload
    Tap,
    /// The PJRT plugin, for JAX
    Pjrt,
    /// The folder of C and C++ headers
    Include,
}

pub fn run(options: &Options) -> Result<()> {
    let path = match options.part {
        Part::Lib => Library::Blas.path(),
        Part::Tap => Library::Tap.path(),
        Part::Pjrt => Library::Pjrt.path(),
        Part::Include => parts::include_folder(),
    }?;
    crate::print([path.as_os_str().as_bytes(), b"\n"].concat())
}
