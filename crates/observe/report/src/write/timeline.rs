//! When each line or routine made its calls, on the page.

use maud::{Markup, html};

use super::printable;
use crate::summary::Bar;
use crate::{Page, time};

const MOST_TRACKS: usize = 16;
const TICKS: u32 = 4;

/// Those with the most time, in the order of their first calls.
fn tracks<'a>(page: &'a Page) -> Vec<(&'a str, Vec<Bar>)> {
    let [run] = page.runs[..] else { return Vec::new() };
    let total = |bars: &[Bar]| bars.iter().map(|bar| bar.ns).sum::<f64>();
    let mut tracks: Vec<_> = run.activity.tracks().collect();
    tracks.sort_by(|x, y| total(&y.1).total_cmp(&total(&x.1)).then(x.0.cmp(y.0)));
    tracks.truncate(MOST_TRACKS);
    tracks.retain(|(_, bars)| page.is_worth_a_row(total(bars)));
    for (name, _) in &mut tracks {
        *name = page.lines.iter().find(|line| line.place == *name).map_or(name, |it| &it.label);
    }
    tracks.sort_by_key(|(_, bars)| bars.first().map(|bar| bar.span_ns));
    tracks
}

pub(super) fn section(page: &Page) -> Markup {
    let (tracks, run) = (tracks(page), page.runs[0].known_run());
    let run = run.map(|it| [it.timestamp_ns, it.timestamp_ns.saturating_add(it.ns)]);
    let ends = tracks.iter().flat_map(|(_, bars)| bars).map(|bar| bar.span_ns).chain(run).flatten();
    let (Some(first), Some(last), false) = (ends.clone().min(), ends.max(), tracks.is_empty())
    else {
        return html! {};
    };
    let length = (last - first).max(1) as f64;
    let bar = |&Bar { span_ns, ns }: &Bar| {
        let [start, end] = span_ns.map(|it| (it - first) as f64);
        let [left, width] = [start, end - start].map(|it| 100.0 * it / length);
        let opacity = 0.15 + 0.85 * (ns / (end - start).max(1.0)).min(1.0);
        let style = format!("left:{left:.2}%;width:{width:.2}%;opacity:{opacity:.2}");
        let title = format!("{} in calls, from {} to {}", time(ns), time(start), time(end));
        html! { i style=(style) title=(title) {} }
    };
    let ticks = (0..=TICKS).map(|tick| time(length * f64::from(tick) / f64::from(TICKS)));
    html! {
        section {
            h2 { "Timeline" }
            div.timeline #timeline {
                @for (label, bars) in &tracks {
                    div { (printable(label)) }
                    div.track { @for it in bars { (bar(it)) } }
                }
                div {}
                div.axis { @for tick in ticks { span { (tick) } } }
            }
            p.total { "Short calls share a bar, which is paler the less of its time was in them." }
        }
    }
}
