//! Compiles `c/fft.c` and runs it on libvitrum.so.

use std::path::Path;

use serde_json::{Value, json};
use vitrum_testkit::{clean_command, compile_c, library, records, run};

fn logged(case: &str, event: &str) -> Vec<Value> {
    logged_at("all", case, event)
}

fn logged_at(level: &str, case: &str, event: &str) -> Vec<Value> {
    let folder = tempfile::tempdir().unwrap();
    let executable = folder.path().join("fft");
    compile_c(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/c/fft.c"), &executable, &[]);
    let mut command = clean_command(executable);
    command.envs([("VITRUM_VERBOSE", level), ("VITRUM_VERBOSE_FORMAT", "json")]);
    records(&run(command.arg(library()).arg(case)).ok().stdout, event)
}

#[test]
fn each_call_is_logged_once_with_its_flops_and_bytes() {
    let calls = logged("round_trip", "call");
    assert_eq!(calls.len(), 2);
    let args = json!({
        "layout": "packed", "direction": "inverse", "placement": "out", "m": 2, "n": 4, "batch": 1,
    });
    let facts = ["routine", "args", "flops", "bytes"].map(|key| calls[1][key].clone());
    assert_eq!(facts, [json!("dfft"), args, json!(60), json!(160)]);
}

#[test]
fn a_short_line_is_checked_with_the_log_off_and_logged_with_it_on() {
    assert_eq!(logged_at("0", "short_line", "call").len(), 0);
    let calls = logged("short_line", "call");
    assert_eq!(calls.iter().map(|call| &call["impl"]).collect::<Vec<_>>(), ["mixed_radix"; 2]);
}

#[test]
fn each_bad_call_gives_a_status_a_message_and_one_record() {
    assert_eq!(logged("bad_arguments", "error").len(), 10);
}
