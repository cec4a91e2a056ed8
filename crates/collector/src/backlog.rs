//! Messages that have left their lanes and have yet to reach the log.
//!
//! Formatting a record takes longer than a tiny call does. So a busy program's messages wait in a
//! temporary file, as they are, until it pauses or ends.

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::Write;
use std::os::unix::fs::FileExt;

use crate::channel::message::Buffers;
use crate::records::{Catalog, Transcript};
use crate::{Message, Outcome};

/// Some whole messages of one lane.
#[derive(Clone, Copy)]
pub struct Batch {
    pub lane: u64,
    pub is_last: bool,
}

pub struct Backlog<Log> {
    file: Option<File>,
    /// The batches in the file, with their offsets and their sizes in words.
    waiting: VecDeque<(Batch, u64, usize)>,
    transcripts: HashMap<u64, Transcript>,
    catalog: Catalog,
    log: Log,
    pub outcome: Outcome,
}

impl<Log: Write> Backlog<Log> {
    pub fn new(log: Log) -> Self {
        let (waiting, transcripts, catalog, outcome) = Default::default();
        Self { file: tempfile::tempfile().ok(), waiting, transcripts, catalog, log, outcome }
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn push(&mut self, batch: Batch, words: &[[u8; 8]]) {
        let end = self.waiting.back().map_or(0, |&(_, at, words)| at + 8 * words as u64);
        if self.file.as_ref().is_some_and(|it| it.write_all_at(words.as_flattened(), end).is_ok()) {
            return self.waiting.push_back((batch, end, words.len()));
        }
        // With no room to put them aside, the program has to go at the log's pace.
        while self.write_oldest() {}
        self.write(batch, words);
    }

    /// Logs one batch, if there is one.
    pub fn write_oldest(&mut self) -> bool {
        let (Some((batch, at, count)), Some(file)) = (self.waiting.pop_front(), &self.file) else {
            return false;
        };
        let mut words = vec![[0; 8]; count];
        match file.read_exact_at(words.as_flattened_mut(), at) {
            Ok(()) => self.write(batch, &words),
            Err(_) => self.outcome.lost += 1,
        }
        true
    }

    fn write(&mut self, batch: Batch, mut words: &[[u8; 8]]) {
        let (transcript, mut buffers) =
            (self.transcripts.entry(batch.lane).or_default(), Buffers::default());
        while let Some(message) =
            Message::read(|at| u64::from_le_bytes(words[at]), words.len(), &mut buffers)
        {
            self.outcome.lost += u64::from(transcript.add(&message, &mut self.catalog).is_none());
            words = &words[message.size().unwrap_or(words.len())..];
        }
        self.outcome.lost += u64::from(!words.is_empty());
        self.outcome.calls = self.catalog.calls;
        if batch.is_last {
            self.transcripts.remove(&batch.lane);
        }
        if self.outcome.error.is_none() {
            self.outcome.error = self.log.write_all(&self.catalog.lines).err();
        }
        self.catalog.lines.clear();
    }
}
