//! The report in a terminal.

use comfy_table::{CellAlignment, Table, presets};

use super::fit::{self, wrapped};
use crate::view::{Cell, Sheet};
use crate::{By, Page, counted, time};

const FEWER_ROWS: usize = 8;
const MOST_FINDINGS: usize = 6;

/// Lays out rows under a header. Columns whose title starts with `>` are aligned to the right.
pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    let titles = header.iter().map(|title| printable(title.trim_start_matches('>')));
    table.load_style(presets::NOTHING).set_header(titles);
    table.add_rows(
        rows.into_iter().map(|row| row.iter().map(|it| printable(it)).collect::<Vec<_>>()),
    );
    for (column, title) in table.column_iter_mut().zip(header) {
        column.set_padding((0, 2));
        if title.starts_with('>') {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}

/// Text from a log must not drive the terminal, nor reorder what stands beside it.
pub fn printable(text: &str) -> String {
    let is_directional = |it| matches!(it, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace(|it: char| it.is_control() || is_directional(it), "\u{fffd}")
}

fn paragraph(lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    lines.into_iter().map(|line| wrapped(line.as_ref())).collect()
}

/// The header and the first rows of a sheet, as text.
fn cells(sheet: &Sheet, most_rows: usize) -> (Vec<String>, Vec<Vec<String>>) {
    let shown = sheet.shown_columns();
    let titles = shown.iter().map(|&index| sheet.columns[index]);
    let titles = titles.map(|it| [if it.is_text { "" } else { ">" }, it.title].concat());
    let rows = sheet.rows.iter().take(most_rows);
    let rows = rows.map(|row| shown.iter().map(|&index| row[index].shown()).collect());
    (titles.collect(), rows.collect())
}

/// With every column, however wide that is.
fn whole_sheet(sheet: &Sheet, most_rows: usize) -> String {
    let (titles, rows) = cells(sheet, most_rows);
    let text = table(&titles.iter().map(String::as_str).collect::<Vec<_>>(), rows);
    text + "\n" + &paragraph(sheet.remainder(most_rows))
}

impl Page<'_> {
    /// The report as plain text, with at most `rows` rows in its main table.
    pub fn text(&self, rows: usize) -> String {
        let headline = self.headline.iter().flat_map(|it| &it.sentences);
        let mut parts = vec![paragraph(headline)];
        match &self.work {
            Some(work) => parts.extend(self.tables_for_people(work, rows)),
            None => {
                let is_plain_diff = self.runs.len() > 1 && self.runs[0].chosen.is_none();
                let others: &[By] = if is_plain_diff { &[By::Routine] } else { &[] };
                let sheets = self.sheets_with(others).zip([rows, rows.min(FEWER_ROWS)]);
                parts.extend(sheets.map(|(sheet, rows)| whole_sheet(sheet, rows)));
            }
        }
        parts.push(paragraph(&self.totals));
        if !self.findings.is_empty() {
            let shown = if rows == usize::MAX { rows } else { MOST_FINDINGS };
            let findings = self.findings.iter().take(shown).map(|it| format!("- {}", it.message));
            let more = self.findings.len().saturating_sub(shown);
            let more = (more > 0)
                .then(|| format!("and {} with less at stake", counted(more as u64, "finding")));
            parts.push("Findings:\n".to_owned() + &paragraph(findings.chain(more)));
        }
        parts.push(paragraph(self.notes.iter().chain(&self.warnings())));
        // Last, which in a terminal is what stays in sight.
        parts.push(paragraph(self.alerts.iter().map(|alert| format!("!! {alert}"))));
        parts.retain(|part| !part.is_empty());
        parts.join("\n")
    }

    fn tables_for_people(&self, work: &Sheet, rows: usize) -> Vec<String> {
        let fewer = if rows == usize::MAX { rows } else { rows.min(FEWER_ROWS) };
        let others = if self.lines.is_empty() {
            &[By::Caller, By::Rank, By::Device][..]
        } else {
            &[By::Rank, By::Device]
        };
        let others =
            others.iter().map(|&by| &self.sheets[by as usize]).filter(|it| it.is_telling());
        // Lines take two rows each, and push the shapes down.
        let rows = if self.lines.is_empty() || rows != Self::ROWS { rows } else { rows / 2 };
        let tables = [self.line_table(rows), self.short_sheet(work, rows)];
        tables.into_iter().chain(others.map(|it| self.short_sheet(it, fewer))).collect()
    }

    /// How many of the rows with these times to show. Only a request for all gets those too small to matter.
    fn rows_to_show(&self, times: impl Iterator<Item = f64>, rows: usize) -> usize {
        times.take(rows).take_while(|&ns| rows == usize::MAX || self.is_worth_a_row(ns)).count()
    }

    fn short_sheet(&self, sheet: &Sheet, rows: usize) -> String {
        let Some(time_at) = sheet.columns.iter().position(|it| it.key == "total_ms") else {
            return String::new();
        };
        let times = sheet.rows.iter().map(|row| row[time_at].number().unwrap_or(0.0) * 1e6);
        let shown = self.rows_to_show(times, rows).max(1);
        if sheet.rows.is_empty() {
            return String::new();
        }
        let (titles, rows) = cells(sheet, shown);
        fit::fitted_table(titles, rows, &[">mean", ">threads"]) + &paragraph(sheet.remainder(shown))
    }

    fn line_table(&self, rows: usize) -> String {
        const LABEL_WIDTH: usize = 30;
        let shown = self.rows_to_show(self.lines.iter().map(|line| line.group.ns), rows);
        let (shown, rest) = self.lines.split_at(shown);
        if shown.is_empty() {
            return String::new();
        }
        let rows = shown.iter().flat_map(|line| {
            let (ns, explanation) = (line.group.ns, line.explanation());
            let figures =
                [Cell::Time(ns), Cell::Share(self.whole.share(ns)), Cell::Count(line.calls)];
            let mut first = vec![fit::ending(&line.label, LABEL_WIDTH)];
            first.extend(figures.iter().map(Cell::shown));
            let mut texts =
                [line.source.to_owned(), explanation].into_iter().filter(|it| !it.is_empty());
            first.push(texts.next().unwrap_or_default());
            let second = texts
                .next()
                .map(|text| [vec![String::new(); 4], vec![format!("└ {text}")]].concat());
            [first].into_iter().chain(second)
        });
        let titles = ["line", ">time", &format!(">{}", self.whole.title()), ">calls", "source"];
        let more = (!rest.is_empty()).then(|| {
            let ns = rest.iter().map(|line| line.group.ns).sum();
            format!("and {}: {}", counted(rest.len() as u64, "more line"), time(ns))
        });
        fit::fitted_table(titles.map(String::from).into(), rows.collect(), &[]) + &paragraph(more)
    }
}
