//! The devices' part of `vitrum info`.

#[cfg(unix)]
use std::os::unix::process::CommandExt;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use vitrum_gpu::{Attribute, Description, Platform, devices, why_absent};
use vitrum_report::table;
use vitrum_selftest::{Outcome, Verdict};

/// Each platform that has no device, with the reason.
pub fn absent() -> impl Iterator<Item = (&'static str, &'static str)> {
    [Platform::Cuda, Platform::OpenCl]
        .into_iter()
        .filter_map(|it| Some((it.name(), why_absent(it)?)))
}

fn descriptions() -> impl Iterator<Item = &'static Description> {
    devices().iter().map(|device| device.description())
}

pub fn as_json() -> Value {
    let attribute = |(name, value): &(&'static str, Attribute)| match value {
        Attribute::Int(count) => (*name, json!(count)),
        text => (*name, json!(text.to_string())),
    };
    let device = |it: &Description| {
        json!({
            "name": it.name,
            "platform": it.platform.name(),
            "kind": it.kind,
            "isa": it.isa,
            "device_id": it.device_id,
            "client_id": it.client_id,
            "process_index": it.process_index,
            "user_string": it.user_string(),
            "debug_string": it.debug_string(),
            "attributes": it.attributes.iter().map(attribute).collect::<Value>(),
        })
    };
    descriptions().map(device).collect()
}

pub fn as_text() -> String {
    let row = |it: &Description| {
        let memory = match it.attribute("memory_bytes") {
            Some(&Attribute::Int(bytes)) => format!("{:.1} GiB", bytes as f64 / f64::from(1 << 30)),
            _ => String::new(),
        };
        let units = it.attribute("compute_units").map(ToString::to_string).unwrap_or_default();
        vec![
            it.name.clone(),
            it.client_id.to_string(),
            it.kind.clone(),
            it.isa.clone(),
            memory,
            units,
        ]
    };
    let list = table(&["device", "id", "kind", "isa", "memory", "units"], descriptions().map(row));
    absent()
        .fold(format!("{list}\n"), |text, (name, why)| format!("{text}no {name} device: {why}\n"))
}

/// Checks the named devices, or all of them. If `aloud`, prints each outcome as it comes.
pub fn check(names: &[String], aloud: bool) -> Result<Vec<Outcome>> {
    let chosen = match names {
        [] => devices().iter().collect(),
        _ => names.iter().map(|name| vitrum_gpu::device(name)).collect::<Result<Vec<_>, _>>()?,
    };
    let say = |line: String| _ = aloud.then(|| crate::print(line + "\n"));
    let mut outcomes = Vec::new();
    for device in chosen {
        let mut worker = Command::new(std::env::current_exe()?);
        // The name tells which Python environment has NVIDIA's wheels.
        #[cfg(unix)]
        worker.arg0(std::env::args_os().next().unwrap_or_default());
        worker.args(["check-worker", device.name()]);
        say(String::new());
        vitrum_selftest::run(device.name(), worker, &mut |outcome| {
            say(outcome.to_string());
            outcomes.push(outcome);
        })?;
    }
    let [ok, slow, skipped, failed] =
        [Verdict::Ok, Verdict::Slow, Verdict::Skipped, Verdict::Failed]
            .map(|it| count(&outcomes, it));
    let no_gpu = if devices().len() == 1 { "; there is no GPU to check" } else { "" };
    say(format!("\n{ok} ok, {slow} slow, {skipped} skipped, {failed} failed{no_gpu}"));
    Ok(outcomes)
}

fn count(outcomes: &[Outcome], verdict: Verdict) -> usize {
    outcomes.iter().filter(|it| it.verdict == verdict).count()
}

pub fn expect_no_failure(outcomes: &[Outcome]) -> Result<()> {
    let failed = count(outcomes, Verdict::Failed);
    ensure!(failed == 0, "{failed} of {} checks failed", outcomes.len());
    Ok(())
}
