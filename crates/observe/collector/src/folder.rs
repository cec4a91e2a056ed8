//! The private folder that holds a run's hub and lanes.

use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use vitrum_channel::{Hub, Wishes};

const PREFIX: &str = "vitrum-lanes-";

pub struct Folder {
    pub hub: Hub,
    _lock: File,
    _outer: TempDir,
}

impl Folder {
    pub fn new(wishes: Wishes) -> io::Result<Self> {
        roomy_shared_memory()
            .and_then(|place| Self::within(place, wishes).ok())
            .map_or_else(|| Self::within(&std::path::absolute(std::env::temp_dir())?, wishes), Ok)
    }

    fn within(place: &Path, wishes: Wishes) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        let outer =
            builder.prefix(PREFIX).permissions(Permissions::from_mode(0o700)).tempdir_in(place)?;
        let inner = builder.prefix("").rand_bytes(24).tempdir_in(outer.path())?.keep();
        let owner = inner.metadata()?.uid();
        // Root's programs may give up their privileges. They then get in by knowing the name.
        if owner == 0 {
            std::fs::set_permissions(outer.path(), Permissions::from_mode(0o711))?;
            std::fs::set_permissions(&inner, Permissions::from_mode(0o1733))?;
        }
        let (hub, lock) = Hub::create(&inner, wishes)?;
        remove_leftovers(place, owner);
        Ok(Self { hub, _lock: lock, _outer: outer })
    }
}

/// Memory that is never written to a disk. A container's is often tiny, and MPI needs it more.
fn roomy_shared_memory() -> Option<&'static Path> {
    // SAFETY: this fills in a local.
    let free = unsafe {
        let mut space: libc::statvfs = std::mem::zeroed();
        libc::statvfs(c"/dev/shm".as_ptr(), &mut space);
        space.f_bavail.saturating_mul(space.f_frsize)
    };
    (free >= 1 << 30).then_some(Path::new("/dev/shm"))
}

/// Removes the folders of this user's commands that were killed.
fn remove_leftovers(place: &Path, owner: u32) {
    let entries = |folder: &Path| folder.read_dir().into_iter().flatten().flatten();
    let ours = entries(place).filter(|entry| {
        entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
            && entry.metadata().is_ok_and(|it| it.is_dir() && it.uid() == owner)
    });
    let unattended = |outer: &PathBuf| {
        entries(outer).any(|inner| matches!(Hub::is_attended(&inner.path()), Ok(false)))
    };
    ours.map(|entry| entry.path())
        .filter(unattended)
        .for_each(|outer| _ = std::fs::remove_dir_all(outer));
}
