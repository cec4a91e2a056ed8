use serde_json::{Value, json};
use vitrum_testkit::{library, run, skipped_under_wine};

use crate::vitrum;

#[test]
fn info_says_where_each_setting_came_from() {
    let variables = [("DNNL_MAX_CPU_ISA", "baseline"), ("OMP_NUM_THREADS", "3")];
    let info: Value =
        serde_json::from_str(&run(vitrum(&["info", "--json"]).envs(variables)).ok().stdout)
            .unwrap();
    assert_eq!((&info["effective_isa"], &info["threads"]), (&json!("baseline"), &json!(3)));
    assert_eq!(info["settings"]["max_cpu_isa"]["source"], "DNNL_MAX_CPU_ISA");
    assert_eq!(info["settings"]["verbose"], json!({"value": "0", "source": "default"}));

    let text = run(vitrum(&["info"]).envs(variables)).ok().stdout;
    let row = text.lines().find(|line| line.starts_with("num_threads")).unwrap();
    assert!(row.split_whitespace().eq(["num_threads", "3", "OMP_NUM_THREADS"]), "{text}");
}

#[test]
fn info_lists_devices_says_why_others_are_absent_and_checks_one() {
    let empty = tempfile::tempdir().unwrap();
    let text =
        run(vitrum(&["info", "--check", "cpu"]).env("OCL_ICD_VENDORS", empty.path())).ok().stdout;
    let words = ["\ncpu ", "ok       upload and download", " 0 failed"];
    if !skipped_under_wine("a missing driver, as a test's variables do not reach Linux's OpenCL") {
        assert!(text.contains("\nno opencl device: ") && text.contains("OpenCL."), "{text}");
    }
    assert!(words.iter().all(|it| text.contains(it)), "{text}");

    let unknown = run(&mut vitrum(&["info", "--check", "tpu:0"]));
    assert!(!unknown.status.success() && unknown.stderr.contains("must be one of cpu"));
}

#[test]
fn an_unknown_setting_is_pointed_out() {
    let stderr = run(vitrum(&["info"]).env("VITRUM_THREADS", "2")).ok().stderr;
    assert!(
        stderr.contains("VITRUM_THREADS is not a setting") && stderr.contains("VITRUM_NUM_THREADS")
    );
}

#[test]
fn path_prints_the_library() {
    let path = if cfg!(windows) { library().into() } else { library().canonicalize().unwrap() };
    assert_eq!(run(&mut vitrum(&["path", "lib"])).ok().stdout, format!("{}\n", path.display()));
}
