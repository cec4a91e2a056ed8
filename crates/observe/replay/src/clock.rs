//! Times a call.

use std::time::{Duration, Instant};

/// The median time of `call`, in nanoseconds, over about `budget`.
pub fn median_ns(budget: Duration, mut call: impl FnMut()) -> f64 {
    median_of(budget, |calls| {
        let start = Instant::now();
        (0..calls).for_each(|_| call());
        start.elapsed()
    })
}

/// The same for a call that spoils its inputs. The time that `restore` takes is left out.
pub(crate) fn median_restoring_ns<T>(
    budget: Duration,
    state: &mut T,
    restore: impl Fn(&mut T),
    call: impl Fn(&mut T),
) -> f64 {
    let clock = (0..100).map(|_| Instant::now().elapsed()).min().unwrap_or_default();
    median_of(budget, |calls| {
        let times = (0..calls).map(|_| {
            restore(state);
            let start = Instant::now();
            call(state);
            start.elapsed().saturating_sub(clock).max(Duration::from_nanos(1))
        });
        times.sum()
    })
}

fn median_of(budget: Duration, mut batch: impl FnMut(u32) -> Duration) -> f64 {
    /// Long enough that reading the clock does not count.
    const SAMPLE: Duration = Duration::from_micros(200);
    /// Long enough that warming up does not count.
    const LONG: Duration = Duration::from_secs(1);
    let first = batch(1);
    if first > LONG {
        return first.as_nanos() as f64;
    }
    // The deadline is for calls that are far shorter than what has to be done between them.
    let (began, mut calls) = (Instant::now(), 1);
    while batch(calls) < SAMPLE && began.elapsed() < budget {
        calls *= 2;
    }
    let (began, mut samples) = (Instant::now(), Vec::new());
    while samples.is_empty() || began.elapsed() < budget {
        samples.push(batch(calls));
    }
    samples.sort();
    samples[samples.len() / 2].as_nanos() as f64 / f64::from(calls)
}
