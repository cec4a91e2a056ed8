//! Builds and runs other programs.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::LazyLock;

use serde_json::Value;

/// What a program did.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct Finished {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    /// Fails the test unless the program succeeded.
    #[track_caller]
    pub fn ok(self) -> Self {
        assert!(self.status.success(), "{}\n{}\n{}", self.status, self.stdout, self.stderr);
        self
    }
}

/// Runs a command to its end.
pub fn run(command: &mut Command) -> Finished {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let line_end = if cfg!(windows) { "\r\n" } else { "\n" };
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace(line_end, "\n");
    Finished { status: output.status, stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

/// A command that inherits none of the developer's own settings for vitrum.
pub fn clean_command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        let upper = name.to_string_lossy().to_uppercase();
        let prefixes = ["VITRUM_", "ONEDNN_", "DNNL_", "MKL_VERBOSE"];
        if upper.ends_with("_NUM_THREADS") || prefixes.iter().any(|it| upper.starts_with(it)) {
            command.env_remove(name);
        }
    }
    command
}

/// The status by which [`in_child`] knows that its body has run to the end.
pub const CHILD_IS_DONE: i32 = 42;

/// Runs `body` in a new process with these variables, for settings that are global or freeze.
///
/// It runs the calling test again, which skips its other children and ends after this one's body.
#[track_caller]
pub fn in_child(variables: &[(&str, &str)], body: impl FnOnce()) -> Option<Finished> {
    const CHILD: &str = "TESTKIT_CHILD";
    thread_local!(static CALLS: std::cell::Cell<u32> = const { std::cell::Cell::new(0) });
    let call = CALLS.replace(CALLS.get() + 1).to_string();
    if let Ok(wanted) = std::env::var(CHILD) {
        if wanted == call {
            println!();
            body();
            std::io::stdout().flush().unwrap();
            // SAFETY: this ends the process as a return from `main` does. On Windows, Rust's `exit`
            // would skip the handlers.
            unsafe { libc::exit(CHILD_IS_DONE) };
        }
        return None;
    }
    let test = std::thread::current().name().expect("tests run on named threads").to_owned();
    let mut command = clean_command(std::env::current_exe().unwrap());
    command.args(["--exact", &test, "--nocapture"]).env(CHILD, call);
    let child = run(command.envs(variables.iter().copied()));
    assert_eq!(
        child.status.code(),
        Some(CHILD_IS_DONE),
        "{variables:?}\n{}{}",
        child.stdout,
        child.stderr
    );
    Some(child)
}

/// libvitrum.so or vitrum.dll, in the test's own profile. `cargo test` does not build it unasked.
pub fn library() -> &'static Path {
    static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
        let test = std::env::current_exe().unwrap();
        let folder = test.ancestors().nth(2).expect("tests are in PROFILE/deps");
        let library = folder.join(format!("{DLL_PREFIX}vitrum{DLL_SUFFIX}"));
        // Cargo is out of reach from there, so `.ci/cross` has built it.
        if std::env::var_os("TESTKIT_WINE").is_some() {
            return library;
        }
        let profile = folder.file_name().and_then(OsStr::to_str).unwrap();
        let mut cargo = Command::new(env!("CARGO"));
        // With some test selected too, features match `cargo test` and nothing is compiled twice.
        cargo.args(["build", "--workspace", "--lib", "--test", "header"]);
        cargo.args(["--profile", if profile == "debug" { "dev" } else { profile }]);
        // A build for another machine has a folder of its own in the target folder.
        let depth = if std::env::var_os("CARGO_BUILD_TARGET").is_some() { 2 } else { 1 };
        run(cargo.arg("--target-dir").arg(folder.ancestors().nth(depth).unwrap())).ok();
        library
    });
    &LIBRARY
}

/// Says that a test is skipped for want of `what`, or fails it where `.ci/run` has installed that.
#[track_caller]
pub fn skip_for_want_of(what: &str) {
    assert!(std::env::var_os("TESTKIT_NO_SKIPS").is_none(), "missing: {what}");
    println!("skipped: {what}");
}

/// Whether this is `.ci/cross`'s run under qemu. If so, it says what is skipped there and why.
#[must_use]
pub fn skipped_if_emulated(why: &str) -> bool {
    skipped_if_set("TESTKIT_EMULATED", "emulation", why)
}

/// The same for its run under Wine.
#[must_use]
pub fn skipped_under_wine(why: &str) -> bool {
    skipped_if_set("TESTKIT_WINE", "Wine", why)
}

fn skipped_if_set(variable: &str, place: &str, why: &str) -> bool {
    let is_set = std::env::var_os(variable).is_some();
    if is_set {
        // Written directly, as the test harness hides what `eprintln` prints.
        _ = writeln!(std::io::stderr(), "skipped under {place}: {why}");
    }
    is_set
}

/// Compiles one C file into `output`.
pub fn compile_c(source: &Path, output: &Path, flags: &[&str]) {
    let mut cc = Command::new("cc");
    cc.args(["-O1", "-Wall", "-Wextra", "-Werror", "-std=gnu11", "-o"]).arg(output).arg(source);
    let libraries: &[_] = if cfg!(windows) { &[] } else { &["-pthread", "-ldl", "-lm"] };
    run(cc.args(flags).args(libraries)).ok();
}

/// The records of one event among the JSON lines of `text`, all of which must be whole.
pub fn records(text: &str, event: &str) -> Vec<Value> {
    let parse = |line| serde_json::from_str(line).unwrap_or_else(|error| panic!("{error}: {line}"));
    let all = text.lines().filter(|line| line.contains(['{', '}'])).map(parse);
    all.filter(|record: &Value| record["event"] == event).collect()
}
