//! The report in a terminal.

use comfy_table::{CellAlignment, Table, presets};

use crate::view::Sheet;
use crate::{By, Page};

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
    lines.into_iter().map(|line| printable(line.as_ref()) + "\n").collect()
}

fn sheet(sheet: &Sheet, most_rows: usize) -> String {
    let shown = sheet.shown_columns();
    let titles = shown.iter().map(|&index| sheet.columns[index]);
    let titles: Vec<_> =
        titles.map(|it| [if it.is_text { "" } else { ">" }, it.title].concat()).collect();
    let rows = sheet.rows.iter().take(most_rows);
    let rows = rows.map(|row| shown.iter().map(|&index| row[index].shown()).collect());
    let text = table(&titles.iter().map(String::as_str).collect::<Vec<_>>(), rows);
    text + "\n" + &paragraph(sheet.remainder(most_rows))
}

impl Page<'_> {
    /// The report as plain text, with at most `rows` rows in its main table.
    pub fn text(&self, rows: usize) -> String {
        const FEWER_ROWS: usize = 8;
        let others: &[By] = match (self.runs[0].chosen, self.runs.len()) {
            (Some(_), _) => &[],
            (None, 1) => &[By::Caller, By::Rank, By::Device],
            (None, _) => &[By::Routine],
        };
        let sheets = self.sheets_with(others).enumerate();
        let mut parts: Vec<_> = sheets
            .map(|(index, it)| sheet(it, if index == 0 { rows } else { rows.min(FEWER_ROWS) }))
            .collect();
        parts.push(paragraph(&self.totals));
        if !self.findings.is_empty() {
            let findings = self.findings.iter().map(|finding| format!("- {}", finding.message));
            parts.push("Findings:\n".to_owned() + &paragraph(findings));
        }
        parts.push(paragraph(self.notes.iter().chain(&self.warnings())));
        // Last, which in a terminal is what stays in sight.
        parts.push(paragraph(self.alerts.iter().map(|alert| format!("!! {alert}"))));
        parts.retain(|part| !part.is_empty());
        parts.join("\n")
    }
}
