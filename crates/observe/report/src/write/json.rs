//! The report as one JSON object. Keys are only ever added.

use std::io;

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::{Value, json};

use crate::view::{Cell, Imbalance, Sheet};
use crate::{By, Page, Summary};

impl Serialize for Cell {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Text(text) => text.serialize(serializer),
            Self::Count(count) => count.serialize(serializer),
            other => other.number().serialize(serializer),
        }
    }
}

/// A row, less its first few cells.
struct Row<'a>(&'a Sheet, &'a [Cell], usize);

impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let keys = self.0.columns.iter().map(|column| column.key);
        serializer.collect_map(keys.zip(self.1).skip(self.2))
    }
}

/// An object by name where one field tells the rows apart, and otherwise a list.
impl Serialize for Sheet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.by.len() > 1 {
            return serializer.collect_seq(self.rows.iter().map(|row| Row(self, row, 0)));
        }
        let named = self.rows.iter().filter(|row| row[0] != Cell::Unknown);
        serializer.collect_map(named.map(|row| (&row[0], Row(self, row, 1))))
    }
}

/// What there is to say of one run, beyond its tables.
fn facts(run: &Summary) -> [(&'static str, Value); 12] {
    let files = run.sources.iter().map(|it| {
        json!({
            "name": it.name, "calls": it.calls,
            "damaged_lines": it.damaged.count, "first_damaged_lines": it.damaged.first,
            "other_lines": it.other.count,
        })
    });
    let (misses, hits) = (run.created.total(), run.reused.total());
    let messages = run.remarks.sorted().into_iter().take(1000);
    [
        ("calls", run.calls().into()),
        ("total_ms", (run.ns() / 1e6).into()),
        ("queries", json!({"calls": run.queries.calls, "total_ms": run.queries.ns / 1e6})),
        ("damaged_lines", run.sources.iter().map(|it| it.damaged.count).sum::<u64>().into()),
        ("files", files.collect()),
        ("libraries", run.libraries.iter().map(|(name, _)| name).collect()),
        ("machine", json!(run.known_machine())),
        ("unfinished", json!(run.unfinished)),
        ("nonfinite", json!(run.nonfinite)),
        ("imbalance", json!(Imbalance::of(run))),
        (
            "creations",
            json!({"misses": misses.calls, "hits": hits.calls, "total_ms": (misses.ns + hits.ns) / 1e6}),
        ),
        (
            "messages",
            messages.map(|(text, it)| json!({"message": text, "count": it.calls})).collect(),
        ),
    ]
}

impl Serialize for Page<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        if let [before, after] = self.runs[..] {
            for (name, run) in [("before", before), ("after", after)] {
                map.serialize_entry(name, &facts(run).into_iter().collect::<Value>())?;
            }
            map.serialize_entry("change_ms", &((after.ns() - before.ns()) / 1e6))?;
        } else {
            facts(self.runs[0])
                .iter()
                .try_for_each(|(key, value)| map.serialize_entry(key, value))?;
            if let Some(run) = self.runs[0].known_run() {
                map.serialize_entry("program_ms", &(run.ns as f64 / 1e6))?;
                map.serialize_entry("headline", &self.headline)?;
            }
            map.serialize_entry("findings", &self.findings)?;
        }
        map.serialize_entry("warnings", &self.warnings())?;
        for (name, sheet) in By::NAMES.iter().zip(&self.sheets) {
            map.serialize_entry(&format!("by_{name}"), sheet)?;
        }
        if self.runs[0].chosen.is_some() {
            let sheet = self.main_sheet();
            let rows: Vec<_> = sheet.rows.iter().map(|row| Row(sheet, row, 0)).collect();
            map.serialize_entry("groups", &rows)?;
        }
        map.end()
    }
}

impl Page<'_> {
    /// Writes the whole report.
    ///
    /// # Errors
    /// Those of `out`.
    pub fn write_json(&self, mut out: impl io::Write) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut out, self)?;
        out.write_all(b"\n")
    }
}
