//! The main table as CSV.

use std::io;

use super::printable;
use crate::Page;
use crate::view::Cell;

fn field(cell: &Cell) -> String {
    let Cell::Text(text) = cell else {
        return cell.number().map(|number| number.to_string()).unwrap_or_default();
    };
    // A spreadsheet would run these as formulas. The apostrophe is its sign for text.
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    [if is_formula { "'" } else { "" }, &printable(text)].concat()
}

impl Page<'_> {
    /// Writes every row of the main table, under a header.
    ///
    /// # Errors
    /// Those of `out`.
    pub fn write_csv(&self, out: impl io::Write) -> io::Result<()> {
        let (sheet, mut csv) = (self.main_sheet(), csv::Writer::from_writer(out));
        csv.write_record(sheet.columns.iter().map(|column| column.key))?;
        sheet.rows.iter().try_for_each(|row| csv.write_record(row.iter().map(field)))?;
        csv.flush()
    }
}
