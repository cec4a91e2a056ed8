//! The headline, the user's lines, and the tables for people.

use crate::*;

fn record(event: &str, members: Value) -> String {
    format!("{{\"v\":1,\"event\":\"{event}\",{}\n", &members.to_string()[1..])
}

fn run_of(ms: u64, others_share: f64) -> String {
    let ns = ms * 1_000_000;
    record(
        "run",
        json!({"timestamp_ns": 1, "ns": ns, "watching_ns": 2000, "others_share": others_share}),
    )
}

fn from_line(file: &str, line: u32, function: &str) -> Value {
    json!({"file": file, "line": line, "function": "main", "library_function": function})
}

fn svd() -> String {
    let caller = from_line("/work/fit.py", 7, "np.linalg.svd");
    let args = |lwork| json!({"jobz": "S", "m": 3000, "n": 300, "layout": "col", "lwork": lwork});
    let of = |routine, args, ns: u32| {
        call(
            json!({"routine": routine, "args": args, "ns": ns, "caller": caller, "flops": null, "bytes": null}),
        )
    };
    let copies = of("dcopy", json!({"n": 3000}), 10_000).repeat(300);
    let text = record("source", json!({"file": "/work/fit.py", "line": 7, "text": "\tu = svd(a)"}));
    of("dgesdd", args(-1), 1_000_000) + &copies + &of("dgesdd", args(9), 26_000_000) + &text
}

#[test]
fn a_run_is_told_by_its_headline_lines_and_work() {
    let other = json!({"ns": 1e7, "impl": "libscipy_openblas64_-1a2b.so", "isa": "unknown"});
    let speck = json!({"ns": 10, "routine": "sdot", "caller": from_line("/work/fit.py", 1, "")});
    let log = svd() + &call(other) + &call(speck) + &run_of(100, 0.0);
    let expected = [
        "The program ran for 100.0ms: 30.0ms (30%) in vitrum, 10.0ms (10%) in OpenBLAS and 60.0ms (60%) \
         elsewhere. Watching it cost about 2.0µs.",
        "",
        "line time of run calls source",
        "fit.py:7 30.0ms 30.0% 1 u = svd(a)",
        "└ np.linalg.svd: SVD, 3000x300",
        "(no line) 10.0ms 10.0% 1",
        "and 1 more line: 10ns",
        "",
        "work routine calls time of run mean GFLOP/s threads impl",
    ];
    let lines = text(&log);
    assert_eq!(lines[..expected.len()], expected);
    assert_has(&lines, "SVD, 3000x300 dgesdd S 1 26.0ms 26.0% 26.0ms");
    assert_has(&lines, "product, 100x20x30 dgemm NT 1 10.0ms 10.0% 10.0ms 0.01 1 OpenBLAS");
    assert_has(&lines, "1 workspace query (1.0ms) and 300 copies (3.0ms)");
    assert!(!lines.iter().any(|line| line.contains("dcopy") || line.contains("sdot")));

    let found = report(&log);
    assert_eq!(
        (&found["calls"], &found["by_routine"]["dgesdd"]["calls"]),
        (&json!(304), &json!(1))
    );
    assert_eq!(found["by_line"]["/work/fit.py:7"]["calls"], 302);
    assert_near(&found["program_ms"], 100.0);
    assert_near(&found["headline"]["libraries_ms"]["OpenBLAS"], 10.0);
    assert!(report(log.repeat(2))["program_ms"].is_null());
}

#[test]
fn the_headline_says_what_would_mislead() {
    let says = |log: String, words: &str| text(log).iter().any(|line| line.contains(words));
    assert!(says(svd() + &run_of(1000, 0.0), "a small part of this run"));
    assert!(!says(svd() + &run_of(100, 0.0), "a small part of this run"));
    assert!(says(svd() + &run_of(100, 0.5), "other programs took 50%"));
    assert!(!says(svd() + &run_of(100, 0.1), "other programs"));

    let thread = |tid: u32, start: u32| call(json!({"tid": tid, "timestamp_ns": start, "ns": 8e6}));
    let together = || thread(1, 5) + &thread(2, 6) + &run_of(10, 0.0);
    assert!(says(together(), "10.0ms, and its threads spent 16.0ms in vitrum."));
    assert!(says(together(), "2 threads made calls side by side"));
    assert!(!says(thread(1, 5) + &thread(2, 9_000_000) + &run_of(20, 0.0), "side by side"));
}

#[test]
fn files_are_named_as_briefly_as_tells_them_apart_and_cells_as_cells() {
    let files = [
        "/a/x/util.py",
        "/a/y/util.py",
        "/a/x/main.py",
        "<ipython-input-3-0a1b>",
        "/tmp/ipykernel_9/4711.py",
    ];
    let lines = text(files.map(|file| call(json!({"caller": from_line(file, 2, "")}))).concat());
    for label in ["x/util.py:2 ", "y/util.py:2 ", "main.py:2 ", "Cell In[3]:2 ", "Cell 4711:2 "] {
        assert!(lines.iter().any(|line| line.starts_with(label)), "{label} {lines:#?}");
    }
}

#[test]
fn source_stays_text_and_everything_fits() {
    let (file, source) =
        ("/<b>".repeat(40), "=1 # </code><script>\u{1b}[2J".to_owned() + &"漢".repeat(90));
    let caller = from_line(&file, 1, &"<i>".repeat(60));
    let log = call(json!({"caller": caller, "timestamp_ns": 5}))
        + &record("source", json!({"file": file, "line": 1, "text": source}));
    let mut by_line = Summary::grouped_by(&[vitrum_report::By::Line]);
    by_line.read("log", log.as_bytes()).unwrap();
    let mut csv = Vec::new();
    Page::of(&by_line).write_csv(&mut csv).unwrap();
    assert!(String::from_utf8(csv).unwrap().contains(",'=1 #"));

    let html = Page::of(&summary(&log)).html();
    assert!(html.contains("&lt;/code&gt;&lt;script&gt;") && html.contains("id=\"timeline\""));
    assert!(!["<b>", "<i>", "\u{1b}"].iter().any(|it| html.contains(it)));
    for log in samples().into_iter().map(|it| it.1).chain([log]) {
        let text = Page::of(&summary(log + MACHINE)).text(Page::ROWS);
        let width = |line: &str| line.chars().count() + line.matches('漢').count();
        assert!(text.lines().all(|line| width(line) <= 100), "{text}");
        assert!(!text.contains(" 0.0%") && !text.contains('\u{1b}'), "{text}");
    }
}

#[test]
fn work_that_streams_its_operands_is_held_to_the_bandwidth() {
    let of = |n: u32, ns: u32| {
        let args = json!({"n": n});
        text(
            call(
                json!({"routine": "ddot", "args": args, "ns": ns, "flops": 2 * n, "bytes": 16 * n}),
            ) + MACHINE,
        )
    };
    assert_has(&of(1_000_000, 2_000_000), " 80% mem ");
    assert_has(&of(1_000_000, 500_000), " cached ");
    assert_has(&of(1000, 2000), " 2.0% ");
}
