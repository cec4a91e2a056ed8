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
    /// The library that logs calls to any other, to preload
    Tap,
}

pub fn run(options: &Options) -> Result<()> {
    let path = match options.part {
        Part::Lib => library()?,
        Part::Tap => tap()?,
    };
    crate::print([path.as_os_str().as_bytes(), b"\n"].concat())
}

pub fn library() -> Result<PathBuf> {
    find("vitrum")
}

pub fn tap() -> Result<PathBuf> {
    find("vitrum_tap")
}

/// A library is beside the command in a build folder, and in `lib` under an installed prefix.
fn find(stem: &str) -> Result<PathBuf> {
    let name = format!("{DLL_PREFIX}{stem}{DLL_SUFFIX}");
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
