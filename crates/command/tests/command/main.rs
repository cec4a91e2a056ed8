//! The command, used as from a shell.

mod bench;
#[cfg(target_os = "linux")]
mod compare;
mod disasm;
mod info;
#[cfg(target_os = "linux")]
mod install;
mod report;
#[cfg(target_os = "linux")]
mod run;
#[cfg(target_os = "linux")]
mod signals;
#[cfg(target_os = "linux")]
mod tap;
#[cfg(windows)]
mod windows;

use std::path::{Path, PathBuf};
use std::process::Command;

fn vitrum(arguments: &[&str]) -> Command {
    vitrum_testkit::library();
    let mut command = vitrum_testkit::clean_command(env!("CARGO_BIN_EXE_vitrum"));
    command.args(arguments);
    command
}

/// Compiles the C file `name` of this folder into `folder`.
fn compile(name: &str, folder: &Path, flags: &[&str]) -> PathBuf {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/command").join(name);
    let output = folder.join(name).with_extension("out");
    vitrum_testkit::compile_c(&source, &output, flags);
    output
}

const LIBRARY: &str = if cfg!(windows) { "vitrum.dll" } else { "libvitrum.so" };

/// A BLAS whose answers are all wrong.
fn wrong_blas(folder: &Path) -> String {
    compile("wrong_blas.c", folder, &["-shared", "-fPIC"]).to_str().unwrap().to_owned()
}
