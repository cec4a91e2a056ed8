//! `vitrum install`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::parts::{HEADERS, Library, atomic};

/// Write the libraries, headers, and pkg-config and CMake files under a prefix
///
/// Files of an earlier install are replaced, even while programs use them. The prefix can be moved.
#[derive(clap::Args)]
pub struct Options {
    /// Such as ~/.local or /usr/local
    #[arg(value_hint = clap::ValueHint::DirPath)]
    prefix: PathBuf,
}

/// These find the prefix from where they are.
const DESCRIPTIONS: [(&str, &str); 3] = [
    ("lib/pkgconfig/vitrum.pc", include_str!("vitrum.pc")),
    ("lib/cmake/vitrum/vitrum-config.cmake", include_str!("vitrum-config.cmake")),
    ("lib/cmake/vitrum/vitrum-config-version.cmake", include_str!("vitrum-config-version.cmake")),
];

/// In a folder of its own. In /usr/local/lib it would become every program's BLAS, unasked.
const STAND_IN: &str = "lib/vitrum/libblas.so.3";

pub fn run(options: &Options) -> Result<()> {
    let prefix = std::path::absolute(&options.prefix)?;
    let unwritable = |path: &Path| format!("cannot write {}", path.display());
    let write = |name: &str, contents: &[u8]| {
        let path = prefix.join(name);
        atomic::write(&path, contents).with_context(|| unwritable(&path))
    };

    // Read first, so that a missing one leaves the prefix as it was.
    let libraries = Library::ALL.map(|it| Ok((it.file_name(), it.contents()?)));
    for (name, contents) in libraries.into_iter().collect::<Result<Vec<_>>>()? {
        write(&format!("lib/{name}"), &contents)?;
    }
    for (name, contents) in HEADERS {
        write(&format!("include/{name}"), contents)?;
    }
    for (name, text) in DESCRIPTIONS {
        write(name, text.replace("@VERSION@", env!("CARGO_PKG_VERSION")).as_bytes())?;
    }
    let link = prefix.join(STAND_IN);
    atomic::link(&link, "../libvitrum.so").with_context(|| unwritable(&link))?;

    let (version, prefix) = (env!("CARGO_PKG_VERSION"), prefix.display());
    crate::print(format!(
        "Installed vitrum {version} in {prefix}. To use it\n  \
         with pkg-config:  PKG_CONFIG_PATH={prefix}/lib/pkgconfig\n  \
         with CMake:       CMAKE_PREFIX_PATH={prefix}\n  \
         as libblas.so.3:  LD_LIBRARY_PATH={prefix}/lib/vitrum\n"
    ))
}
