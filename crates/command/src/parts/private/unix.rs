//! Makes sure that no other user can change what a folder holds, since code is loaded from there.

use std::env;
use std::fs::{DirBuilder, Metadata};
use std::io::ErrorKind;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

const OTHERS_WRITE: u32 = 0o022;
const STICKY: u32 = 0o1000;

/// It names the best place.
pub const VARIABLE: &str = "XDG_CACHE_HOME";

/// Best first.
pub fn places() -> Vec<(PathBuf, String)> {
    let named = |name| env::var_os(name).map(PathBuf::from).filter(|it| it.is_absolute());
    let home = named("HOME").filter(|it| it.is_dir()).map(|it| it.join(".cache"));
    let own = [named(VARIABLE), home].into_iter().flatten();
    let shared = named("TMPDIR").into_iter().chain(["/tmp".into(), "/var/tmp".into()]);
    let mut places: Vec<_> = own.map(|it| (it, "vitrum".to_owned())).collect();
    places.extend(shared.map(|it| (it, format!("vitrum-{}", user()))));
    places.dedup();
    places
}

#[cfg(target_os = "linux")]
pub fn is_noexec(folder: &Path) -> bool {
    let path = std::ffi::CString::new(folder.as_os_str().as_encoded_bytes()).unwrap_or_default();
    // SAFETY: this reads a C string and fills in a local.
    unsafe {
        let mut mount: libc::statvfs = std::mem::zeroed();
        libc::statvfs(path.as_ptr(), &mut mount) == 0 && mount.f_flag & libc::ST_NOEXEC != 0
    }
}

fn user() -> u32 {
    // SAFETY: it takes no argument and cannot fail.
    unsafe { libc::geteuid() }
}

/// Whether this is the user's, and no one else can write to it. A link never is.
pub fn is_private(file: &Metadata) -> bool {
    file.uid() == user() && file.mode() & OTHERS_WRITE == 0
}

/// Gives the private folder `name` in `parent`, having made both if need be.
pub fn folder(parent: &Path, name: &str) -> Result<PathBuf> {
    // Looked at before anything is made, or sudo would leave root's folders in a user's home.
    check_way_to(parent.ancestors().find(|it| it.exists()).unwrap_or(parent))?;
    DirBuilder::new().recursive(true).mode(0o700).create(parent)?;
    let folder = check_way_to(parent)?.join(name);
    match DirBuilder::new().mode(0o755).create(&folder) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error.into()),
        _ => {}
    }
    let found = folder.symlink_metadata()?;
    ensure!(found.is_dir(), "{} is not a folder", folder.display());
    ensure!(found.uid() == user(), "{} belongs to another user", folder.display());
    ensure!(is_private(&found), "other users can write to {}", folder.display());
    Ok(folder)
}

/// Whoever can rename a folder on the way can put another in its place. Gives the path without links.
fn check_way_to(folder: &Path) -> Result<PathBuf> {
    // In a container without privileges, the system's root has another number.
    let trusted = [user(), 0, Path::new("/proc").metadata().map_or(0, |it| it.uid())];
    let folder = folder.canonicalize()?;
    for step in folder.ancestors() {
        let (found, step) = (step.metadata(), step.display());
        let found = found.with_context(|| step.to_string())?;
        ensure!(trusted.contains(&found.uid()), "{step} belongs to another user");
        let is_guarded = found.mode() & OTHERS_WRITE == 0 || found.mode() & STICKY != 0;
        ensure!(is_guarded, "other users can write to {step}");
    }
    Ok(folder)
}
