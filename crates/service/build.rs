//! Records the git commit that the library is built from.

use std::path::Path;
use std::process::Command;

fn git(args: &[&str]) -> Option<String> {
    let output = Command::new("git").args(args).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn main() {
    // For builds from a source archive, and for tuning, where each commit would rebuild everything.
    println!("cargo::rerun-if-env-changed=VITRUM_GIT_HASH");
    if let Ok(hash) = std::env::var("VITRUM_GIT_HASH") {
        println!("cargo::rustc-env=VITRUM_GIT_HASH={hash}");
        return;
    }

    // A vendored copy may sit in someone else's repository, whose commit says nothing about it.
    let ours = git(&["ls-files", "--full-name", "build.rs"])
        .is_some_and(|path| path == "crates/service/build.rs");
    // Every commit would otherwise make the next test run rebuild all that depends on this crate.
    let ours = ours && std::env::var("PROFILE").is_ok_and(|profile| profile == "release");
    let hash = ours.then(|| git(&["rev-parse", "--short=12", "HEAD"])).flatten();
    println!("cargo::rustc-env=VITRUM_GIT_HASH={}", hash.as_deref().unwrap_or("N/A"));

    println!("cargo::rerun-if-changed=build.rs");
    let reflog = git(&["rev-parse", "--git-path", "logs/HEAD"]);
    if let Some(reflog) = reflog.filter(|path| ours && Path::new(path).exists()) {
        println!("cargo::rerun-if-changed={reflog}");
    }
}
