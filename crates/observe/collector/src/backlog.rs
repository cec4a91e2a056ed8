//! Messages that have left their lanes and have yet to be read.
//!
//! Writing a record takes longer than a tiny call does. So a burst of calls waits here, in bounded
//! memory, and only a longer one has to go at the log's pace.

use std::collections::VecDeque;

const MOST_WORDS: usize = (32 << 20) / 8;

/// Some whole messages of one lane.
pub struct Batch {
    pub lane: u64,
    pub words: Vec<u64>,
    pub is_last: bool,
}

#[derive(Default)]
pub struct Backlog {
    batches: VecDeque<Batch>,
    words: usize,
}

impl Backlog {
    pub fn is_empty(&self) -> bool {
        self.batches.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.words > MOST_WORDS
    }

    pub fn push(&mut self, batch: Batch) {
        self.words += batch.words.len();
        self.batches.push_back(batch);
    }

    pub fn pop(&mut self) -> Option<Batch> {
        self.batches.pop_front().inspect(|batch| self.words -= batch.words.len())
    }
}
