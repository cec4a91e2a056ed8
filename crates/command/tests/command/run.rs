use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Stdio};

use vitrum_testkit::{library, records, run};

use crate::{compile, vitrum};

pub fn program(folder: &Path) -> String {
    let blas = compile("plain_blas.c", folder, &["-shared", "-fPIC"]);
    compile("program.c", folder, &[blas.to_str().unwrap()]).to_str().unwrap().to_owned()
}

#[test]
fn a_program_and_its_children_compute_on_vitrum_and_are_reported() {
    let folder = tempfile::tempdir().unwrap();
    let program = program(folder.path());
    std::fs::write(folder.path().join("log"), r#"{"v":1,"event":"earlier"}"#).unwrap();
    let script = "cd / && $0 && $0";
    let mut command = vitrum(&["run", "--log", "log", "--", "sh", "-c", script, &program]);
    let finished = run(command.current_dir(&folder)).ok();
    assert_eq!(finished.stdout, "12\n12\n");
    let row = finished.stderr.lines().find(|line| line.starts_with("product, 1x1x1")).unwrap();
    assert!(row.contains("dgemm NT") && row.contains("%") && !row.contains("blas"), "{row}");
    assert!(finished.stderr.contains("2 calls in "), "{}", finished.stderr);

    let log = std::fs::read_to_string(folder.path().join("log")).unwrap();
    let calls = records(&log, "call");
    assert!(calls.len() == 2 && calls[0]["pid"] != calls[1]["pid"] && !log.contains("earlier"));
}

#[test]
fn the_programs_own_verbose_setting_is_kept_and_a_log_may_be_a_pipe() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = vitrum(&["run", "--log", "/dev/stdout", &program(folder.path())]);
    let finished = run(command.env("VITRUM_VERBOSE", "1")).ok();
    assert_eq!(finished.stdout.matches("] dgemm(layout=col transa=N transb=T m=1 ").count(), 1);
    assert_eq!(records(&finished.stdout, "call").len(), 1);
    assert!(finished.stderr.contains("1 call in "), "{}", finished.stderr);
}

#[test]
fn a_path_that_the_loader_would_split_still_works() {
    let folder = tempfile::Builder::new().prefix("a b:").tempdir_in(library().parent().unwrap());
    let (folder, programs) = (folder.unwrap(), tempfile::tempdir().unwrap());
    for name in ["libvitrum.so", "libvitrum_tap.so"] {
        std::fs::hard_link(library().with_file_name(name), folder.path().join(name)).unwrap();
    }
    std::fs::hard_link(env!("CARGO_BIN_EXE_vitrum"), folder.path().join("vitrum")).unwrap();
    let mut command = Command::new(folder.path().join("vitrum"));
    command.args(["run", &program(programs.path())]).env("XDG_CACHE_HOME", folder.path());
    let finished = run(command.env("HOME", programs.path())).ok();
    assert!(finished.stdout == "12\n" && finished.stderr.contains("1 call in "), "{finished:?}");
}

#[test]
fn input_output_and_status_are_the_programs() {
    let mut command = vitrum(&["run", "--", "sh", "-c", "cat; exit 3"]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"hello").unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*output.stdout), (Some(3), &b"hello"[..]));
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(stderr.contains("saw no call") && stderr.contains("statically"), "{stderr}");

    let killed = run(&mut vitrum(&["run", "--", "sh", "-c", "kill -KILL $$"]));
    assert_eq!(killed.status.signal(), Some(libc::SIGKILL));
}

#[test]
fn a_closed_stream_stays_closed() {
    library();
    for option in ["--nested", "--no-report"] {
        let script = "$0 run $1 -- sh -c 'echo a || echo b >&2; true 3<&0 || echo c >&2' <&- >&-";
        let arguments = ["-c", script, env!("CARGO_BIN_EXE_vitrum"), option];
        let stderr = run(Command::new("sh").args(arguments)).stderr;
        assert!(stderr.contains("\nb\n") && stderr.contains("\nc\n"), "{stderr}");
    }
}

#[test]
fn a_run_inside_a_run_is_counted_by_both() {
    let folder = tempfile::tempdir().unwrap();
    let inner = [env!("CARGO_BIN_EXE_vitrum"), "run", &program(folder.path()), "300"];
    let mut command = vitrum(&[&["run", "--log", "log", "--"], &inner[..]].concat());
    let finished = run(command.current_dir(&folder)).ok();
    assert_eq!(
        (&*finished.stdout, finished.stderr.matches("\n300 calls in ").count()),
        ("12\n", 2)
    );
    let log = std::fs::read_to_string(folder.path().join("log")).unwrap();
    assert_eq!(records(&log, "call").len(), 300);
}

#[test]
fn without_a_report_the_program_only_computes() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = vitrum(&["run", "--no-report", &program(folder.path())]);
    let finished = run(command.env("VITRUM_VERBOSE", "1")).ok();
    assert!(finished.stdout.contains("] dgemm(") && finished.stdout.ends_with("\n12\n"));
    assert_eq!(finished.stderr, "");
}

