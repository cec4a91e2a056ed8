//! However a log was saved, it gives the clean file's totals.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::*;

/// What goes before each line, and the rank that it tells.
const PREFIXES: [(&str, Option<&str>); 12] = [
    ("", None),
    ("2026-01-15T09:30:00.1234567Z ", None),
    ("[2026-01-15T09:30:00.123Z] ", None),
    ("12:30:01 ", None),
    ("\x1b[32mjob\x1b[0m | ", None),
    ("epoch 3: 50%\r", None),
    ("[1,3]<stdout>:", Some("3")),
    ("[prterun-node-77@1,12]<stdout>: ", Some("12")),
    ("[5] ", Some("5")),
    (" 7: ", Some("7")),
    ("[rank2]:", Some("2")),
    ("2026-01-15T09:30:00.1234567Z [4] ", Some("4")),
];

#[derive(Clone, Debug)]
struct Saving {
    prefix: usize,
    line_end: &'static str,
    encoding: u8,
    gzip: bool,
    final_line_end: bool,
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

impl Saving {
    fn any() -> impl Strategy<Value = Self> {
        let line_ends = prop::sample::select(&["\n", "\r\n", "\r", "\r\r\n", " \x1b[0m\n"][..]);
        (0..PREFIXES.len(), line_ends, 0..4u8, any::<[bool; 2]>()).prop_map(
            |(prefix, line_end, encoding, [gzip, final_line_end])| Self {
                prefix,
                line_end,
                encoding,
                gzip,
                final_line_end,
            },
        )
    }

