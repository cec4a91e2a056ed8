//! The files that tell tools of generated code. `checks/test_tools.py` runs the tools themselves.
#![cfg(target_os = "linux")]

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use vitrum_service::*;
use vitrum_testkit::in_child;

static CODE: [u8; 3] = [1, 2, 3];

fn generate(name: &str) {
    jit::register(name, &CODE, Duration::ZERO);
}

/// Runs `body` in a child, in an empty folder that is also its home.
fn at_home(variables: &[(&str, &str)], body: impl FnOnce()) -> Option<String> {
    let home = tempfile::tempdir().unwrap();
    let variables = [&[("HOME", home.path().to_str().unwrap()), ("JITDUMPDIR", "")], variables];
    let child = in_child(&variables.concat(), || {
        // The child made a folder of its own, and ends without dropping it.
        fs::remove_dir(home.path()).unwrap();
        std::env::set_current_dir(std::env::var("HOME").unwrap()).unwrap();
        body();
    });
    Some(child?.stderr)
}

fn entries(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn jitdump_under(folder: &str) -> Vec<u8> {
    let [own] = &entries(format!("{folder}/.debug/jit"))[..] else { panic!("not one folder") };
    assert_eq!(own.file_stem().unwrap(), "vitrum");
    fs::read(own.join(format!("jit-{}.dump", std::process::id()))).unwrap()
}

fn word(bytes: &[u8], at: usize) -> u64 {
    u64::from_ne_bytes(bytes[at..at + 8].try_into().unwrap())
}

#[test]
fn a_dump_is_the_code_under_the_kernels_name() {
    at_home(&[("ONEDNN_JIT_DUMP", "1")], || {
        generate("../tile 1");
        set_jit_dump(false);
        generate("later");
        assert_eq!(entries("."), [Path::new("./vitrum_dump_.._tile_1.bin")]);
        assert_eq!(fs::read(&entries(".")[0]).unwrap(), CODE);
    });
}

#[test]
fn the_perf_map_is_always_in_tmp() {
    at_home(&[("VITRUM_JIT_PROFILE", "2"), ("TMPDIR", "/var/tmp")], || {
        generate("tile");
        set_jit_profiling_flags(JitProfiling::NONE);
        generate("later");
        let path = format!("/tmp/perf-{}.map", std::process::id());
        let map = fs::read_to_string(&path).unwrap();
        fs::remove_file(path).unwrap();
        assert!(map.ends_with(&format!("{:x} 3 tile\n", CODE.as_ptr().addr())), "{map}");
        assert!(entries(".").is_empty());
    });
}

#[test]
fn flags_other_than_the_four_are_refused() {
    assert!((0..16).all(|bits| JitProfiling::from_bits(bits).is_ok()));
    assert_eq!(JitProfiling::from_bits(18).unwrap_err().status(), Status::InvalidArguments);
}

#[test]
fn the_jitdump_has_either_clock() {
    let monotonic = || {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: this fills in a local.
        unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
        time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
    };
    type Clock = fn() -> u64;
    let clocks: &[(&str, u64, Clock)] = &[
        ("4", 0, monotonic),
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor has the counter.
        ("12", 1, || unsafe { std::arch::x86_64::_rdtsc() }),
    ];
    for (flags, header_flags, clock) in clocks {
        at_home(&[("VITRUM_JIT_PROFILE", flags)], || {
            let (before, (), after) = (clock(), generate("tile"), clock());
            let dump = jitdump_under(".");
            assert_eq!((&dump[..4], word(&dump, 32)), (&b"DTiJ"[..], *header_flags));
            assert!((before..=after).contains(&word(&dump, 48)));
            assert_eq!(word(&dump, 72), CODE.as_ptr().addr() as u64);
            assert_eq!(dump[96..], *b"tile\0\x01\x02\x03");
        });
    }
    at_home(&[("VITRUM_JIT_PROFILE", "8")], || {
        generate("tile");
        assert!(entries(".").is_empty());
    });
}

#[test]
fn the_jitdump_folder_follows_call_then_variable_then_home() {
    let variables = [("VITRUM_JIT_PROFILE", "4"), ("JITDUMPDIR", "variable")];
    for (calls, folder) in [(&[Some("call")][..], "call"), (&[Some("call"), None], "variable")] {
        at_home(&variables, || {
            calls.iter().for_each(|it| set_jit_profiling_jitdumpdir(it.map(Path::new)).unwrap());
            assert!(entries(".").is_empty());
            generate("tile");
            assert!(!jitdump_under(folder).is_empty() && entries(".").len() == 1);
        });
    }
}

#[test]
fn a_jitdump_that_fails_is_turned_off_with_one_warning() {
    let stderr = at_home(&[("VITRUM_JIT_PROFILE", "4"), ("JITDUMPDIR", "file")], || {
        fs::write("file", "").unwrap();
        generate("first");
        fs::remove_file("file").unwrap();
        generate("second");
        assert!(entries(".").is_empty());
    });
    let stderr = stderr.unwrap();
    assert!(stderr.lines().count() == 1 && stderr.contains("jitdump is turned off"), "{stderr}");
}

#[test]
fn a_limit_on_file_size_draws_warnings_and_no_signal() {
    let stderr = at_home(&[("VITRUM_JIT_PROFILE", "4"), ("VITRUM_JIT_DUMP", "1")], || {
        // SAFETY: this reads a local.
        unsafe { libc::setrlimit(libc::RLIMIT_FSIZE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 }) };
        generate("tile");
    });
    assert_eq!(stderr.unwrap().matches("File too large").count(), 2);
}
