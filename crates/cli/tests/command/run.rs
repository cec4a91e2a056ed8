use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Stdio};

use vitrum_testkit::{library, records, run};

use crate::{compile, vitrum, wrong_blas};

fn program(folder: &Path) -> String {
    compile("program.c", folder, &[&wrong_blas(folder)]).to_str().unwrap().to_owned()
}

#[test]
fn a_program_and_its_children_compute_on_vitrum_and_are_reported() {
    let folder = tempfile::tempdir().unwrap();
    let program = program(folder.path());
    assert_eq!(run(&mut Command::new(&program)).stdout, "0\n");

    std::fs::write(folder.path().join("log"), "an earlier run\n").unwrap();
    let script = "cd / && $0 && $0";
    let mut command = vitrum(&["run", "--log", "log", "--", "sh", "-c", script, &program]);
    let finished = run(command.current_dir(&folder)).ok();
    assert_eq!(finished.stdout, "12\n12\n");
    let row = finished.stderr.lines().find(|line| line.starts_with("dgemm")).unwrap();
    assert!(row.contains("1x1x1 NT col") && row.contains("100.0%"), "{row}");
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
    assert_eq!(run(command.args(["run", &program(programs.path())])).ok().stdout, "12\n");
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
fn signals_are_passed_on_unless_they_were_ignored() {
    for signal in ["TERM", "INT", "USR1"] {
        let script =
            format!("trap 'exit 9' {signal}; echo; for i in $(seq 600); do sleep .1; done");
        let mut command = vitrum(&["run", "--", "sh", "-c", &script]);
        // A test run in the background inherits an ignored SIGINT.
        let mut with_defaults = Command::new("env");
        with_defaults.arg("--default-signal").arg(command.get_program()).args(command.get_args());
        command = with_defaults;
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
        run(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())])).ok();
        assert_eq!(child.wait().unwrap().code(), Some(9), "{signal}");
    }
    let script = "trap '' HUP PIPE; exec $0 run -- sh -c 'kill -HUP $$; kill -PIPE $$; echo alive'";
    let mut nohup = Command::new("sh");
    assert_eq!(run(nohup.args(["-c", script, env!("CARGO_BIN_EXE_vitrum")])).stdout, "alive\n");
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
fn a_blocked_sigchld_does_not_hang_the_command() {
    let command =
        ["60", "env", "--block-signal=CHLD", env!("CARGO_BIN_EXE_vitrum"), "run", "sleep", ".1"];
    library();
    run(Command::new("timeout").args(command)).ok();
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
