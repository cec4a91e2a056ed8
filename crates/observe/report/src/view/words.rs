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

/// `a, b and c`.
pub(super) fn listed(items: impl IntoIterator<Item = String>) -> String {
    match &items.into_iter().collect::<Vec<_>>()[..] {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        few => few.concat(),
    }
}

/// A key's fields as one phrase.
pub(super) fn phrase(key: &str) -> String {
    key.replace('\n', " ").trim_end().to_owned()
}
