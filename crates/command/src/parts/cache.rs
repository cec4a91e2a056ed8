//! Unpacks carried files into the user's cache, each build's in a folder of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail};

use super::{File, atomic, private};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// Longer than any job that still needs another build's files is likely to run.
const KEPT_UNUSED: Duration = DAY.saturating_mul(90);

/// Gives a folder that has these files.
pub fn unpack(kind: &str, digest: u64, files: &[File]) -> Result<PathBuf> {
    unpack_where(kind, digest, files, |_| true)
}

/// The same, in a place that `suits`.
pub fn unpack_where(
    kind: &str,
    digest: u64,
    files: &[File],
    suits: fn(&Path) -> bool,
) -> Result<PathBuf> {
    let build = format!("{kind}-{}-{digest:016x}", env!("CARGO_PKG_VERSION"));
    let mut refusals = String::new();
    for (parent, name) in private::places().into_iter().filter(|(parent, _)| suits(parent)) {
        match private::folder(&parent, &name).and_then(|it| unpack_in(&it, &build, files)) {
            Ok(folder) => return Ok(folder),
            Err(error) => refusals += &format!("\n  {}: {error:#}", parent.join(name).display()),
        }
    }
    bail!(
        "found no place to unpack vitrum's files. Set {} to a folder that only you can \
         write to, and from which programs may run. These were tried:{refusals}",
        private::VARIABLE
    )
}

fn unpack_in(cache: &Path, build: &str, files: &[File]) -> Result<PathBuf> {
    #[cfg(target_os = "linux")]
    anyhow::ensure!(!private::is_noexec(cache), "its file system is mounted noexec");
    if !cache.join(build).exists() {
        remove_unused(cache);
    }
    let folder = private::folder(cache, build)?;
    for (name, contents) in files {
        provide(&folder.join(name), contents).with_context(|| format!("cannot write {name}"))?;
    }
    // A folder's time says when it was last used. A cache that has become read-only still serves.
    if is_older(&folder, DAY) {
        let _ = fs::File::open(&folder).and_then(|it| it.set_modified(SystemTime::now()));
    }
    Ok(folder)
}

/// File by file, so that whatever a cleaner has removed comes back.
fn provide(path: &Path, contents: &[u8]) -> Result<()> {
    let is_whole = || {
        let found = path.symlink_metadata();
        found.is_ok_and(|it| private::is_private(&it) && it.len() == contents.len() as u64)
    };
    if is_whole() {
        return Ok(());
    }
    // Of several first runs, one wins. Over NFS, replacing its file would take it from its program.
    match atomic::draft(path, contents)?.persist_noclobber(path) {
        Err(refused) if !is_whole() => Ok(refused.file.persist(path).map(drop)?),
        _ => Ok(()),
    }
}

fn is_older(path: &Path, age: Duration) -> bool {
    let modified = path.symlink_metadata().and_then(|it| it.modified());
    modified.is_ok_and(|it| it.elapsed().is_ok_and(|elapsed| elapsed > age))
}

fn remove_unused(cache: &Path) {
    let is_a_build = |name: &str| {
        let digest = name.rsplit('-').next().unwrap_or_default();
        digest.len() == 16 && u64::from_str_radix(digest, 16).is_ok()
    };
    for entry in cache.read_dir().into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(is_a_build)
            && is_older(&entry.path(), KEPT_UNUSED)
        {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
