//! What the log says of a call.

use std::time::{SystemTime, UNIX_EPOCH};

use super::Bench;

#[test]
fn a_forwarded_call_is_logged_once_with_its_library_caller_and_time() {
    let bench = Bench::new();
    let program = [&*bench.calls(&["-fno-inline"]), "nest"];
    let now = || SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_nanos() as u64;
    let (before, traced, after) = (now(), bench.vitrum("trace", &program), now());
    assert_eq!(
        traced
            .outline("call", "routine impl isa device threads flops bytes query depth rank caller"),
        [
            "dsyev libown.so unknown cpu 1 0 0 true - - {module:calls,symbol:call_dsyev}",
            "dsyev libown.so unknown cpu 1 6 8 - - - {module:calls,symbol:call_dsyev}",
            "ddot libown.so unknown cpu 1 2 16 - - - {module:calls,symbol:nest}",
        ]
    );
    assert_eq!(
        traced.outline("call", "args")[1],
        "{info:0,jobz:V,layout:col,lda:1,lwork:1,n:1,uplo:L}"
    );
    for call in traced.records("call") {
        assert!((before..after).contains(&call["timestamp_ns"].as_u64().unwrap()));
        assert!(call["ns"].is_u64() && call["pid"].is_u64() && call["pid"] == call["tid"]);
    }
    assert!(traced.records("header").len() == 1 && traced.records("machine").len() == 1);
    assert!(traced.finished.stderr.contains("dsyev"), "{}", traced.finished.stderr);
}

#[test]
fn run_forwards_what_vitrum_lacks_and_has_one_depth() {
    let bench = Bench::new();
    let program = [&*bench.calls(&["-DMARK=0"]), "nest"];
    let outline = |options| {
        let lines =
            bench.vitrum(options, &program).outline("call", "routine depth impl caller/module");
        lines
            .iter()
            .map(|line| line.replace("precompiled:vector", "vitrum").replace("scalar", "vitrum"))
            .collect::<Vec<_>>()
    };
    let (dsyev, ddot) = ("dsyev - libown.so calls", "ddot - vitrum calls");
    assert_eq!(outline("run"), [dsyev, dsyev, ddot]);
    assert_eq!(outline("run --nested"), [dsyev, "ddot 1 vitrum libown.so", dsyev, ddot]);
    assert_eq!(
        outline("trace --nested"),
        [dsyev, "ddot 1 libown.so libown.so", dsyev, "ddot - libown.so calls"]
    );
}

#[test]
fn a_stripped_caller_has_an_offset_and_a_rank_can_have_its_own_log() {
    let bench = Bench::new();
    let mut command = crate::vitrum(&["trace", "--log", "%rog", &bench.calls(&["-s"]), "factor"]);
    vitrum_testkit::run(command.current_dir(&bench.0).env("PMI_RANK", "3")).ok();
    let log = std::fs::read_to_string(bench.0.path().join("3og")).unwrap();
    let call = &vitrum_testkit::records(&log, "call")[0];
    assert!(call["rank"] == 3 && call["caller"]["symbol"].is_null(), "{call}");
    assert!(call["caller"]["offset"].as_str().unwrap().starts_with("0x"));
}

#[test]
fn only_the_first_number_that_is_not_finite_is_named() {
    let bench = Bench::new();
    let program = [&*bench.calls(&["-fno-inline", "-DMARK=0"]), "spoil"];
    assert!(bench.vitrum("trace", &program).records("nonfinite").is_empty());
    for options in ["trace --check-nan", "run --check-nan"] {
        let traced = bench.vitrum(options, &program);
        let found = traced.outline("nonfinite", "routine args/n operand stage value caller/symbol");
        assert_eq!(found, ["ddot 1 result output inf spoil"]);
        assert_eq!(traced.records("call").len(), 3);
    }
}

#[test]
fn vitrums_own_records_are_collected_with_the_taps() {
    let (bench, library) = (Bench::new(), vitrum_testkit::library());
    let search = format!("-Wl,-rpath,{}", library.parent().unwrap().display());
    let program = bench.build("on_vitrum.c", "program", &[library.to_str().unwrap(), &search]);
    for options in ["trace", "run"] {
        let traced = bench.finish(bench.command(options, &[&program]).env("PMI_RANK", "2"));
        assert!(traced.finished.status.success(), "{}", traced.finished.stderr);
        assert_eq!(
            traced.outline("call", "routine args/n rank depth"),
            ["ddot 5 2 -", "dfft 4 2 -"]
        );
        assert!(
            traced
                .records("call")
                .iter()
                .all(|it| it["isa"] != "unknown" && it["timestamp_ns"].is_u64())
        );
        assert_eq!(traced.outline("error", "routine"), ["dgetrf"]);
        assert_eq!(
            traced.outline("header", "library").iter().filter(|it| *it == "vitrum").count(),
            1
        );
    }
}
