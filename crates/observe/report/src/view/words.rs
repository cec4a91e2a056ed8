//! Numbers in sentences.

/// A time, in the unit that suits it.
pub fn time(ns: f64) -> String {
    let units = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")];
    // What would round up to 1000.0 takes the next unit.
    match units.into_iter().find(|(scale, _)| ns >= scale * 0.999_95) {
        Some((scale, "s")) => format!("{:.2}s", ns / scale),
        Some((scale, unit)) => format!("{:.1}{unit}", ns / scale),
        None => format!("{ns:.0}ns"),
    }
}

/// `1 call`, `2 calls`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `1.2ms (40% of the time)`.
pub(super) fn cost(ns: f64, total_ns: f64) -> String {
    let percent = if total_ns > 0.0 { 100.0 * ns / total_ns } else { 0.0 };
    format!("{} ({percent:.*}% of the time)", time(ns), usize::from(percent < 10.0))
}

/// A key's fields as one phrase.
pub(super) fn phrase(key: &str) -> String {
    key.replace('\n', " ").trim_end().to_owned()
}
