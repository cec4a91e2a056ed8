//! Without a log, calls are added up in the program, and the counts are still exact.

use serde_json::{Value, json};
use vitrum_testkit::run;

use super::Bench;

/// Each row's names and count.
fn counts(report: &Value) -> Vec<String> {
    let row =
        |it: &Value| format!("{} {} {} {}", it["routine"], it["shape"], it["calls"], it["flops"]);
    let mut rows: Vec<_> = report["by_shape"].as_array().unwrap().iter().map(row).collect();
    rows.sort();
    rows
}

#[test]
fn counts_are_those_of_the_log() {
    let bench = Bench::new();
    let program = bench.calls(&["-DMARK=0", "-fexceptions", "-fno-inline"]);
    for case in ["crowd_of_forks", "mixture", "leave", "nest"] {
        for options in ["trace", "run", "run --nested", "trace --check-nan"] {
            let (_, counted) = bench.count(options, &[&program, case]);
            bench.vitrum(options, &[&program, case]);
            let logged = run(&mut crate::vitrum(&["report", "--format=json", &bench.path("log")]));
            let logged: Value = serde_json::from_str(&logged.ok().stdout).unwrap();
            assert_eq!(counts(&counted), counts(&logged), "{options} {case}");
            for place in
                ["/calls", "/messages", "/unfinished/count", "/by_caller/calls:mixture/calls"]
            {
                assert_eq!(
                    counted.pointer(place),
                    logged.pointer(place),
                    "{options} {case} {place}"
                );
            }
        }
    }
}

#[test]
fn each_outcome_of_one_shape_is_counted() {
    let bench = Bench::new();
    let (_, report) = bench.count("run", &[&bench.calls(&["-DMARK=0"]), "mixture"]);
    assert_eq!(report["by_routine"]["dgetrf"]["calls"], 7000);
    assert_eq!(report["messages"], json!([{"message": "dgetrf returned info=1", "count": 1000}]));
    let [least, mean, most] = ["min_ms", "mean_ms", "max_ms"]
        .map(|key| report["by_routine"]["dgetrf"][key].as_f64().unwrap());
    assert!(0.0 < least && least <= mean && mean <= most);
    assert!(report["program_ms"].as_f64() > report["total_ms"].as_f64());
}

#[test]
fn more_shapes_than_any_table_holds_are_all_counted() {
    let bench = Bench::new();
    let (_, report) = bench.count("trace", &[&bench.calls(&[]), "variety"]);
    assert_eq!(report["calls"], 140_000);
}

#[test]
fn a_crash_after_many_calls_of_one_shape_keeps_them_and_names_the_last() {
    let bench = Bench::new();
    let program = bench.calls(&[]);
    let finished =
        run(&mut crate::vitrum(&["trace", "-o", &bench.path("r.json"), &program, "die_late"]));
    let report: Value =
        serde_json::from_slice(&std::fs::read(bench.path("r.json")).unwrap()).unwrap();
    assert!(!finished.status.success());
    assert_eq!((&report["calls"], &report["unfinished"]["count"]), (&50_000.into(), &1.into()));
    assert_eq!(report["unfinished"]["first"][0]["routine"], "dsyev");
}
