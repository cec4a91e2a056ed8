//! Text from a log stays text, and the timeline has every call in its place.

use vitrum_report::Timeline;

use crate::*;

#[test]
fn hostile_text_stays_text() {
    let markup = "</td></title><script>alert(\"1\")</script>\u{1b}[2J\u{9b}\u{202e}";
    let log = [
        call(json!({"routine": "=cmd|' /C calc'!A0", "impl": "@a,\"b\"", "isa": "\t-1"})),
        call(
            json!({"routine": markup, "impl": markup, "precision": "f64", "caller": {"symbol": markup}}),
        ),
        call(json!({"event": "error", "message": markup})),
        call(json!({"event": "unfinished", "routine": markup})),
        MACHINE.replace("Test CPU", "<img src=x>"),
    ];
    let mut summary = Summary::default();
    summary.read("<img>", log.concat().as_bytes()).unwrap();
    let page = Page::of(&summary);

    let html = page.html();
    assert!(html.contains("&lt;script&gt;alert(&quot;1&quot;)") && !html.contains("<img"));
    assert_eq!(html.matches("<script").count(), 1);
    assert!(!page.text(9).contains(['\u{1b}', '\u{9b}', '\u{202e}', '\t']));
    assert_eq!(page_json(&page)["by_routine"][markup]["calls"], 1);

    let mut bytes = Vec::new();
    page.write_csv(&mut bytes).unwrap();
    let row = csv::Reader::from_reader(&bytes[..]).into_records().nth(1).unwrap().unwrap();
    assert_eq!(
        [&row[0], &row[3], &row[13], &row[14]],
        ["'=cmd|' /C calc'!A0", "0.004", "'@a,\"b\"", "'\u{fffd}-1"]
    );
    assert!(!bytes.contains(&0x1b));
}

#[test]
fn the_timeline_keeps_nanoseconds_and_lays_untimed_calls_end_to_end() {
    let start = 1_700_000_000_000_000_000u64;
    let log = [
        call(json!({"timestamp_ns": start + 1, "depth": 1, "ns": 7, "rank": 2})),
        call(json!({"timestamp_ns": start, "rank": 2})),
        call(json!({"timestamp_ns": start + 9000, "event": "unfinished", "rank": 2})),
        "MKL_VERBOSE DASUM(1,0x1,1) 2.00us\n".repeat(2),
    ];
    let mut bytes = Vec::new();
    let mut timeline = Timeline::new(&mut bytes);
    assert_has(&timeline.add("log", log.concat().as_bytes()).unwrap(), "2 calls with no timestamp");
    timeline.finish().unwrap();

    let trace: Value = serde_json::from_slice(&bytes).unwrap();
    let (names, slices): (Vec<_>, Vec<_>) =
        trace["traceEvents"].as_array().unwrap().iter().partition(|it| it["ph"] == "M");
    assert_eq!(names[0]["args"]["name"], "rank 2, process 7");
    let ns = |value: &Value| (value.as_f64().unwrap_or(0.0) * 1e3).round() as i64;
    let found = slices.iter().map(|it| {
        (it["name"].as_str().unwrap(), ns(&it["ts"]) - ns(&slices[0]["ts"]), ns(&it["dur"]))
    });
    let wanted = [
        ("dgemm", 0, 7),
        ("dgemm", -1, 4000),
        ("unfinished: dgemm", 8999, 0),
        ("DASUM", 0, 2000),
        ("DASUM", 2000, 2000),
    ];
    assert_eq!(Vec::from_iter(found), wanted);
    assert!(slices[0]["tid"] == slices[1]["tid"] && slices[0]["pid"] != slices[3]["pid"]);
}
