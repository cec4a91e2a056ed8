//! A seeded mutation fuzzer. `FUZZ_CASES` and `FUZZ_SEED` make it run for longer, or elsewhere.

use fastrand::Rng;
use vitrum_report::Timeline;

use crate::*;

const WORDS: [&str; 36] = [
    ",",
    ":",
    "(",
    ")",
    ") ",
    "{",
    "}",
    "[",
    "]",
    "\"",
    "\\",
    " ",
    "\n",
    "\r",
    "x",
    "*",
    "=",
    "-",
    "0",
    "-1",
    "é",
    "µ",
    "\u{10ffff}",
    "\x1b[",
    "\\n",
    "nan",
    "1e308",
    "1e-320",
    "null",
    "4294967295",
    "18446744073709551615",
    "::",
    "<script>",
    "MKL_VERBOSE ",
    "{\"v\":1,",
    "[9] ",
];

fn seeds() -> Vec<Vec<String>> {
    let mut seeds: Vec<Vec<_>> =
        samples().iter().map(|(_, text)| text.lines().map(Into::into).collect()).collect();
    let origin = json!({"caller": {"module": "a.so", "symbol": "f"}, "rank": 1, "grid": {"rows": 2}, "timestamp_ns": 5});
    let own = [
        call(origin),
        call(json!({"routine": "zfft", "args": {"n": 8, "m": 4, "batch": 2, "direction": "forward"}, "bytes": 0})),
        call(json!({"event": "nonfinite", "operand": "a", "stage": "input", "value": "nan"})),
        call(json!({"event": "create", "cache": "hit", "kernel": "k"})),
        call(json!({"event": "unfinished"})),
        call(json!({"event": "header", "best_isa": "avx512_core", "settings": {"max_cpu_isa": "avx2"}})),
        MACHINE.into(),
        "vitrum[1:2] 1700000000.000001 dgemm(m=3 n=3 k=3 alpha=1.0) 1.50µs 0.04 GFLOP/s jit avx2 threads=1".into(),
        "vitrum[1:2] created matmul (src=f32 m=2) 2.00ms cache=hit jit avx2 kernel=k".into(),
        "vitrum[1:2] version 0.1.0 (abc) on CPU, isa=avx2 max_cpu_isa=avx2".into(),
        "MKL_VERBOSE NOTE: error in dgemm: m is -1".into(),
        "MKL_VERBOSE oneapi::mkl::blas::gemm[float](0x1,4) host:1.00us device:N/A GPU1".into(),
        "onednn_verbose,v1,1.000001,primitive,exec,cpu,matmul,jit:avx2,undef,,,routine:dgemm m:2 n:2 k:2 threads:1,2x2:2x2,1".into(),
    ];
    seeds.extend(vec![own.to_vec(); 4]);
    seeds
}

fn mutate(bytes: &mut Vec<u8>, donor: &[u8], random: &mut Rng) {
    let start = random.usize(..=bytes.len());
    let end = (start + random.usize(..12)).min(bytes.len());
    let word = WORDS[random.usize(..WORDS.len())].bytes();
    match random.u8(..7) {
        0 => drop(bytes.drain(start..end)),
        1 => bytes.truncate(start),
        2 => bytes.insert(start, random.u8(..)),
        3 => drop(bytes.splice(start..start, word)),
        4 => drop(bytes.splice(start..end, word)),
        5 => drop(bytes.splice(start..end, donor[random.usize(..=donor.len())..].to_vec())),
        // The next number, which leaves the record well formed more often than not.
        _ => {
            let start = start + bytes[start..].iter().take_while(|it| !it.is_ascii_digit()).count();
            let digits = bytes[start..].iter().take_while(|it| it.is_ascii_digit()).count();
            drop(bytes.splice(start..start + digits, word));
        }
    }
}

#[test]
fn no_input_panics_hides_a_whole_record_or_breaks_a_format() {
    let setting = |name, usual| std::env::var(name).map_or(usual, |it| it.parse().unwrap());
    let (seeds, mut random) = (seeds(), Rng::with_seed(setting("FUZZ_SEED", 1)));
    let witness = call(json!({"routine": "witness"}));
    for case in 0..setting("FUZZ_CASES", 400) {
        let mut log = if random.bool() { MACHINE.into() } else { Vec::new() };
        for _ in 0..8 {
            let [mut line, donor] = [(); 2].map(|()| {
                let lines = &seeds[random.usize(..seeds.len())];
                lines[random.usize(..lines.len())].clone().into_bytes()
            });
            (0..random.u8(..4)).for_each(|_| mutate(&mut line, &donor, &mut random));
            log.extend(line.into_iter().chain(*b" \n"));
        }
        log.extend(witness.bytes());
        let outcome = std::panic::catch_unwind(|| check(&log));
        assert!(outcome.is_ok(), "case {case}: {}", log.escape_ascii());
    }
}

fn check(log: &[u8]) {
    let mut summary = Summary::for_replay();
    // A mutation may have made the mark of an archive or of UTF-16.
    if log.starts_with(&[0x1f]) || log[0] >= 0xfe || summary.read("log", log).is_err() {
        return;
    }
    let page = Page::of(&summary);
    let found = page_json(&page);
    assert_eq!(found["by_routine"]["witness"]["calls"], 1);
    assert!(found["total_ms"].as_f64().unwrap() >= 0.004);
    let rows = found["by_shape"].as_array().unwrap();
    let rows = rows.iter().chain([&found["queries"]]);
    assert_eq!(rows.map(|row| row["calls"].as_u64().unwrap()).sum::<u64>(), summary.calls());
    assert_eq!(summary.problems().iter().map(|it| it.calls).sum::<u64>(), summary.calls());

    assert!(!page.text(99).contains(|it: char| it.is_control() && it != '\n'));
    let html = page.html();
    assert!(html.matches("<script").count() == 1 && !html.contains("=\"NaN"));
    let mut bytes = Vec::new();
    page.write_csv(&mut bytes).unwrap();
    assert!(csv::Reader::from_reader(&bytes[..]).records().all(|record| record.is_ok()));

    bytes.clear();
    let mut timeline = Timeline::new(&mut bytes);
    timeline.add("log", log).unwrap();
    timeline.finish().unwrap();
    let trace: Value = serde_json::from_slice(&bytes).unwrap();
    let calls = trace["traceEvents"].as_array().unwrap().iter().filter(|it| it["cat"] == "call");
    assert_eq!(calls.count() as u64, summary.calls());
}
