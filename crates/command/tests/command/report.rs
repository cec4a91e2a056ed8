use std::fs::{File, read_to_string};

use serde_json::Value;
use vitrum_testkit::{library, run};

use crate::{LIBRARY, vitrum, wrong_blas};

fn sample(name: &str) -> String {
    format!("{}/../observe/report/tests/logs/{name}.log", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn files_and_standard_input_are_added_together() {
    let mut command =
        vitrum(&["report", &sample("derived-powershell-utf16"), "-", "--format", "json"]);
    let finished = run(command.stdin(File::open(sample("mkl-2026-crash")).unwrap())).ok();
    let report: Value = serde_json::from_str(&finished.stdout).unwrap();
    assert!(report["calls"] == 66 && report["files"][1]["name"] == "standard input");
    assert!(report["machine"].is_null() && finished.stderr.is_empty());
}

#[test]
fn the_options_choose_the_groups_the_format_and_the_machine() {
    let (folder, log) = (tempfile::tempdir().unwrap(), sample("mkl-2026-c-threads"));
    let stdout = |options: &[&str]| {
        run(vitrum(&["report", &log]).args(options).current_dir(&folder)).ok().stdout
    };
    assert!(
        stdout(&["--by", "thread,Routine", "--format", "csv"])
            .starts_with("thread,routine,calls,total_ms,")
    );
    assert!(stdout(&["--top", "1"]).contains("more shape"));
    assert!(stdout(&["--diff", &log]).contains("The time in calls is the same."));
    assert_eq!(stdout(&["--format", "perfetto"]).matches("\"ph\":\"X\"").count(), 240);
    assert_eq!(stdout(&["--this-machine", "-o", "page.html"]), "");
    assert!(
        read_to_string(folder.path().join("page.html")).unwrap().contains("<svg id=\"roofline\"")
    );
}

#[test]
fn warnings_reach_the_user_in_every_format() {
    let log = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&log, "hello\nMKL_VERBOSE DDOT(8,\n").unwrap();
    for format in ["table", "json", "csv", "html", "perfetto"] {
        let finished = run(vitrum(&["report", "--format", format]).arg(log.path())).ok();
        let told = if format == "table" { finished.stdout } else { finished.stderr };
        assert!(told.contains("1 damaged line") && told.contains("There is no call in"), "{told}");
    }
}

#[test]
fn bad_input_is_named_and_costs_no_file() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("kept"), "kept").unwrap();
    let crash = sample("mkl-2026-crash");
    let cases: &[(&[&str], &str)] = &[
        (&["report", "missing", "-o", "kept"], "(os error 2)"),
        (&["report", "missing", "-o", "kept", "--format", "perfetto"], "cannot read missing"),
        (&["report", "."], "cannot read .: "),
        #[cfg(unix)]
        (&["report", "/dev/zero"], "line 1 is longer than 8 MiB"),
        (&["report", "kept", "-o", "./kept"], "would overwrite the log"),
        (&["report", "kept", "--diff"], "two logs, but was given 1"),
        (&["report", "kept", "--by", "colour"], "routine, shape, caller"),
        (&["bench", "missing.log"], "\"missing.log\" is not a file, and not a shape"),
        (&["bench", "kept"], "There is no call in kept"),
        (&["bench", &crash, "64"], "either logs or shapes"),
    ];
    for (arguments, message) in cases {
        let finished = run(vitrum(arguments).current_dir(&folder));
        assert!(!finished.status.success() && finished.stdout.is_empty(), "{arguments:?}");
        assert!(finished.stderr.contains(message), "{arguments:?}: {}", finished.stderr);
    }
    let input = File::open(folder.path().join("kept")).unwrap();
    let refused = run(vitrum(&["report", "-", "-o", "kept"]).current_dir(&folder).stdin(input));
    assert!(refused.stderr.contains("would overwrite the log"), "{refused:?}");
    assert_eq!(read_to_string(folder.path().join("kept")).unwrap(), "kept");
}

#[test]
fn a_log_is_replayed_on_every_contender_and_checked() {
    let (log, library) = (sample("mkl-2026-crash"), library().to_str().unwrap());
    let mut command = vitrum(&["bench", &log, "--isa", "baseline", "--against", library]);
    let report = run(command.env("MKL_VERBOSE", "1")).ok().stdout;
    assert!(
        report.contains("Replayed 2 of 2 calls") && !report.contains("MKL_VERBOSE"),
        "{report}"
    );
    assert!(report.contains(&format!("Against {LIBRARY}: vitrum:baseline takes ")), "{report}");

    let folder = tempfile::tempdir().unwrap();
    let finished = run(&mut vitrum(&["bench", &log, "--against", &wrong_blas(folder.path())]));
    assert!(finished.stderr.contains("dgemm m=64 n=64 k=64: wrong result"), "{}", finished.stderr);
    assert!(!finished.status.success());
}

#[test]
#[cfg(target_os = "linux")]
fn a_replay_finds_the_logs_own_library_and_promises_no_gain_over_vitrum() {
    let folder = tempfile::tempdir().unwrap();
    let program = crate::run::program(folder.path());
    let replay = || run(vitrum(&["bench", "log"]).current_dir(&folder)).ok();
    for (mode, has_gain_over_log) in [("trace", true), ("run", false)] {
        run(vitrum(&[mode, "--log", "log", &program]).current_dir(&folder)).ok();
        let report = replay().stdout;
        assert_eq!(report.contains("Against the log"), has_gain_over_log, "{report}");
        assert!(report.contains("Against plain_blas.out: vitrum takes"), "{report}");
    }
    // Another file in its place is not loaded.
    std::fs::rename(wrong_blas(folder.path()), folder.path().join("plain_blas.out")).unwrap();
    let finished = replay();
    assert!(finished.stderr.contains("has changed") && !finished.stdout.contains("plain_blas"));
}
