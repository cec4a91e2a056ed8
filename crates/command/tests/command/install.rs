//! `path`, `install` and `completions`. checks/test_install.py has the command that carries libraries.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use tempfile::TempDir;
use vitrum_testkit::{library, run};

use crate::vitrum;

/// Private whatever the umask.
fn private_folder() -> TempDir {
    tempfile::Builder::new().permissions(PermissionsExt::from_mode(0o700)).tempdir().unwrap()
}

/// Where the headers are unpacked, given only these of the variables that name a place.
fn headers(variables: &[(&str, &Path)]) -> PathBuf {
    let mut command = vitrum(&["path", "include"]);
    command.env_remove("XDG_CACHE_HOME").env_remove("HOME").env_remove("TMPDIR");
    run(command.envs(variables.iter().copied())).ok().stdout.trim_end().into()
}

#[track_caller]
fn assert_has_the_headers(folder: &Path) {
    let original = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../include");
    run(Command::new("diff").arg("-r").args([&original, folder])).ok();
}

#[test]
fn unpacked_files_are_kept_and_damaged_ones_come_back() {
    let home = private_folder();
    let folder = headers(&[("HOME", home.path())]);
    assert!(folder.starts_with(home.path().join(".cache/vitrum")), "{folder:?}");
    assert_has_the_headers(&folder);

    let identity = || folder.join("vitrum.h").metadata().unwrap().ino();
    let (before, open) = (identity(), folder.join("vitrum_gpu.h"));
    fs::write(folder.join("vitrum.hpp"), "cut short").unwrap();
    fs::remove_dir_all(folder.join("compat")).unwrap();
    fs::set_permissions(&open, PermissionsExt::from_mode(0o666)).unwrap();
    assert_eq!(headers(&[("HOME", home.path())]), folder);
    assert_has_the_headers(&folder);
    assert_eq!((identity(), open.metadata().unwrap().mode() & 0o022), (before, 0));
}

#[test]
fn a_cache_that_others_could_change_is_passed_over() {
    let (cache, fallback) = (private_folder(), private_folder());
    let is_used = |cache: &Path| {
        let folder = headers(&[("XDG_CACHE_HOME", cache), ("TMPDIR", fallback.path())]);
        assert!(folder.starts_with(cache) || folder.starts_with(&fallback), "{folder:?}");
        folder.starts_with(cache)
    };
    let (cache, own) = (cache.path(), cache.path().join("vitrum"));
    let chmod = |path: &Path, mode| fs::set_permissions(path, PermissionsExt::from_mode(mode));
    assert!(is_used(cache) && !is_used("relative".as_ref()));

    chmod(&own, 0o775).unwrap();
    assert!(!is_used(cache));
    chmod(&own, 0o755).unwrap();
    chmod(cache, 0o777).unwrap();
    assert!(!is_used(cache) && !is_used(&cache.join("below")) && !cache.join("below").exists());
    chmod(cache, 0o1777).unwrap();
    assert!(is_used(cache));

    fs::rename(&own, cache.join("elsewhere")).unwrap();
    std::os::unix::fs::symlink("elsewhere", &own).unwrap();
    assert!(!is_used(cache));
}

#[test]
fn a_new_build_removes_only_builds_that_are_long_unused() {
    let cache = private_folder();
    let leave = |name: &str, days: u64| {
        let folder = cache.path().join("vitrum").join(name);
        fs::create_dir_all(&folder).unwrap();
        let time = SystemTime::now() - Duration::from_secs(days * 24 * 60 * 60);
        fs::File::open(&folder).unwrap().set_modified(time).unwrap();
        folder
    };
    let old = leave("lib-0.0.1-0123456789abcdef", 100);
    let kept = [leave("lib-0.0.2-0123456789abcdef", 80), leave("notes", 100)];
    fs::set_permissions(cache.path().join("vitrum"), PermissionsExt::from_mode(0o755)).unwrap();
    let current = headers(&[("XDG_CACHE_HOME", cache.path())]);
    assert!(!old.exists() && kept.iter().all(|it| it.exists()));

    leave(current.file_name().unwrap().to_str().unwrap(), 100);
    headers(&[("XDG_CACHE_HOME", cache.path())]);
    assert!(current.metadata().unwrap().modified().unwrap().elapsed().unwrap().as_secs() < 3600);
}

#[test]
fn installing_again_replaces_files_without_writing_into_them() {
    let prefix = private_folder();
    let install = || run(vitrum(&["install", "new"]).current_dir(&prefix)).ok();
    assert!(install().stdout.contains(prefix.path().join("new/lib/pkgconfig").to_str().unwrap()));
    let stand_in = prefix.path().join("new/lib/vitrum/libblas.so.3");
    let in_use = fs::File::open(&stand_in).unwrap();
    install();
    assert_ne!(in_use.metadata().unwrap().ino(), stand_in.metadata().unwrap().ino());
    assert!(fs::read(stand_in).unwrap() == fs::read(library()).unwrap());
    assert_has_the_headers(&prefix.path().join("new/include"));

    let refused = run(&mut vitrum(&["install", "/dev/null/prefix"]));
    assert!(!refused.status.success());
    assert!(refused.stderr.contains("cannot write /dev/null/prefix/lib/"), "{}", refused.stderr);
}

#[test]
fn bash_completes_commands_and_their_values() {
    let script = run(&mut vitrum(&["completions", "bash"])).ok().stdout;
    let complete = |before: &str, previous: &str, word: &str| {
        let ask = format!(
            "COMP_WORDS=({before} {previous} '{word}'); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _vitrum vitrum '{word}' {previous}; echo ${{COMPREPLY[@]}}"
        );
        run(Command::new("bash").args(["-c", &format!("{script}\n{ask}")])).ok().stdout
    };
    assert_eq!(complete("", "vitrum", "be"), "bench\n");
    assert_eq!(complete("vitrum", "path", "p"), "pjrt\n");
    assert_eq!(complete("vitrum", "trace", "--ch"), "--check-nan\n");
    for shell in ["zsh", "fish"] {
        let script = run(&mut vitrum(&["completions", shell])).ok().stdout;
        assert!(script.contains("check-nan") && !script.contains("bench-worker"), "{shell}");
    }
}
