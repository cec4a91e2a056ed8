//! The libraries and headers that belong to this command, and where they are.

pub mod atomic;
mod cache;
#[cfg_attr(unix, path = "private/unix.rs")]
#[cfg_attr(windows, path = "private/windows.rs")]
mod private;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result};

/// A relative path, and what belongs there.
pub type File = (&'static str, &'static [u8]);

/// The libraries inside an installed command.
pub struct Carried {
    /// Differs between any two builds whose libraries do.
    pub digest: u64,
    /// Each file's name and contents.
    pub libraries: &'static [File],
}

static CARRIED: OnceLock<&Carried> = OnceLock::new();

pub fn carry(carried: &'static Carried) {
    CARRIED.get_or_init(|| carried);
}

macro_rules! headers {
    ($($name:literal)*) => { &[$(($name, include_bytes!(concat!("../../../../include/", $name)))),*] };
}

pub const HEADERS: &[File] = headers! {
    "vitrum.h" "vitrum.hpp" "vitrum_cblas.h" "vitrum_dump.h" "vitrum_fft.h" "vitrum_gpu.h"
    "compat/dnnl.h" "compat/dnnl.hpp" "compat/dnnl_debug.h"
    "compat/cutlass/util/device_dump.h" "compat/fftw3.h"
    "vitrum_lapacke.h" "compat/lapacke.h" "compat/dnnl_version.h" "compat/oneapi/dnnl/dnnl_version.h"
    "compat/mkl.h" "compat/mkl_blas.h" "compat/mkl_cblas.h" "compat/mkl_fortran_names.h"
    "compat/mkl_lapack.h" "compat/mkl_lapacke.h" "compat/mkl_service.h"
    "compat/oneapi/dnnl/dnnl.h" "compat/oneapi/dnnl/dnnl.hpp" "compat/oneapi/dnnl/dnnl_debug.h"
};

pub fn include_folder() -> Result<PathBuf> {
    let digest = BuildHasherDefault::<DefaultHasher>::new().hash_one(HEADERS);
    cache::unpack("include", digest, HEADERS)
}

/// A private folder in the user's cache, which is removed when it has long gone unused.
pub fn cache_folder(
    kind: &str,
    digest: u64,
    files: &[File],
    suits: fn(&Path) -> bool,
) -> Result<PathBuf> {
    cache::unpack_where(kind, digest, files, suits)
}

/// The full path of a file that exists, through its links. On Windows those are left, since resolving
/// them gives a form of path that many programs cannot read.
pub fn real_path(path: &Path) -> Option<PathBuf> {
    let real = if cfg!(windows) { std::path::absolute(path) } else { path.canonicalize() };
    real.ok().filter(|it| it.exists())
}

#[derive(Clone, Copy)]
pub enum Library {
    Blas,
    Tap,
    Pjrt,
}

impl Library {
    #[cfg(target_os = "linux")]
    pub const ALL: [Self; 3] = [Self::Blas, Self::Tap, Self::Pjrt];

    pub const fn file_name(self) -> &'static str {
        match self {
            Self::Blas if cfg!(windows) => "vitrum.dll",
            Self::Pjrt if cfg!(windows) => "vitrum_pjrt.dll",
            Self::Blas => "libvitrum.so",
            Self::Tap => "libvitrum_tap.so",
            Self::Pjrt => "libvitrum_pjrt.so",
        }
    }

    /// A command that carries its libraries uses no others, since those may be of another version.
    pub fn path(self) -> Result<PathBuf> {
        let Some((digest, file)) = self.carried() else { return self.beside_the_command() };
        Ok(cache::unpack("lib", digest, &[file])?.join(self.file_name()))
    }

    #[cfg(target_os = "linux")]
    pub fn contents(self) -> Result<std::borrow::Cow<'static, [u8]>> {
        if let Some((_, (_, contents))) = self.carried() {
            return Ok(contents.into());
        }
        let path = self.beside_the_command()?;
        Ok(std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?.into())
    }

    fn carried(self) -> Option<(u64, File)> {
        let Carried { digest, libraries } = CARRIED.get()?;
        Some((*digest, *libraries.iter().find(|(name, _)| *name == self.file_name())?))
    }

    /// A library is beside the command in a build folder, and in `lib` under an installed prefix.
    fn beside_the_command(self) -> Result<PathBuf> {
        let name = self.file_name();
        let command = std::env::current_exe().context("cannot find this command's own file")?;
        let folder = command.parent().unwrap_or(&command);
        let places = [folder.join(name), folder.join("../lib").join(name)];
        places.iter().find_map(|place| real_path(place)).with_context(|| {
            format!(
                "{name} is neither in {} nor in ../lib from there. In a checkout, `cargo build \
                 --release` builds it beside the command, and `cargo install --locked --path \
                 crates/cli` makes a command that carries it",
                folder.display()
            )
        })
    }
}
