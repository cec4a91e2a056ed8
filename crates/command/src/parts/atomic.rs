//! Writes files so that no one sees one half made, and a program that has the old one mapped keeps it.

#[cfg(unix)]
use std::fs::{self, DirBuilder, Permissions};
use std::io::{self, Write};
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::Path;

use tempfile::NamedTempFile;

/// Makes a folder and those above it. Whatever the umask, all can read and only the owner write.
#[cfg(unix)]
fn make_folder(folder: &Path) -> io::Result<()> {
    if folder.as_os_str().is_empty() || folder.is_dir() {
        return Ok(());
    }
    folder.parent().map_or(Ok(()), make_folder)?;
    match DirBuilder::new().mode(0o755).create(folder) {
        Ok(()) => fs::set_permissions(folder, Permissions::from_mode(0o755)),
        // Another run got there first.
        Err(_) if folder.is_dir() => Ok(()),
        Err(error) => Err(error),
    }
}

#[cfg(windows)]
fn make_folder(folder: &Path) -> io::Result<()> {
    std::fs::create_dir_all(folder)
}

fn folder_for(path: &Path) -> io::Result<&Path> {
    let folder = path.parent().unwrap_or(path);
    make_folder(folder).map(|()| folder)
}

/// A whole file, which has yet to be given the name `path`.
pub fn draft(path: &Path, contents: &[u8]) -> io::Result<NamedTempFile> {
    let draft = NamedTempFile::new_in(folder_for(path)?)?;
    #[cfg(unix)]
    {
        let mode = if path.extension().is_some_and(|it| it == "so") { 0o755 } else { 0o644 };
        draft.as_file().set_permissions(Permissions::from_mode(mode))?;
    }
    draft.as_file().write_all(contents)?;
    // Otherwise a power cut could leave the name on a file of zeros.
    draft.as_file().sync_all()?;
    Ok(draft)
}

pub fn write(path: &Path, contents: &[u8]) -> io::Result<()> {
    Ok(draft(path, contents)?.persist(path).map(drop)?)
}

#[cfg(target_os = "linux")]
pub fn link(path: &Path, target: impl AsRef<Path>) -> io::Result<()> {
    let make = |draft: &Path| std::os::unix::fs::symlink(&target, draft);
    Ok(tempfile::Builder::new().make_in(folder_for(path)?, make)?.persist(path)?)
}
