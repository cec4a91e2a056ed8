use std::fs::File;
use std::path::Path;

use serde_json::Value;
use vitrum_testkit::{Finished, run};

use crate::run::program;
use crate::{compile, vitrum};

fn compare(folder: &Path, options: &[&str], command: &[&str]) -> Finished {
    let arguments = [&["compare", "--rounds=2"], options, &["--"], command].concat();
    std::fs::write(folder.join("input"), "given\n").unwrap();
    run(vitrum(&arguments).current_dir(folder).stdin(File::open(folder.join("input")).unwrap()))
}

fn verdict(folder: &Path, command: &[&str]) -> Value {
    serde_json::from_str(&compare(folder, &["--format=json"], command).ok().stdout).unwrap()
}

#[test]
fn each_run_gets_the_input_and_a_gain_is_put_down_to_its_line() {
    let folder = tempfile::tempdir().unwrap();
    let blas = compile("plain_blas.c", folder.path(), &["-shared", "-fPIC"]);
    let program = compile("program.c", folder.path(), &["-g", blas.to_str().unwrap()]);
    let script = "cat >>runs; $0 50; [ $VITRUM_INTERNAL_LIBRARY ] || sleep 0.3";
    let found = verdict(folder.path(), &["sh", "-c", script, program.to_str().unwrap()]);
    assert_eq!(std::fs::read_to_string(folder.path().join("runs")).unwrap(), "given\n".repeat(6));
    assert_eq!(found["same_output"], true);
    let [alone, ours] = ["alone_ms", "vitrum_ms"]
        .map(|key| found[key][0].as_f64().unwrap() + found[key][1].as_f64().unwrap());
    assert!(alone > 600.0 && (found["speedup"].as_f64().unwrap() - alone / ours).abs() < 1e-6);
    let (line, row) = found["by_line"].as_object().unwrap().iter().next().unwrap();
    assert!(line.contains("program.c:") && row["source"].as_str().unwrap().contains("dgemm"));
    assert!(row["alone_ms"].as_f64() > Some(0.0) && row["vitrum_ms"].as_f64() > Some(0.0));
}

#[test]
fn output_that_differs_on_vitrum_is_told_from_output_that_always_does() {
    let folder = tempfile::tempdir().unwrap();
    let rounded = ["sh", "-c", "[ $VITRUM_INTERNAL_LIBRARY ] && echo x 0.75 || echo x 1.0"];
    let found = verdict(folder.path(), &rounded);
    assert!(found["same_output"] == false && found["output_varies"] == false);
    assert_eq!(found["largest_relative_difference"], 0.25);
    let text = compare(folder.path(), &[], &["sh", "-c", "echo $$"]).ok().stdout;
    assert!(
        text.contains("varies even alone, at line 1") && text.contains("saw no call"),
        "{text}"
    );
}

#[test]
fn a_program_that_fails_is_not_compared() {
    let folder = tempfile::tempdir().unwrap();
    let script = "$0; echo why >&2; [ -z $VITRUM_INTERNAL_LIBRARY ]";
    let finished = compare(folder.path(), &[], &["sh", "-c", script, &program(folder.path())]);
    assert!(!finished.status.success() && finished.stdout.is_empty());
    assert!(finished.stderr.contains("status: 1 on vitrum") && finished.stderr.contains("why"));
    assert_eq!(compare(folder.path(), &[], &["no-such-program"]).status.code(), Some(127));
    assert!(run(&mut vitrum(&["compare", "-h"])).ok().stdout.contains("several times"));
}

#[test]
fn a_file_stays_a_file_and_a_pipe_is_replayed() {
    let folder = tempfile::tempdir().unwrap();
    let text = compare(folder.path(), &[], &["test", "-f", "/dev/stdin"]).ok().stdout;
    assert!(text.contains("printed nothing"), "{text}");
    let (reader, mut writer) = std::io::pipe().unwrap();
    std::io::Write::write_all(&mut writer, b"piped\n").unwrap();
    drop(writer);
    let mut command = vitrum(&["compare", "--rounds=2", "--", "sh", "-c", "cat >>runs"]);
    run(command.current_dir(&folder).stdin(reader)).ok();
    assert_eq!(std::fs::read_to_string(folder.path().join("runs")).unwrap(), "piped\n".repeat(6));
}
