//! Groups, limits and comparisons.

use vitrum_report::By;

use crate::*;

#[test]
fn groups_are_summed_and_set_against_the_limit_of_their_threads() {
    let log = [
        call(json!({"routine": "sgemm", "ns": 2400})),
        call(json!({"ns": 4800})),
        call(json!({"ns": 2400, "threads": 2})),
        call(
            json!({"routine": "dsyev", "args": {"n": 9}, "ns": 2400, "threads": null, "isa": "unknown"}),
        ),
        call(json!({"event": "create", "routine": "", "kernel": "k", "ns": 500})),
        MACHINE.into(),
    ];
    let expected = [
        "work routine calls time share mean GFLOP/s of limit threads impl",
        "product, 100x20x30 dgemm NT 2 7.2µs 60.0% 3.6µs 33.3 50.0% 1-2 jit",
        "symmetric eigen, 9x9 dsyev 1 2.4µs 20.0% 2.4µs 50.0 25.0% - jit",
        "product, 100x20x30 sgemm NT 1 2.4µs 20.0% 2.4µs 50.0 50.0% 1 jit",
        "",
        "4 calls in 12.0µs, and 1 creation of kernels, primitives or plans in 500ns.",
        "Limit for each thread: 50 GFLOP/s in f64, 100 in f32, 10 GB/s from memory. vitrum used avx2.",
    ];
    assert_eq!(text(log.concat()), expected);

    let mut summary = Summary::grouped_by(&[By::Shape]);
    summary.read("log", log.concat().as_bytes()).unwrap();
    let expected = [
        "routine shape calls time share mean GFLOP/s of limit threads impl isa",
        "dgemm 100x20x30 NT row 2 7.2µs 60.0% 3.6µs 33.3 50.0% 1-2 jit avx2",
    ];
    assert_eq!(squeezed(&Page::of(&summary).text(1))[..2], expected);
}

#[test]
fn a_limit_needs_every_log_to_name_one_machine() {
    let of_limit = |logs: &[&str]| {
        let mut summary = Summary::default();
        logs.iter().for_each(|it| summary.read("log", (call(json!({})) + it).as_bytes()).unwrap());
        let page = Page::of(&summary);
        let share = page_json(&page)["by_routine"]["dgemm"]["of_limit"].as_f64();
        assert_eq!(page.html().contains("<svg"), share.is_some());
        assert_eq!(page.text(9).contains("No limit is shown"), share.is_none());
        share
    };
    assert_eq!(of_limit(&[MACHINE, &MACHINE.replace("50", "49")]), Some(0.6));
    for logs in [
        &[""][..],
        &[MACHINE, ""],
        &[MACHINE, &MACHINE.replace("Test", "Other")],
        &[&MACHINE.replace("50", "0")],
    ] {
        assert_eq!(of_limit(logs), None);
    }
}

fn ranks() -> String {
    let on = |rank: u32, symbol, ns| {
        let (grid, caller) = (
            json!({"rows": 1, "cols": 2, "row": 0, "col": rank}),
            json!({"module": "a.so", "symbol": symbol}),
        );
        call(json!({"rank": rank, "grid": grid, "caller": caller, "ns": ns, "pid": 10 + rank}))
    };
    [on(0, "solve", 1000), on(1, "solve", 2000), on(1, "setup", 5000)].concat()
}

#[test]
fn calls_are_grouped_by_whatever_is_asked() {
    let lines = text(ranks());
    assert_has(&lines, "a.so:solve 2 3.0µs 37.5%");
    assert_has(&lines, "1 2 7.0µs 87.5% 3.5µs 34.3 (0,1) of 1x2");
    assert_has(
        &lines,
        "rank 1 spent 7.0µs in calls, 1.75 times the mean of 4.0µs, and rank 0 spent 1.0µs.",
    );
    assert_eq!(report(ranks())["by_thread"]["11:8"]["calls"], 2);

    let mut summary = Summary::grouped_by(&[By::Rank, By::Caller, By::Rank]);
    summary.read("log", ranks().as_bytes()).unwrap();
    let lines = squeezed(&Page::of(&summary).text(2));
    assert!(
        lines[1].starts_with("1 a.so:setup 1 5.0µs")
            && lines[2].starts_with("1 a.so:solve 1 2.0µs")
    );
    assert_eq!(lines[3], "and 1 more group: 1 call, 1.0µs");
}

