//! Makes a command that is built alone, as by `cargo install` or maturin, carry its libraries.
//!
//! Stable Cargo cannot hand one package's shared library to another, so this script builds the
//! workspace itself. The command shares most of its crates with the libraries, and would compile them
//! all again. So this package then has no dependencies, and links the `vitrum-command` of that build.
//!
//! A build of the workspace, that one included, has the feature `checkout`. It leaves the libraries
//! beside the command, and there is nothing to do here.

use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const LIBRARIES: [&str; 3] = ["libvitrum.so", "libvitrum_tap.so", "libvitrum_pjrt.so"];

/// As in .cargo/config.toml, which `cargo install --git` does not read and `RUSTFLAGS` overrides.
const FRAME_POINTERS: &str = "-C\x1fforce-frame-pointers=yes";

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|error| panic!("{name}: {error}"))
}

fn main() -> io::Result<()> {
    let out = PathBuf::from(variable("OUT_DIR"));
    if cfg!(feature = "checkout") {
        println!("cargo::rerun-if-changed=build.rs");
        return fs::write(out.join("carried.rs"), "None");
    }
    // There is no such file, so this always runs, and the inner build decides what has changed.
    println!("cargo::rerun-if-changed={}", out.join("always").display());

    let wanted = env::var_os("VITRUM_BUILD_DIR").filter(|folder| !folder.is_empty());
    let folder = wanted.map_or_else(|| out.join("workspace"), PathBuf::from);
    assert!(folder.is_absolute(), "VITRUM_BUILD_DIR is {folder:?}, but must be an absolute path");
    let profile = variable("PROFILE");
    // Cargo would wait for ever for the lock that the outer build holds.
    let locked = |it: PathBuf| out.canonicalize().is_ok_and(|out| out.starts_with(it));
    assert!(
        !folder.join(&profile).canonicalize().is_ok_and(locked),
        "VITRUM_BUILD_DIR is {folder:?}, but must differ from this build's own target directory"
    );

    let built = build_workspace(&folder, &profile)?;
    println!("cargo::rustc-link-search=crate={}", built.display());
    offer_dependencies(&built)?;
    if built != folder.join(&profile) {
        // Procedural macros are built for the host.
        offer_dependencies(&folder.join(&profile))?;
    }
    fs::write(out.join("carried.rs"), carry(&built)?)
}

/// Gives the folder with the results.
fn build_workspace(folder: &Path, profile: &str) -> io::Result<PathBuf> {
    let source = Path::new(&variable("CARGO_MANIFEST_DIR")).join("../..");
    let mut flags = variable("CARGO_ENCODED_RUSTFLAGS");
    if !flags.contains("force-frame-pointers") {
        flags = format!("{flags}\x1f{FRAME_POINTERS}").trim_start_matches('\x1f').to_owned();
    }
    // Naming the host as the target would keep this from sharing an everyday build's results.
    let target = Some(variable("TARGET")).filter(|target| *target != variable("HOST"));
    let built = folder.join(target.as_deref().unwrap_or_default()).join(profile);

    let cargo = |command: &str| {
        let mut cargo = Command::new(variable("CARGO"));
        cargo.current_dir(&source).args([command, "--locked", "--workspace"]);
        cargo.args((profile == "release").then_some("--release"));
        cargo.args(target.iter().flat_map(|target| ["--target", target]));
        cargo.env("CARGO_TARGET_DIR", folder).env("CARGO_BUILD_BUILD_DIR", folder);
        cargo.env("CARGO_ENCODED_RUSTFLAGS", &flags).env_remove("CARGO_BUILD_TARGET");
        // Under clippy, this would lint the whole workspace.
        cargo.env_remove("RUSTC_WORKSPACE_WRAPPER");
        let status = cargo.stdout(io::stderr()).status()?;
        assert!(status.success(), "`cargo {command}` failed in vitrum's workspace, as shown above");
        io::Result::Ok(())
    };
    // Cargo never looks for changes in a source that it has fetched and marked so. It would take
    // the results of another commit for this one's.
    if source.join(".cargo-ok").exists() && built.exists() {
        cargo("clean")?;
    }
    cargo("build").map(|()| built)
}

/// Shows rustc each folder with a crate in it, since their layout is Cargo's own business. rustc
/// picks a crate's dependencies by their hashes, so the leftovers of other builds do no harm.
fn offer_dependencies(folder: &Path) -> io::Result<()> {
    let mut has_crates = false;
    for entry in folder.read_dir()? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            offer_dependencies(&entry.path())?;
        }
        has_crates |= entry.path().extension().is_some_and(|it| it == "rlib" || it == "so");
    }
    if has_crates {
        println!("cargo::rustc-link-search=dependency={}", folder.display());
    }
    Ok(())
}

/// Gives an expression that holds the libraries.
fn carry(built: &Path) -> io::Result<String> {
    let (mut digest, mut libraries) = (DefaultHasher::new(), String::new());
    for name in LIBRARIES {
        let path = built.join(name);
        digest.write(&fs::read(&path)?);
        libraries += &format!("({name:?}, include_bytes!({path:?})),");
    }
    let digest = digest.finish();
    Ok(format!("Some(&vitrum_command::Carried {{ digest: {digest}, libraries: &[{libraries}] }})"))
}
