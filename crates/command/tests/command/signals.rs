//! Each signal reaches the program once, and none costs a record.

use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use libc::{SIGCONT, SIGINT, SIGTERM, SIGTSTP, SIGUSR1, SIGWINCH};
use vitrum_testkit::{library, records, run, skipped_if_emulated};

use crate::compile;

/// Starts a job of its own, and waits for its first line.
fn start(arguments: &[&str]) -> (Child, impl Read + use<>) {
    library();
    // A test run in the background inherits an ignored SIGINT.
    let mut command = Command::new("env");
    command.args(["--default-signal", env!("CARGO_BIN_EXE_vitrum")]).args(arguments);
    let mut child =
        command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap());
    output.read_line(&mut String::new()).unwrap();
    (child, output)
}

fn send(signal: i32, child: &Child, to_group: bool) {
    let pid = child.id() as i32;
    // SAFETY: the child has not been reaped, so the id is still its own.
    assert_eq!(unsafe { libc::kill(if to_group { -pid } else { pid }, signal) }, 0);
}

#[test]
fn a_signal_to_the_command_or_to_its_job_comes_once() {
    let folder = tempfile::tempdir().unwrap();
    let program = compile("signals.c", folder.path(), &[]);
    let signals =
        [SIGTERM, SIGINT, SIGUSR1, SIGWINCH, libc::SIGXCPU, SIGTSTP, SIGCONT, libc::SIGRTMIN() + 2];
    for signal in signals {
        for (to_group, leaves_group) in [(false, false), (true, false), (true, true)] {
            let number = signal.to_string();
            let arguments = ["run", program.to_str().unwrap(), &number, "leave"];
            let (mut child, output) = start(&arguments[..3 + usize::from(leaves_group)]);
            send(signal, &child, to_group);
            let count = std::io::read_to_string(output).unwrap();
            assert_eq!(count, "1\n", "signal {signal}, group {to_group}, left {leaves_group}");
            assert!(child.wait().unwrap().success());
        }
    }
}

#[test]
fn the_command_stops_and_goes_on_with_its_job() {
    if skipped_if_emulated("stopping, which qemu does with another signal") {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let program = compile("signals.c", folder.path(), &[]);
    for to_group in [true, false] {
        let (mut child, output) = start(&["run", program.to_str().unwrap(), &SIGCONT.to_string()]);
        send(SIGTSTP, &child, to_group);
        let mut status = 0;
        // SAFETY: this fills in a local.
        unsafe { libc::waitpid(child.id() as i32, &mut status, libc::WUNTRACED) };
        assert!(libc::WIFSTOPPED(status) && libc::WSTOPSIG(status) == SIGTSTP);
        send(SIGCONT, &child, to_group);
        assert_eq!(std::io::read_to_string(output).unwrap(), "1\n");
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn an_interrupt_while_the_log_is_written_loses_no_call() {
    let folder = tempfile::tempdir().unwrap();
    let program = crate::run::program(folder.path());
    // The log is far more than the pipe holds, so the command is still writing it.
    let (mut child, mut output) = start(&["trace", "--log", "/dev/stdout", &program, "5000"]);
    let (mut log, began) = (vec![0], Instant::now());
    output.read_exact(&mut log).unwrap();
    while began.elapsed() < Duration::from_millis(50) {
        send(SIGINT, &child, true);
    }
    output.read_to_end(&mut log).unwrap();
    assert_eq!(records(str::from_utf8(&log).unwrap(), "call").len(), 5000);
    assert!(child.wait().unwrap().success());
}

#[test]
fn the_program_inherits_what_was_ignored_or_blocked() {
    library();
    let script = "trap '' HUP PIPE; exec $0 run -- sh -c 'kill -HUP $$; kill -PIPE $$; echo alive'";
    let mut nohup = Command::new("sh");
    assert_eq!(run(nohup.args(["-c", script, env!("CARGO_BIN_EXE_vitrum")])).stdout, "alive\n");

    let listed = |prefix: &[&str]| {
        let mut command = Command::new("timeout");
        command
            .args(["60", "env", "--block-signal=CHLD,USR1", "--ignore-signal=CHLD"])
            .args(prefix);
        let listing =
            run(command.args(["env", "--list-signal-handling", "sleep", "0"])).ok().stderr;
        listing.lines().take_while(|line| !line.starts_with("vitrum")).collect::<String>()
    };
    assert!(listed(&[]).contains("USR1"));
    assert_eq!(listed(&[env!("CARGO_BIN_EXE_vitrum"), "run"]), listed(&[]));
}
