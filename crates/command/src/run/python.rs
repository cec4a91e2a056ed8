//! The program's `PYTHONPATH`, through which NumPy's and SciPy's transforms are reached.

use std::ffi::OsString;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::os::unix::ffi::OsStrExt;

use anyhow::Result;

use crate::parts::{self, File};

const FILES: &[File] = &[
    ("sitecustomize.py", include_bytes!("python/sitecustomize.py")),
    ("vitrum_imports.py", include_bytes!("python/vitrum_imports.py")),
    ("vitrum_fft.py", include_bytes!("python/vitrum_fft.py")),
];

pub fn path() -> Result<OsString> {
    let digest = BuildHasherDefault::<DefaultHasher>::new().hash_one(FILES);
    let folder = parts::cache_folder("python", digest, FILES, |it| {
        !it.as_os_str().as_bytes().contains(&b':')
    })?;
    // An empty entry would stand for the current folder.
    let users = std::env::var_os("PYTHONPATH").filter(|it| !it.is_empty());
    let others = users.iter().flat_map(std::env::split_paths).filter(|it| *it != folder);
    Ok(std::env::join_paths([folder.clone()].into_iter().chain(others))?)
}
