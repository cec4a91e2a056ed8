//! `vitrum path`

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use anyhow::{Context, Result};

/// Print where a part of vitrum is
#[derive(clap::Args)]
pub struct Options {
    part: Part,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Part {
    /// The BLAS library, to link against or to preload
    Lib,
}

pub fn run(options: &Options) -> Result<()> {
    let path = match options.part {
        Part::Lib => library()?,
    };
    crate::print([path.as_os_str().as_bytes(), b"\n"].concat())
}

/// The library is beside the command in a build folder, and in `lib` under an installed prefix.
pub fn library() -> Result<PathBuf> {
    let name = format!("{DLL_PREFIX}vitrum{DLL_SUFFIX}");
    let command = std::env::current_exe().context("cannot find this command's own file")?;
    let folder = command.parent().unwrap_or(&command);
    let places = [folder.join(&name), folder.join("../lib").join(&name)];
    places.iter().find_map(|place| place.canonicalize().ok()).with_context(|| {
        format!(
            "{name} is neither in {} nor in ../lib from there. In a checkout, \
             `cargo build --release` builds it beside the command",
            folder.display()
        )
    })
}
