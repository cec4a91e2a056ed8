//! From a log's bytes to a report.

mod findings;
mod formats;
mod fuzz;
mod lines;
mod readers;
mod saved;
mod tables;
mod variants;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use vitrum_report::{Page, Summary};

const MACHINE: &str = "{\"v\":1,\"event\":\"machine\",\"cpu\":\"Test CPU\",\"cores\":4,\"f64_gflops\":50,\"memory_gbs\":10}\n";

fn sample_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/logs")
}

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(sample_folder().join(name)).unwrap()
}

/// The samples that are in UTF-8, by name.
fn samples() -> Vec<(String, String)> {
    let names = std::fs::read_dir(sample_folder())
        .unwrap()
        .map(|it| it.unwrap().file_name().into_string().unwrap());
    let texts =
        names.filter_map(|name| Some((name.clone(), String::from_utf8(sample(&name)).ok()?)));
    let mut all: Vec<_> = texts.filter(|(name, _)| name.ends_with(".log")).collect();
    all.sort();
    all
}

fn summary(log: impl AsRef<[u8]>) -> Summary {
    read_log(log.as_ref()).unwrap()
}

fn page_json(page: &Page) -> Value {
    let mut bytes = Vec::new();
    page.write_json(&mut bytes).unwrap();
    serde_json::from_slice(&bytes).unwrap()
}

fn report(log: impl AsRef<[u8]>) -> Value {
    page_json(&Page::of(&summary(log)))
}

/// Lines, with one space between words, and each sentence on one.
fn squeezed(text: &str) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for line in text.lines() {
        let words = line.split_whitespace().collect::<Vec<_>>().join(" ");
        match lines.last_mut().filter(|_| line.starts_with("  ") && !line.starts_with("   ")) {
            Some(sentence) => *sentence += &format!(" {words}"),
            None => lines.push(words),
        }
    }
    lines
}

fn text(log: impl AsRef<[u8]>) -> Vec<String> {
    squeezed(&Page::of(&summary(log)).text(Page::ROWS))
}

#[track_caller]
fn assert_has(lines: &[String], wanted: &str) {
    assert!(lines.iter().any(|line| line.contains(wanted)), "{wanted}\nis not in {lines:#?}");
}

#[track_caller]
fn assert_near(found: &Value, wanted: f64) {
    assert!(
        found.as_f64().is_some_and(|it| (it - wanted).abs() <= 1e-9 * wanted),
        "{found} is not {wanted}"
    );
}

/// A line of JSON Lines: a call of `dgemm` with these keys changed.
fn call(changes: Value) -> String {
    let mut record = json!({
        "v": 1, "event": "call", "routine": "dgemm", "impl": "jit", "isa": "avx2", "device": "cpu",
        "args": {"layout": "row", "transa": "N", "transb": "T", "m": 100, "n": 20, "k": 30},
        "threads": 1, "ns": 4000, "flops": 120_000, "bytes": 44_800, "pid": 7, "tid": 8,
    });
    record.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    // In the order in which vitrum writes them.
    let event = record.as_object_mut().unwrap().remove("event").unwrap();
    record.as_object_mut().unwrap().remove("v");
    format!("{{\"v\":1,\"event\":{event},{}\n", &record.to_string()[1..])
}

fn read_log(log: impl std::io::Read) -> std::io::Result<Summary> {
    let mut summary = Summary::default();
    summary.read("the log", log).map(|()| summary)
}
