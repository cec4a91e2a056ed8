//! Stretches of time, from a group's first call to the end of its last.

/// How long at least one of them lasts, in nanoseconds.
pub(super) fn covered(spans: &[[u64; 2]]) -> f64 {
    let mut sorted = spans.to_vec();
    sorted.sort_unstable();
    let add = |(sum, reached): (f64, u64), [start, end]: [u64; 2]| {
        (sum + end.saturating_sub(start.max(reached)) as f64, reached.max(end))
    };
    sorted.into_iter().fold((0.0, 0), add).0
}

/// Whether they lie side by side for a good part of the time.
pub(super) fn overlap(spans: &[[u64; 2]]) -> bool {
    spans.iter().map(|[start, end]| (end - start) as f64).sum::<f64>() > 1.2 * covered(spans)
}