#[test]
fn the_report_is_also_written_in_the_format_of_its_ending() {
    let folder = tempfile::tempdir().unwrap();
    let program = program(folder.path());
    for (name, start) in
        [("r.json", "{"), ("r.HTML", "<!DOCTYPE"), ("r.csv", "routine,"), ("r", "The program ran")]
    {
        std::fs::write(folder.path().join(name), "old ".repeat(100_000)).unwrap();
        let finished = run(vitrum(&["run", "-o", name, &program]).current_dir(&folder)).ok();
        let report = std::fs::read_to_string(folder.path().join(name)).unwrap();
        assert!(
            report.starts_with(start) && report.contains("dgemm") && !report.contains("old old")
        );
        assert!(finished.stderr.contains("1 call in "));
    }
}

#[test]
fn the_machine_is_measured_once() {
    let (folder, cache) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    std::fs::set_permissions(&cache, std::os::unix::fs::PermissionsExt::from_mode(0o700)).unwrap();
    let mut command = vitrum(&["run", "-o", "r.json", &program(folder.path())]);
    let mut limit = || {
        run(command.current_dir(&folder).env("XDG_CACHE_HOME", cache.path())).ok();
        let report = std::fs::read(folder.path().join("r.json")).unwrap();
        serde_json::from_slice::<serde_json::Value>(&report).unwrap()["machine"]["f64_gflops"]
            .as_f64()
    };
    assert!(limit() > Some(0.0));
    let folders = cache.path().join("vitrum").read_dir().unwrap().flatten();
    let kept = folders.map(|it| it.path().join("limits.json")).find(|it| it.exists()).unwrap();
    std::fs::write(&kept, r#"{"cores":1,"f64_gflops":12345}"#).unwrap();
    assert_eq!(limit(), Some(12345.0));
    std::fs::write(&kept, "damaged").unwrap();
    assert!(limit().is_some_and(|it| it != 12345.0));
}

#[test]
fn no_file_that_is_wanted_is_overwritten() {
    let (folder, log) = (tempfile::tempdir().unwrap(), r#"{"v":1,"event":"earlier"}"#);
    for (arguments, contents, reason) in [
        ("--log kept echo", "print('precious')", "not a vitrum log"),
        ("--log kept echo", r#"{"v":2}"#, "not a vitrum log"),
        ("--log kept cat ./kept", log, "is given that file"),
        ("-o kept cat kept", "data", "is given that file"),
        ("-o kept --log ./kept echo", log, "the log too"),
        ("-o kept --log /no/such/log echo", "a report", "cannot write the log"),
        ("-o /no/such/report --log kept echo", log, "cannot write the report"),
    ] {
        std::fs::write(folder.path().join("kept"), contents).unwrap();
        let finished = run(vitrum(&["run"]).args(arguments.split(' ')).current_dir(&folder));
        assert!(finished.stderr.contains(reason) && finished.stdout.is_empty(), "{finished:?}");
        assert_eq!(std::fs::read_to_string(folder.path().join("kept")).unwrap(), contents);
    }
}

#[test]
fn a_log_that_another_command_is_writing_is_added_to() {
    let folder = tempfile::tempdir().unwrap();
    let program = program(folder.path());
    let mut first = vitrum(&["trace", "--log", "log", "sh", "-c", "$0 7; read line", &program]);
    first.current_dir(&folder).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut first = first.spawn().unwrap();
    BufReader::new(first.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    let second = run(vitrum(&["trace", "--log", "log", &program, "5"]).current_dir(&folder)).ok();
    first.wait().unwrap();
    assert!(second.stderr.contains("another command") && second.stderr.contains("\n5 calls in "));
    let log = std::fs::read_to_string(folder.path().join("log")).unwrap();
    assert_eq!(records(&log, "call").len(), 12);
}

#[test]
fn what_cannot_start_is_named_and_costs_no_earlier_log() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let path = log.path().to_str().unwrap();
    std::fs::write(path, "kept").unwrap();
    for (program, status, reason) in [
        ("no-such-program", 127, "no such program on PATH"),
        ("./no/such", 127, "no such file"),
        (path, 126, "not an executable file"),
    ] {
        let finished = run(&mut vitrum(&["run", "--log", path, "--", program]));
        assert_eq!(finished.status.code(), Some(status));
        assert!(finished.stderr.contains(program) && finished.stderr.contains(reason));
        assert_eq!(std::fs::read_to_string(path).unwrap(), "kept");
    }
    let finished = run(&mut vitrum(&["run", "--log", "/no/such/log", "--", "echo", "ran"]));
    assert!(!finished.status.success() && finished.stdout.is_empty());
    assert!(finished.stderr.contains("cannot write the log /no/such/log"));
}

#[test]
fn a_log_that_shares_a_file_with_the_output_overwrites_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let script = "echo earlier >out; $0 run --log /dev/stdout $1 >>out; cat out";
    let arguments = ["-c", script, env!("CARGO_BIN_EXE_vitrum"), &program(folder.path())];
    library();
    let out = run(Command::new("sh").args(arguments).current_dir(&folder)).ok().stdout;
    assert!(out.starts_with("earlier\n12\n{") && records(&out, "call").len() == 1, "{out}");
}