    fn apply(&self, log: &str) -> Vec<u8> {
        let lines: Vec<_> =
            log.lines().map(|line| [PREFIXES[self.prefix].0, line].concat()).collect();
        let text = lines.join(self.line_end) + if self.final_line_end { self.line_end } else { "" };
        let marked = format!("\u{feff}{text}");
        let bytes = match self.encoding {
            0 => text.into_bytes(),
            1 => marked.into_bytes(),
            2 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        };
        // In two members, as `cat a.gz b.gz` makes.
        if self.gzip { bytes.chunks(bytes.len() / 2 + 1).flat_map(gzip).collect() } else { bytes }
    }
}

/// A call in one of the four grammars, with its routine and nanoseconds.
fn any_call() -> impl Strategy<Value = (String, &'static str, u64)> {
    (0..4, 1..2000u32, 1..100_000u64).prop_map(|(format, m, hundredths)| {
        let (ns, us) = (10 * hundredths, format!("{}.{:02}", hundredths / 100, hundredths % 100));
        match format {
            0 => (call(json!({"routine": "sgemm", "args": {"m": m}, "ns": ns})), "sgemm", ns),
            1 => (
                format!(
                    "vitrum[1:2] ddot(n={m} incx=1) {us}µs 0.10 GFLOP/s scalar avx2 threads=1\n"
                ),
                "ddot",
                ns,
            ),
            2 => (
                format!("MKL_VERBOSE DNRM2({m},0x1,1) {us}us CNR:OFF Dyn:1 FastMM:1\n"),
                "DNRM2",
                ns,
            ),
            _ => {
                let fields =
                    format!("cpu,lrn,jit,undef,src:f32::blocked:a::f0,,,{m},{}", ns as f64 / 1e6);
                (format!("onednn_verbose,v1,primitive,exec,{fields}\n"), "lrn", ns)
            }
        }
    })
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_saved_sample_reads_as_the_clean_one(index in any::<prop::sample::Index>(), saving in Saving::any()) {
        let samples = samples();
        let (name, clean) = index.get(&samples);
        let (wanted, found) = (report(clean), report(saving.apply(clean)));
        for key in ["calls", "total_ms", "by_shape", "damaged_lines", "creations"] {
            prop_assert_eq!(&found[key], &wanted[key], "{} of {}", key, name);
        }
        let ranks: Vec<_> = found["by_rank"].as_object().unwrap().keys().map(String::as_str).collect();
        prop_assert_eq!(ranks, Vec::from_iter(PREFIXES[saving.prefix].1));
    }

    #[test]
    fn mixed_formats_and_output_add_up(
        lines in prop::collection::vec(("([a-z .=é]{0,20}\n)?[a-z .=é]{0,20}", any_call()), 1..40),
        saving in Saving::any(),
    ) {
        let log: String = lines.iter().map(|(output, (line, ..))| [&**output, line].concat()).collect();
        let found = report(saving.apply(&log));
        prop_assert_eq!((&found["calls"], &found["damaged_lines"]), (&json!(lines.len()), &json!(0)));
        for (routine, row) in found["by_routine"].as_object().unwrap() {
            let times = lines.iter().filter(|(_, call)| call.1 == routine).map(|(_, call)| call.2);
            assert_near(&row["total_ms"], times.sum::<u64>() as f64 / 1e6);
        }
    }

    #[test]
    fn a_cut_line_is_right_or_is_reported(whole in any_call(), last in any_call(), first in 1..8usize) {
        for length in (first..last.0.len()).step_by(7) {
            let found = report([whole.0.as_bytes(), &last.0.as_bytes()[..length]].concat());
            let warnings = found["warnings"].to_string();
            if found["calls"] == 1 {
                prop_assert!(warnings.contains("1 damaged line of the log: line 2."), "{}", length);
            } else if !warnings.contains("its time may be cut short") {
                assert_near(&found["total_ms"], (whole.2 + last.2) as f64 / 1e6);
            }
        }
    }
}

#[test]
fn a_log_of_many_blocks_keeps_its_totals_and_line_numbers() {
    let piece =
        String::from_utf8(sample("pytorch-onednn-and-mkl.log")).unwrap() + "MKL_VERBOSE SGEMM(\n";
    let (copies, lines) = (100, piece.lines().count());
    let found = report(piece.repeat(copies).replace('\n', "\r\n"));
    assert_eq!(found["calls"], 143 * copies);
    assert_near(&found["total_ms"], report(&piece)["total_ms"].as_f64().unwrap() * copies as f64);
    assert_eq!(
        found["files"][0]["first_damaged_lines"],
        json!(Vec::from_iter((1..=copies).map(|it| it * lines)))
    );
}

#[test]
fn a_repeated_line_has_its_own_time_rank_and_rate() {
    let lines = |rank: &str, time: u32| {
        [
            format!("{rank}MKL_VERBOSE DASUM(1,0x1,1) {time}.00ms CNR:OFF\n"),
            format!("{rank}dnnl_verbose,{time}.000000,exec,cpu,lrn,jit,undef,,,,8,{time}\n"),
            format!("{rank}vitrum[1:1] ddot(n=5) {time}.00ms 0.0{time} GFLOP/s a b threads=1\n"),
            format!("{rank}vitrum[1:1] own(n=5) {time}.00ms 2.00 GFLOP/s a b threads=1\n"),
        ]
        .concat()
    };
    let found = report(lines("[0] ", 1) + &lines("[1] ", 2) + &lines("", 4));
    for (rank, ms) in [("0", 4.0), ("1", 8.0)] {
        assert_near(&found["by_rank"][rank]["total_ms"], ms);
    }
    assert_near(&found["total_ms"], 28.0);
    assert_near(&found["by_routine"]["ddot"]["flops"], 30.0);
    assert_near(&found["by_routine"]["own"]["flops"], 14e6);
}

#[test]
fn a_cut_archive_gives_what_it_holds() {
    let archive = gzip(&sample("mkl-2026-c-threads.log"));
    let found = report(&archive[..archive.len() - 4]);
    assert_eq!(found["calls"], 240);
    assert!(found["warnings"].to_string().contains("compressed data of the log ends early"));
    assert!((1..240).contains(&summary(&archive[..archive.len() / 2]).calls()));
}
