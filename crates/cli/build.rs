//! Builds the workspace, so that the installed command can carry its libraries.
//!
//! Stable Cargo cannot hand one package's shared library to another. The command shares most of its
//! crates with the libraries, so it is taken from the same build, and nothing is compiled twice.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

const FOR_LINUX: &[&str] = &["libvitrum.so", "libvitrum_tap.so", "libvitrum_pjrt.so"];
const FOR_WINDOWS: &[&str] = &["vitrum.dll", "vitrum_pjrt.dll"];

/// As in .cargo/config.toml, which `cargo install --git` does not read and `RUSTFLAGS` overrides.
const FRAME_POINTERS: &str = "-C\x1fforce-frame-pointers=yes";

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|error| panic!("{name}: {error}"))
}

fn main() -> io::Result<()> {
    let names = match &*variable("CARGO_CFG_TARGET_OS") {
        "linux" => FOR_LINUX,
        "windows" => FOR_WINDOWS,
        other => panic!("the command is for Linux and Windows, but the target is {other}"),
    };
    let out = PathBuf::from(variable("OUT_DIR"));
    // There is no such file, so this always runs, and the inner build decides what has changed.
    println!("cargo::rerun-if-changed={}", out.join("always").display());

    let wanted = env::var_os("VITRUM_BUILD_DIR").filter(|folder| !folder.is_empty());
    let folder = wanted.map_or_else(|| out.join("workspace"), PathBuf::from);
    assert!(folder.is_absolute(), "VITRUM_BUILD_DIR is {folder:?}, but must be an absolute path");
    // Cargo would wait for ever for the lock that the outer build holds.
    let locked = |it: PathBuf| out.canonicalize().is_ok_and(|out| out.starts_with(it));
    assert!(
        !folder.join(variable("PROFILE")).canonicalize().is_ok_and(locked),
        "VITRUM_BUILD_DIR is {folder:?}, but must differ from this build's own target directory"
    );

    let files = build_workspace(&folder)?;
    let find = |name| files.iter().find(|it| it.ends_with(name)).expect("a file of the workspace");
    let command = find("libvitrum_command.rlib");
    println!("cargo::rustc-link-search=crate={}", command.with_file_name("").display());
    for folder in files.iter().filter_map(|it| it.parent()).collect::<BTreeSet<_>>() {
        println!("cargo::rustc-link-search=dependency={}", folder.display());
    }

    let (mut digest, mut libraries) = (DefaultHasher::new(), String::new());
    for &name in names {
        digest.write(&fs::read(find(name))?);
        libraries += &format!("({name:?}, include_bytes!({:?})),", find(name));
    }
    let fields = format!("digest: {}, libraries: &[{libraries}]", digest.finish());
    fs::write(out.join("carried.rs"), format!("vitrum_command::Carried {{ {fields} }}"))
}

/// Returns every file that Cargo says it has made.
fn build_workspace(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let source = Path::new(&variable("CARGO_MANIFEST_DIR")).join("../..");
    let mut flags = variable("CARGO_ENCODED_RUSTFLAGS");
    if !flags.contains("force-frame-pointers") {
        flags = format!("{flags}\x1f{FRAME_POINTERS}").trim_start_matches('\x1f').to_owned();
    }
    // Naming the host as the target would keep this from sharing an everyday build's results.
    let target = Some(variable("TARGET")).filter(|target| *target != variable("HOST"));
    let cargo = |arguments: &[&str]| {
        let mut cargo = Command::new(variable("CARGO"));
        cargo.current_dir(&source).args(arguments).args(["--locked", "--workspace"]);
        cargo.args((variable("PROFILE") == "release").then_some("--release"));
        cargo.args(target.iter().flat_map(|target| ["--target", target]));
        cargo.env("CARGO_TARGET_DIR", folder).env("CARGO_BUILD_BUILD_DIR", folder);
        cargo.env("CARGO_ENCODED_RUSTFLAGS", &flags).env_remove("CARGO_BUILD_TARGET");
        // Under clippy, this would lint the whole workspace.
        cargo.env_remove("RUSTC_WORKSPACE_WRAPPER");
        let output = cargo.stderr(Stdio::inherit()).output()?;
        assert!(output.status.success(), "`cargo {}` failed, as shown above", arguments[0]);
        io::Result::Ok(output.stdout)
    };
    // Cargo never looks for changes in a source that it has fetched and marked so. It would take
    // the results of another commit for this one's.
    if source.join(".cargo-ok").exists() && folder.exists() {
        cargo(&["clean"])?;
    }
    let messages = cargo(&["build", "--message-format=json-render-diagnostics"])?;
    let mut files = Vec::new();
    for message in serde_json::Deserializer::from_slice(&messages).into_iter() {
        let message: serde_json::Value = message?;
        let names = message["filenames"].as_array().into_iter().flatten();
        files.extend(names.filter_map(|it| it.as_str().map(PathBuf::from)));
    }
    Ok(files)
}
