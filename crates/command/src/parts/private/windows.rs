//! Finds a folder that no other user can change, since code is loaded from there.
//!
//! Windows gives each user such a folder, and what is made in it inherits its permissions.

use std::fs::Metadata;
use std::path::{Path, PathBuf};

use anyhow::Result;

/// It names the only place.
pub const VARIABLE: &str = "LOCALAPPDATA";

pub fn places() -> Vec<(PathBuf, String)> {
    let own = std::env::var_os(VARIABLE).map(PathBuf::from).filter(|it| it.is_absolute());
    own.map(|it| (it, "vitrum".to_owned())).into_iter().collect()
}

/// A link may lead out of the user's folder.
pub fn is_private(file: &Metadata) -> bool {
    !file.is_symlink()
}

/// Gives the folder `name` in `parent`, having made both if need be.
pub fn folder(parent: &Path, name: &str) -> Result<PathBuf> {
    let folder = parent.join(name);
    std::fs::create_dir_all(&folder)?;
    Ok(folder)
}
