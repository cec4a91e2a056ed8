//! The user's source on the page, with the time beside each line.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::printable;
use crate::view::{Cell, Line};
use crate::{Page, Script, script, time};

const MOST_FILES: usize = 12;
/// Of a longer file, only the lines near a call are shown.
const MOST_WHOLE_LINES: usize = 300;
const CONTEXT: u32 = 3;

/// One for each file, longest line first.
pub(super) fn sections(page: &Page) -> Markup {
    let mut files = indexmap::IndexMap::<_, BTreeMap<_, _>>::new();
    for line in &page.lines {
        if let Some((file, number)) = script::split(line.place) {
            files.entry(file).or_default().insert(number, line);
        }
    }
    html! { @for (file, lines) in files.iter().take(MOST_FILES) {
        @if let Some(script) = page.runs[0].scripts.get(*file) {
            section { h2 { (printable(file)) } div.scroll tabindex="0" { (listing(page, script, lines)) } }
        }
    } }
}

fn listing(page: &Page, script: &Script, lines: &BTreeMap<u32, &Line>) -> Markup {
    let is_near = |number: u32| {
        lines
            .range(number.saturating_sub(CONTEXT)..=number.saturating_add(CONTEXT))
            .next()
            .is_some()
    };
    let shown = script
        .0
        .iter()
        .filter(|&(&number, _)| script.0.len() <= MOST_WHOLE_LINES || is_near(number));
    let shown: Vec<_> = shown.collect();
    let longest = page.lines.first().map_or(0.0, |line| line.group.ns).max(1.0);
    html! {
        table.listing {
            thead { tr {
                @for title in ["time", page.whole.title(), "calls", "line"] { th.number scope="col" { (title) } }
                th scope="col" { "source" }
            } }
            tbody { @for (index, &(number, text)) in shown.iter().enumerate() {
                @if index > 0 && shown[index - 1].0 + 1 != *number { tr { td colspan="4" {} td.aside { "⋯" } } }
                @let line = lines.get(number);
                tr.called[line.is_some()] {
                    @if let Some(line) = line {
                        td.number { (time(line.group.ns)) }
                        td.number style=(format!("--bar:{:.1}%", 100.0 * line.group.ns / longest)) {
                            (Cell::Share(page.whole.share(line.group.ns)).shown())
                        }
                        td.number { (line.calls) }
                    } @else {
                        td colspan="3" {}
                    }
                    td.number.aside { (number) }
                    td.code title=[line.map(|it| format!("in {}", printable(it.function)))] {
                        code { (printable(text)) }
                        @if let Some(line) = line { span.aside { (printable(&line.explanation())) } }
                    }
                }
            } }
        }
    }
}
