//! The program's `LD_PRELOAD`.

use std::ffi::OsString;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::parts::{self, Library, atomic};

const TAP: &str = Library::Tap.file_name();
/// The loader splits the list at these, and has no way to quote them.
const SEPARATORS: &[u8] = b" :";

pub fn list() -> Result<OsString> {
    let tap = Library::Tap.path()?;
    let tap =
        if would_be_split(&tap) { link_to(&tap).context("cannot link to the tap")? } else { tap };
    let users = std::env::var_os("LD_PRELOAD").unwrap_or_default();
    Ok(OsString::from_vec(with_tap(users.as_bytes(), tap.as_os_str().as_bytes())))
}

/// The link stays, since the program and its children may outlive the command.
fn link_to(tap: &Path) -> Result<PathBuf> {
    let digest = BuildHasherDefault::<DefaultHasher>::new().hash_one(tap);
    let link = parts::cache_folder("link", digest, &[], |place| !would_be_split(place))?.join(TAP);
    atomic::link(&link, tap)?;
    Ok(link)
}

fn would_be_split(path: &Path) -> bool {
    path.as_os_str().as_bytes().iter().any(|byte| SEPARATORS.contains(byte))
}

/// A sanitizer that the user preloads has to be first.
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
