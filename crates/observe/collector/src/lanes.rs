//! Finds a run's lanes and drains them.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use vitrum_channel::{Hub, Message, Reader, Writer};

use crate::backlog::Batch;

/// The longest that a sealed message stays in its lane, and a lane after its process has ended.
pub const PATIENCE: Duration = Duration::from_millis(50);

pub struct Lanes<'a> {
    hub: &'a Hub,
    /// That of a run that this command is itself a part of, which gets a copy of every message.
    outer: Option<&'a Hub>,
    readers: BTreeMap<u64, (Reader, Option<Writer<'a>>)>,
    known: u64,
    swept: Instant,
    pub damaged: u64,
}

/// After a panic too, the program must not be left waiting.
impl Drop for Lanes<'_> {
    fn drop(&mut self) {
        self.hub.close();
    }
}

impl<'a> Lanes<'a> {
    pub fn new(hub: &'a Hub, outer: Option<&'a Hub>) -> Self {
        Self { hub, outer, readers: BTreeMap::new(), known: 0, swept: Instant::now(), damaged: 0 }
    }

    fn relay(&self) -> Option<Writer<'a>> {
        let outer = self.outer?;
        // SAFETY: the command's children never come here.
        unsafe { Writer::new(outer) }.inspect_err(|_| outer.count_lost()).ok()
    }

    /// Opens the new lanes, and says how many it could not. Those are tried again next time.
    pub fn find_new(&mut self) -> u64 {
        let ready = self.hub.lanes_ready();
        if ready == self.known {
            return 0;
        }
        let Ok(entries) = self.hub.folder().read_dir() else {
            return ready.wrapping_sub(self.known);
        };
        let mut unopened = 0;
        for entry in entries.flatten() {
            let number = entry.file_name().to_str().and_then(|name| name.parse().ok());
            if let Some(number) = number.filter(|number| !self.readers.contains_key(number)) {
                match Reader::open(entry.path()) {
                    Ok(reader) => _ = self.readers.insert(number, (reader, self.relay())),
                    Err(_) => unopened += 1,
                }
            }
        }
        if unopened == 0 {
            self.known = ready;
        }
        unopened
    }

    /// Takes what each lane has sealed, and all of a lane that is no longer written to.
    pub fn drain(&mut self, is_closed: bool, mut take: impl FnMut(Batch)) {
        let sweep = self.swept.elapsed() > PATIENCE;
        if sweep {
            self.swept = Instant::now();
        }
        self.readers.retain(|&lane, (reader, relay)| {
            let is_last = is_closed || sweep && reader.is_deserted();
            let words = if is_last { reader.finish() } else { reader.take() };
            self.damaged += std::mem::take(&mut reader.damaged);
            let mut rest = &words[..];
            while let Some(relay) = relay.as_mut()
                && let Some(message) = Message::take(&mut rest)
            {
                relay.append(&message);
                relay.seal([]);
            }
            if is_last || !words.is_empty() {
                take(Batch { lane, words, is_last });
            }
            !is_last
        });
    }
}
