//! The user's source files: their names, their languages and their text.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use crate::library;

/// A longer file is generated, and no one reads it.
const MAX_BYTES: u64 = 4 << 20;
const MAX_LINE_BYTES: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    Python,
    /// C, C++, Fortran and all else that calls the routines by their own names.
    Native,
}

impl Language {
    /// That of a file whose ending tells it.
    pub fn of(file: &str) -> Option<Self> {
        match &*file.rsplit_once('.')?.1.to_ascii_lowercase() {
            "py" | "pyw" => Some(Self::Python),
            "c" | "h" | "cc" | "cpp" | "cxx" | "hh" | "hpp" | "cu" | "rs" | "f" | "for" | "f77"
            | "f90" | "f95" | "f03" | "f08" => Some(Self::Native),
            _ => None,
        }
    }
}

/// A file's path, or for a cell of IPython or Jupyter a name that says so.
pub(crate) fn name(file: &str) -> Cow<'_, str> {
    let numbered =
        || Some(format!("Cell In[{}]", file.strip_prefix("<ipython-input-")?.split('-').next()?));
    // A kernel names each cell by a hash of its text, and keeps its number to itself.
    let hashed = || {
        let (folder, hash) = file.strip_suffix(".py")?.rsplit_once('/')?;
        let is_cell = hash.parse::<u64>().is_ok() && folder.contains("/ipykernel_");
        is_cell.then(|| format!("Cell {hash}"))
    };
    numbered().or_else(hashed).map_or(file.into(), Cow::Owned)
}

/// The file and the line in `FILE:LINE`.
pub(crate) fn split(place: &str) -> Option<(&str, u32)> {
    let (file, line) = place.rsplit_once(':')?;
    Some((file, line.parse().ok()?))
}

/// The lines of a file that are known, by number.
#[derive(Debug, Default)]
pub struct Script(pub(crate) BTreeMap<u32, String>);

impl Script {
    /// Reads a whole file, if it is text of a sensible size.
    pub fn read(file: &str) -> Option<Self> {
        let found = Path::new(file).metadata().ok().filter(|_| Path::new(file).is_absolute())?;
        (found.is_file() && found.len() <= MAX_BYTES).then_some(())?;
        let bytes = std::fs::read(file).ok().filter(|bytes| !bytes.contains(&0))?;
        let (text, mut script) = (String::from_utf8_lossy(&bytes), Self::default());
        // Python and C compilers take a lone carriage return for a line end.
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let lines = text.trim_start_matches('\u{feff}').lines();
        (1..).zip(lines).for_each(|(number, line)| script.insert(number, line));
        Some(script)
    }

    pub(crate) fn insert(&mut self, line: u32, text: &str) {
        let text = text.trim_end().replace('\t', "    ");
        self.0.insert(line, text[..text.floor_char_boundary(MAX_LINE_BYTES)].to_owned());
    }

    pub(crate) fn line(&self, number: u32) -> Option<&str> {
        self.0.get(&number).map(String::as_str)
    }

    /// The `source` record of one of its lines, as JSON Lines with the line end.
    pub fn record(&self, file: &str, line: u32) -> Option<String> {
        let text = self.line(line)?;
        Some(crate::record::line("source", |record| {
            record.put("file", file).count("line", line.into()).put("text", text);
            library::identity(Path::new(file)).map(|it| record.put("identity", &*it));
        }))
    }

    /// Adds the other lines of its file. A log may be old or from elsewhere, and must not be able to put
    /// this machine's files in a report. So the file has to be the very one that the log quotes.
    pub(crate) fn complete(&mut self, file: &str, identity: &str) {
        if library::identity(Path::new(file)).is_none_or(|it| it != identity) {
            return;
        }
        let agrees = |whole: &Self| {
            self.0.values().any(|text| !text.is_empty())
                && self.0.iter().all(|(&number, text)| whole.line(number) == Some(text))
        };
        if let Some(whole) = Language::of(file).and_then(|_| Self::read(file)).filter(agrees) {
            *self = whole;
        }
    }
}
