//! No record is lost or mixed, whatever happens to threads, processes or the command.

use std::collections::BTreeMap;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use serde_json::Value;
use vitrum_testkit::skipped_if_emulated;

use super::{Bench, Traced};

/// Each thread calls with n = 0, 1, 2 and so on. Gives how far each got.
fn counts_in_order(traced: &Traced) -> Vec<u64> {
    let mut next = BTreeMap::new();
    let records = traced.log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    for record in records.filter(|it| it["routine"] == "ddot") {
        let count = next.entry([&record["pid"], &record["tid"]].map(|it| it.as_u64())).or_insert(0);
        assert_eq!(record["args"]["n"], *count, "{record}");
        *count += 1;
    }
    next.into_values().collect()
}

#[test]
fn many_threads_and_processes_lose_and_mix_nothing() {
    let bench = Bench::new();
    let program = bench.calls(&["-DMARK=0"]);
    let only_forks = skipped_if_emulated("a bare clone, since qemu ignores MADV_WIPEONFORK");
    let case = if only_forks { "crowd_of_forks" } else { "crowd" };
    for options in ["trace", "run"] {
        let mut counts = counts_in_order(&bench.vitrum(options, &[&program, case]));
        counts.sort_unstable();
        assert_eq!(counts, [vec![1], vec![10; 124], vec![4000; 3]].concat());
    }
}

#[test]
fn writers_that_are_killed_at_any_point_leave_whole_records() {
    let bench = Bench::new();
    let traced = bench.vitrum("trace", &[&bench.calls(&[]), "massacre"]);
    assert_eq!(counts_in_order(&traced).len(), 20);
    assert!(!traced.finished.stderr.contains("lost"), "{}", traced.finished.stderr);
}

#[test]
fn the_call_in_flight_is_named_after_a_crash_a_kill_or_an_interrupt() {
    let bench = Bench::new();
    let program = bench.calls(&[]);
    for (case, signal) in
        [("crash", libc::SIGSEGV), ("die", libc::SIGKILL), ("interrupt", libc::SIGINT)]
    {
        for options in ["trace", "run"] {
            let inner = bench.command(options, &[&program, case]);
            // A test run in the background inherits an ignored SIGINT.
            let mut command = Command::new("env");
            command.arg("--default-signal").arg(inner.get_program()).args(inner.get_args());
            let traced = bench.finish(command.current_dir(&bench.0));
            assert_eq!(traced.finished.status.signal(), Some(signal));
            assert_eq!(traced.outline("call", "routine"), ["ddot"]);
            let unfinished =
                traced.outline("unfinished", "routine args/n args/info ns caller/module");
            assert_eq!(unfinished, ["dsyev 1 - - calls"]);
        }
    }
}

#[test]
fn calls_that_are_left_by_longjmp_or_unwinding_do_not_hide_later_ones() {
    let bench = Bench::new();
    let traced = bench.vitrum("trace", &[&bench.calls(&["-fexceptions"]), "leave"]);
    assert_eq!(
        traced.outline("call", "routine args/n depth"),
        ["ddot 1 -", "ddot 2 -", "dsyev 1 -", "ddot 3 -"]
    );
    assert_eq!(traced.outline("unfinished", "routine"), ["dsyev"; 3]);
}

#[test]
fn a_program_outlives_a_command_that_is_killed() {
    let bench = Bench::new();
    let finished = vitrum_testkit::run(&mut bench.command("trace", &[&bench.calls(&[]), "orphan"]));
    assert_eq!((finished.status.signal(), &*finished.stdout), (Some(libc::SIGKILL), "done\n"));
}

#[test]
fn a_daemon_that_drops_all_it_inherited_is_still_logged() {
    let bench = Bench::new();
    let traced = bench.vitrum("trace", &[&bench.calls(&[]), "daemon"]);
    let mut lengths = traced.outline("call", "args/n");
    lengths.sort();
    assert_eq!(lengths, ["0", "1", "3"]);
}

#[test]
fn a_record_that_cannot_be_sent_or_written_is_told_of_and_fails_no_call() {
    let bench = Bench::new();
    let program = bench.calls(&[]);
    let traced = bench.vitrum("trace", &[&program, "starved"]);
    assert_eq!(
        (&*traced.finished.stdout, traced.outline("call", "args/n")),
        ("100\n", vec!["2".into()])
    );
    assert!(traced.finished.stderr.contains("lost on their way from the program: at least 1\n"));

    let full = vitrum_testkit::run(&mut crate::vitrum(&[
        "trace",
        "--log",
        "/dev/full",
        &program,
        "factor",
    ]));
    assert!(full.ok().stderr.contains("cannot write the log"));
}
