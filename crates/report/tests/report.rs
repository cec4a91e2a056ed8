//! From a log's text to the report's.

use vitrum_report::{Machine, read_log, render};

fn report(log: &str) -> Vec<String> {
    let machine = Machine { cpu: "x".into(), cores: 2, f64_gflops: 50.0, memory_gbs: None };
    let text = render(&read_log(format!("{log}\n{}", machine.record()).as_bytes()).unwrap());
    text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

fn call(routine: &str, m: u32, threads: u32, ns: u32, flops: u32) -> String {
    let args = format!(r#"{{"layout":"row","transa":"N","transb":"T","m":{m},"n":2,"k":3}}"#);
    format!(
        r#"{{"v":1,"event":"call","routine":"{routine}","args":{args},"impl":"jit","isa":"avx2","threads":{threads},"ns":{ns},"flops":{flops},"later":[1]}}"#
    ) + "\n"
}

#[test]
fn groups_are_summed_and_set_against_the_limit_of_their_threads() {
    let log = [
        call("sgemm", 1, 1, 1000, 50_000),
        call("dgemm", 1, 1, 2000, 50_000),
        call("dgemm", 1, 2, 1000, 100_000),
        r#"{"v":1,"event":"create","kernel":"k","ns":500}"#.into(),
    ];
    let expected = [
        "routine shape calls time share GFLOP/s of limit threads impl isa",
        "dgemm 1x2x3 NT row 2 3.0µs 75.0% 50.0 75% 1,2 jit avx2",
        "sgemm 1x2x3 NT row 1 1.0µs 25.0% 50.0 50% 1 jit avx2",
        "",
        "3 calls in 4.0µs, of which 500.0ns went to generating 1 kernel.",
        "Limit for each thread: 50 GFLOP/s in f64, 100 in f32.",
    ];
    assert_eq!(report(&log.concat()), expected);
}

#[test]
fn nothing_is_dropped_in_silence() {
    let mut log: String = (1..=23).map(|m| call("dgemm", m, 1, 100 * m, 10)).collect();
    log +=
        &"{\"event\":\"error\",\"routine\":\"dgemm\",\"message\":\"m\\u001b is -1\"}\n".repeat(2);
    log += "{\"event\":\"from_the_future\"}\n\n{\"v\":1,\"eve";
    let report = report(&log);
    for line in [
        "and 3 more shapes: 3 calls, 600.0ns",
        "dgemm failed: m\u{fffd} is -1 (2 times)",
        "Left out 1 damaged line of the log, the first at line 28.",
    ] {
        assert!(report.contains(&line.to_owned()), "{line} is not in {report:#?}");
    }
}
