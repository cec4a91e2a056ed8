//! The three timings, and what events cost.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use vitrum_gpu::{Queue, QueueOptions};
use vitrum_service::GpuTiming;

use super::kernels::Spin;
use crate::Verdict;
use crate::subject::{Ended, Subject, logging, skip_unless, take_records};

/// The ratio of two times. Rounds alternate, and the median of their ratios is taken, so that a
/// change of clock speed favours neither.
pub fn ratio(
    mut ours: impl FnMut() -> Result<Duration>,
    mut base: impl FnMut() -> Result<Duration>,
) -> Result<f64> {
    let mut ratios = Vec::new();
    for round in 0..11 {
        let early = if round % 2 == 0 { Some(base()?) } else { None };
        let time = ours()?;
        ratios.push(time.div_duration_f64(early.map_or_else(&mut base, Ok)?));
    }
    ratios.sort_by(f64::total_cmp);
    Ok(ratios[ratios.len() / 2])
}

pub fn judge(meets_target: bool, detail: String) -> Result<String> {
    if meets_target { Ok(detail) } else { Err(Ended(Verdict::Slow, detail).into()) }
}

fn mode(subject: &Subject, timing: GpuTiming, profiling: bool) -> Result<String> {
    let queue = Queue::with_options(subject.device, QueueOptions::default().profiling(profiling))?;
    let spin = Spin::new(&queue)?;
    take_records()?;
    let steps = if subject.is_simulated() { 100 } else { 500_000 };
    logging(timing, || Ok(spin.launch(&queue, steps).and_then(|()| queue.finish())?))?;

    let records = take_records()?;
    let [call] = &records[..] else { anyhow::bail!("the log has {records:?}") };
    let time = |key| call[key].as_u64().map(Duration::from_nanos);
    let (host, device) = (time("ns").context("it has no time")?, time("device_ns"));
    let has_events = timing == GpuTiming::Events || (timing == GpuTiming::Sync && profiling);
    let is_right = call["routine"] == "spin"
        && call["device"] == subject.device.name()
        && call["timing"] == timing.name()
        && device.is_some_and(|time| !time.is_zero()) == has_events
        // The two clocks need not agree exactly.
        && (timing != GpuTiming::Sync || device.is_none_or(|device| device < host * 2));
    ensure!(is_right, "the log has {call}");
    Ok(format!(
        "host {host:.2?}{}",
        device.map_or(String::new(), |it| format!(", device {it:.2?}"))
    ))
}

fn cost_of_events(subject: &Subject) -> Result<String> {
    const LAUNCHES: u32 = 500;
    skip_unless(subject.is_gpu(), "the host and this device share their cores")?;
    let (queue, spin) = (&subject.queue, Spin::new(&subject.queue)?);
    let each = |steps| {
        Ok(subject.time(|| (0..LAUNCHES).try_for_each(|_| spin.launch(queue, steps)))? / LAUNCHES)
    };
    let mut steps = 20_000;
    for _ in 0..4 {
        let scale = Duration::from_micros(100).div_duration_f64(each(steps)?);
        steps = (f64::from(steps) * scale).clamp(1.0, 1e7) as i32;
    }
    let percent =
        100.0 * (ratio(|| logging(GpuTiming::Events, || each(steps)), || each(steps))? - 1.0);
    let timed = take_records()?.iter().filter(|it| it["device_ns"].is_u64()).count();
    ensure!(timed == 11 * LAUNCHES as usize, "only {timed} launches were timed");
    judge(
        percent < 5.0,
        format!("{percent:+.1}% on kernels of {:.0?} (target: under 5%)", each(steps)?),
    )
}

pub fn check(subject: &Subject) {
    subject.check("timing none", || mode(subject, GpuTiming::None, true));
    subject.check("timing sync", || mode(subject, GpuTiming::Sync, false));
    subject.check("timing sync, with profiling", || mode(subject, GpuTiming::Sync, true));
    subject.check("timing events", || mode(subject, GpuTiming::Events, false));
    subject.check("cost of event timing", || cost_of_events(subject));
}
