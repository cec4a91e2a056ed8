//! Writes files so that no one sees one half made, and a program that has the old one mapped keeps it.

use std::fs::{DirBuilder, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::Path;

use tempfile::{Builder, NamedTempFile};

/// Makes the folder for `path`. Whatever the umask, only its owner can write there.
fn folder_for(path: &Path) -> io::Result<&Path> {
    let folder = path.parent().unwrap_or(path);
    DirBuilder::new().recursive(true).mode(0o755).create(folder).map(|()| folder)
}

/// A whole file, which has yet to be given the name `path`.
pub fn draft(path: &Path, contents: &[u8]) -> io::Result<NamedTempFile> {
    let mode = if path.extension().is_some_and(|it| it == "so") { 0o755 } else { 0o644 };
    let draft =
        Builder::new().permissions(Permissions::from_mode(mode)).tempfile_in(folder_for(path)?)?;
    draft.as_file().write_all(contents)?;
    // Otherwise a power cut could leave the name on a file of zeros.
    draft.as_file().sync_all()?;
    Ok(draft)
}

pub fn write(path: &Path, contents: &[u8]) -> io::Result<()> {
    Ok(draft(path, contents)?.persist(path).map(drop)?)
}

pub fn link(path: &Path, target: &str) -> io::Result<()> {
    let make = |draft: &Path| std::os::unix::fs::symlink(target, draft);
    Ok(Builder::new().make_in(folder_for(path)?, make)?.persist(path)?)
}
