//! Calls on a GPU whose records wait for the device's events.
//!
//! vitrum announces each with an `unfinished` record, and logs it again when its work is done. The two may
//! come from different threads, and so in either order.

use std::collections::BTreeMap;

/// By the end of a record, which has its start, process and thread: the announcement, or `None` if the
/// call came first.
#[derive(Default)]
pub struct Queued(BTreeMap<String, Option<Vec<u8>>>);

impl Queued {
    /// Takes one of vitrum's own records, and gives it back unless it is an announcement.
    pub fn pass(&mut self, line: Vec<u8>) -> Option<Vec<u8>> {
        let text = str::from_utf8(&line).ok().filter(|it| it.contains(r#""timing":"events""#));
        let Some((_, key)) = text.and_then(|it| it.rsplit_once(r#""timestamp_ns":"#)) else {
            return Some(line);
        };
        let is_announcement = line.starts_with(br#"{"v":1,"event":"unfinished""#);
        if self.0.remove(key).is_none() {
            self.0.insert(key.to_owned(), is_announcement.then(|| line.clone()));
        }
        (!is_announcement).then_some(line)
    }

    /// The announcements that no call followed, in the order of their starts.
    pub fn unfinished(&mut self) -> impl Iterator<Item = Vec<u8>> + use<> {
        std::mem::take(&mut self.0).into_values().flatten()
    }
}
