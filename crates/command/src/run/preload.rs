//! The program's `LD_PRELOAD`.

use std::ffi::OsString;
use std::fs::Permissions;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::parts::Library;

const TAP: &str = Library::Tap.file_name();
/// The loader splits the list at these, and has no way to quote them.
const SEPARATORS: &[u8] = b" :";

pub struct List {
    pub value: OsString,
    _link: Option<TempDir>,
}

impl List {
    pub fn new() -> Result<Self> {
        let (mut tap, mut link) = (Library::Tap.path()?, None);
        if would_be_split(&tap) {
            let place = std::path::absolute(std::env::temp_dir())?;
            let place = if would_be_split(&place) { "/tmp".into() } else { place };
            let mut builder = tempfile::Builder::new();
            let folder = builder.permissions(Permissions::from_mode(0o755)).tempdir_in(place);
            let folder = link.insert(folder.context("cannot make a temporary folder")?);
            let target = std::mem::replace(&mut tap, folder.path().join(TAP));
            std::os::unix::fs::symlink(target, &tap).context("cannot link to the tap")?;
        }
        let users = std::env::var_os("LD_PRELOAD").unwrap_or_default();
        let value = OsString::from_vec(with_tap(users.as_bytes(), tap.as_os_str().as_bytes()));
        Ok(Self { value, _link: link })
    }
}

fn would_be_split(path: &Path) -> bool {
    path.as_os_str().as_bytes().iter().any(|byte| SEPARATORS.contains(byte))
}

/// The tap goes before any math library that the user preloads, but a sanitizer has to be first.
fn with_tap(users: &[u8], tap: &[u8]) -> Vec<u8> {
    let is_named = |path: &[u8], names: &[&str]| {
        let file = path.rsplit(|&byte| byte == b'/').next().unwrap_or(path);
        names.iter().any(|name| file.starts_with(name.as_bytes()))
    };
    let sanitizers = ["libasan", "libhwasan", "liblsan", "libtsan", "libclang_rt"];
    let paths = users.split(|byte| SEPARATORS.contains(byte));
    let (first, rest): (Vec<_>, Vec<_>) = (paths
        .filter(|path| !path.is_empty() && !is_named(path, &[TAP])))
    .partition(|path| is_named(path, &sanitizers));
    [first, vec![tap], rest].concat().join(&b':')
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_tap_comes_once_and_after_sanitizers_only() {
        let list =
            super::with_tap(b"libopenblas.so /a/libvitrum_tap.so::/lib/libasan.so.8", b"tap");
        assert_eq!(list, b"/lib/libasan.so.8:tap:libopenblas.so");
    }
}
