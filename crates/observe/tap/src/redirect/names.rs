//! The names of all routines, sorted at build time so that a process starts with nothing to parse.

use std::ffi::CStr;

#[derive(Clone, Copy)]
pub struct Name {
    /// The id of its `Symbol`.
    pub symbol: u16,
    pub vouched_by: u16,
    start: u32,
}

include!(concat!(env!("OUT_DIR"), "/names.rs"));

impl Name {
    /// `text` is asked for only if some name has this hash.
    pub fn find<'a>(hash: u32, text: impl Fn() -> &'a CStr) -> Option<Self> {
        let first = HASHES.partition_point(|&known| known < hash & !1);
        let alike = (first..HASHES.len()).take_while(|&at| HASHES[at] == hash & !1);
        alike.map(|at| NAMES[at]).find(|name| name.text() == text())
    }

    pub fn of(symbol: u32) -> Option<Self> {
        NAMES.iter().copied().find(|name| u32::from(name.symbol) == symbol)
    }

    pub fn text(self) -> &'static CStr {
        CStr::from_bytes_until_nul(&TEXT.as_bytes()[self.start as usize..]).unwrap_or_default()
    }
}
