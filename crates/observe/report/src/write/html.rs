//! The report as one page, which needs no other file. The templates escape all text.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{listing, plot, printable, timeline};
use crate::view::{Cell, Sheet};
use crate::{By, Page, counted, time};

/// Browsers grow slow beyond this.
const MOST_ROWS: usize = 1000;
/// Whatever a log holds, the page can reach nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

impl Page<'_> {
    /// The page.
    pub fn html(&self) -> String {
        let names = self.runs.iter().flat_map(|run| &run.sources).map(|source| &*source.name);
        let names = printable(&names.collect::<Vec<_>>().join(if self.runs.len() > 1 {
            " → "
        } else {
            ", "
        }));
        let notes = [self.notes.clone(), self.warnings()].concat();
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    title { "vitrum report: " (names) }
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body {
                    header { h1 { "vitrum report" } p { (names) (self.setting()) } }
                    @for alert in &self.alerts { p.alert role="alert" { (printable(alert)) } }
                    @if self.runs.iter().all(|run| run.calls() == 0) {
                        p.alert { "There is no call to report." }
                    } @else {
                        (self.headline())
                        (self.overview())
                        (timeline::section(self))
                        (listing::sections(self))
                    }
                    @if let Some(work) = self.work.as_ref().filter(|it| !it.rows.is_empty()) { (table(work, "work")) }
                    @for sheet in self.sheets_with(&By::ALL) { (table(sheet, sheet.noun())) }
                    @if !notes.is_empty() {
                        section { h2 { "Notes" } ul { @for note in &notes { li { (printable(note)) } } } }
                    }
                    script { (PreEscaped(include_str!("page.js"))) }
                }
            }
        };
        page.into_string() + "\n"
    }

    /// The libraries and the machine.
    fn setting(&self) -> String {
        let libraries = self.runs.iter().flat_map(|run| run.libraries.iter().take(4));
        let machine = self
            .machine
            .iter()
            .map(|it| format!("{} of {}", counted(it.cores.into(), "core"), it.cpu));
        let parts = libraries.map(|(name, _)| name.to_owned()).chain(machine);
        parts.map(|part| format!(" · {}", printable(&part))).collect()
    }

    fn headline(&self) -> Markup {
        let Some(headline) = &self.headline else { return html! {} };
        let class = |words: &str| match words {
            "in vitrum" => "vitrum",
            "elsewhere" => "elsewhere",
            _ => "library",
        };
        html! {
            section #headline {
                @for (index, sentence) in headline.sentences.iter().enumerate() {
                    p.total[index > 0] { (printable(sentence)) }
                }
                div.split aria-hidden="true" {
                    @for (words, ms) in headline.parts() {
                        div class=(class(&words)) style={ "flex-grow:" (ms * 1e3) } { span { (printable(&words)) } }
                    }
                }
            }
        }
    }

    fn overview(&self) -> Markup {
        let total = self.runs[0].total();
        let of_limit = self.machine.as_ref().and_then(|machine| total.load.of_limit(machine));
        let figures = [
            Some((total.calls.to_string(), "calls")),
            Some((time(total.ns), "in calls")),
            total.gflops().map(|rate| (Cell::Rate(rate).shown(), "GFLOP/s")),
            of_limit.map(|share| (Cell::Share(share).shown(), "of limit")),
        ];
        let roofline = self.machine.as_ref().and_then(|it| plot::roofline(it, &self.points(it)));
        html! {
            div.overview {
                section {
                    @if self.runs.len() == 1 {
                        dl { @for (value, name) in figures.iter().flatten() { div { dd { (value) } dt { (name) } } } }
                    }
                    @for line in &self.totals { p.total { (printable(line)) } }
                    @if !self.findings.is_empty() {
                        h2 { "Findings" }
                        ul.findings { @for finding in &self.findings { li { (with_code(&printable(&finding.message))) } } }
                    }
                }
                @if let Some(roofline) = roofline { section { h2 { "Roofline" } (roofline) } }
            }
        }
    }
}

/// Sets what stands between backquotes as code.
fn with_code(sentence: &str) -> Markup {
    html! { @for (index, part) in sentence.split('`').enumerate() {
        @if index % 2 == 1 { code { (part) } } @else { (part) }
    } }
}

fn table(sheet: &Sheet, noun: &str) -> Markup {
    let shown = sheet.shown_columns();
    let bar = |cell: &Cell| match cell {
        Cell::Share(share) => Some(format!("--bar:{:.1}%", 100.0 * share.min(1.0))),
        _ => None,
    };
    html! {
        section {
            h2 { "By " (noun) }
            div.scroll tabindex="0" {
                table id=(noun) {
                    thead { tr { @for column in shown.iter().map(|&index| sheet.columns[index]) {
                        th.number[!column.is_text] scope="col" aria-sort=[(column.key == "total_ms").then_some("descending")] {
                            button type="button" { (column.title) }
                        }
                    } } }
                    tbody { @for row in sheet.rows.iter().take(MOST_ROWS) {
                        tr { @for &index in &shown {
                            @let cell = &row[index];
                            td.number[!sheet.columns[index].is_text] data-value=[cell.number()] style=[bar(cell)] {
                                (printable(&cell.shown()))
                            }
                        } }
                    } }
                }
            }
            @if let Some(remainder) = sheet.remainder(MOST_ROWS) { p.total { (remainder) } }
        }
    }
}
