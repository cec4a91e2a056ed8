//! The Python code through which NumPy's and SciPy's transforms are reached.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use anyhow::Result;

use crate::parts::{self, File};

const FILES: &[File] = &[
    ("sitecustomize.py", include_bytes!("python/sitecustomize.py")),
    ("vitrum_imports.py", include_bytes!("python/vitrum_imports.py")),
    ("vitrum_fft.py", include_bytes!("python/vitrum_fft.py")),
];

/// The tap puts it on a list whose entries have colons between them.
pub fn folder() -> Result<PathBuf> {
    let digest = BuildHasherDefault::<DefaultHasher>::new().hash_one(FILES);
    parts::cache_folder("python", digest, FILES, |it| !it.as_os_str().as_bytes().contains(&b':'))
}
