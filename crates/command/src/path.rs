//! `vitrum path`

use anyhow::{Result, bail};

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
        Part::Tap if !cfg!(target_os = "linux") => bail!("the tap needs Linux"),
        Part::Tap => Library::Tap.path(),
        Part::Pjrt => Library::Pjrt.path(),
        Part::Include => parts::include_folder(),
    }?;
    crate::print([path.as_os_str().as_encoded_bytes(), b"\n"].concat())
}