#[test]
fn what_went_wrong_comes_last_and_in_the_order_of_time() {
    let nonfinite = |stage, value, time| {
        call(
            json!({"event": "nonfinite", "operand": "c", "stage": stage, "value": value, "timestamp_ns": time}),
        )
    };
    let unfinished = call(
        json!({"event": "unfinished", "rank": 3, "caller": {"module": "app", "symbol": null}}),
    );
    let log =
        [nonfinite("input", "inf", 9), nonfinite("output", "nan", 5), unfinished, ranks()].concat();
    let expected = [
        "!! Unfinished: dgemm 100x20x30 NT row never returned (called from app, rank 3, process 7, thread 8).",
        "!! Not finite: dgemm 100x20x30 NT row produced NaN in its output c (process 7, thread 8).",
        "!! Not finite: dgemm 100x20x30 NT row received Inf in its input c (process 7, thread 8).",
    ];
    assert!(text(&log).ends_with(&expected.map(String::from)), "{:#?}", text(&log));
    assert_eq!(report(&log)["nonfinite"]["first"][0]["value"], "nan");
    assert_eq!(Page::of(&summary(&log)).html().matches("role=\"alert\"").count(), 3);
}

#[test]
fn too_many_shapes_are_folded_and_the_totals_stay_exact() {
    let line = |n: u64, time| format!("MKL_VERBOSE DASUM({n},0x1,1) {time}us\n");
    let log: String =
        (0..60_000).map(|n| if n % 1000 == 0 { line(0, 50) } else { line(n, 1) }).collect();
    let summary = summary(log);
    assert_eq!((summary.calls(), summary.ns()), (60_000, (59_940.0 + 60.0 * 50.0) * 1e3));
    let mut csv = Vec::new();
    Page::of(&summary).write_csv(&mut csv).unwrap();
    let rows: Vec<_> =
        csv::Reader::from_reader(&csv[..]).into_records().map(Result::unwrap).collect();
    assert!(rows.len() <= 50_001 && &rows[rows.len() - 1][0] == "(other)" && &rows[0][2] == "60");
    assert_eq!(rows.iter().map(|row| row[2].parse::<u64>().unwrap()).sum::<u64>(), 60_000);
    assert_has(&summary.warnings(), "There are over 50000 distinct shapes.");
}

#[test]
fn a_comparison_pairs_the_libraries_spellings() {
    let mkl = "MKL_VERBOSE DGEMM(N,N,100,20,30,0x1,0x1,100,0x1,30,0x1,0x1,100) 12.00us\n";
    let args = json!({"layout": "col", "transa": "N", "transb": "N", "m": 100, "n": 20, "k": 30});
    let before = summary(mkl.repeat(2) + "MKL_VERBOSE DCOPY(5,0x1,1,0x1,1) 1.00us\n");
    let after = summary(call(json!({"args": args})));
    let page = Page::diff(&before, &after);
    let lines = squeezed(&page.text(9));
    assert_eq!(lines[1], "DGEMM 100x20x30 NN col 2 1 24.0µs 4.0µs -20.0µs 3.00x 10.0 30.0");
    assert_eq!(lines[2], "DCOPY 5 1 0 1.0µs 0ns -1.0µs - - -");
    assert_has(&lines, "That is 21.0µs less in calls (-84.0%).");
    assert_eq!(page_json(&page)["after"]["calls"], 1);
    assert_near(&page_json(&page)["by_routine"]["DGEMM"]["speedup"], 3.0);
}
