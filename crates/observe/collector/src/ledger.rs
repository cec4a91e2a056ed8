//! Adds messages up before they reach the summary, which takes far longer over each.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use foldhash::HashMap;
use vitrum_channel::{Kind, Message, Tally, Traits};
use vitrum_report::{Calls, Live, Summary};

use crate::backlog::Batch;
use crate::catalog::Catalog;
use crate::journal::{Form, Journal};
use crate::queued::Queued;
use crate::transcript::{Context, Transcript};

/// With more sums than this, all are handed to the summary.
const MOST_SUMS: usize = 16_384;

pub struct Ledger<'a> {
    pub journal: Journal<'a>,
    pub saw_a_call: bool,
    /// Messages that made no sense.
    pub lost: u64,
    transcripts: HashMap<u64, Transcript>,
    catalog: Catalog,
    sums: HashMap<Key, Sum>,
    queued: Queued,
    live: Live,
}

/// The thread, the fingerprint, LAPACK's `info`, a long call's start, and then the depth, traits, method and threads.
type Key = (u64, u64, u64, u64, (u8, Traits, u16, u32));

/// Calls that a report does not tell apart.
struct Sum {
    context: Context,
    tally: Tally,
    /// The arguments of one of them: the latest that was logged.
    words: Vec<u64>,
    text: Vec<u8>,
    form: Option<Form>,
}

impl<'a> Ledger<'a> {
    pub fn new(journal: Journal<'a>) -> Self {
        let (transcripts, catalog, sums, queued, live) = Default::default();
        Self { journal, saw_a_call: false, lost: 0, transcripts, catalog, sums, queued, live }
    }

    pub fn read(&mut self, batch: &Batch) {
        let mut transcript = self.transcripts.remove(&batch.lane).unwrap_or_default();
        let mut words = &batch.words[..];
        while let Some(message) = Message::take(&mut words) {
            self.lost += u64::from(self.add(&message, &mut transcript).is_none());
        }
        self.lost += u64::from(!words.is_empty());
        if !batch.is_last {
            self.transcripts.insert(batch.lane, transcript);
        }
        self.journal.flush();
    }

    /// Gives up on the GPUs' calls that are still queued.
    pub fn close(&mut self) {
        for line in self.queued.unfinished() {
            self.saw_a_call = true;
            self.add_line(&line);
        }
        self.journal.flush();
    }

    /// Takes a record that is JSON already, with its line end.
    pub fn add_line(&mut self, line: &[u8]) {
        self.live.add_line(line);
        self.journal.write_line(line);
    }

    fn add(&mut self, message: &Message, transcript: &mut Transcript) -> Option<()> {
        match message.kind {
            Kind::Thread => transcript.change_thread(message, &mut self.catalog),
            Kind::Site | Kind::Library => {
                match message.kind {
                    Kind::Site => transcript.define_site(message, &mut self.catalog)?,
                    _ => self.catalog.mention(Path::new(OsStr::from_bytes(message.text))),
                }
                for record in std::mem::take(&mut self.catalog.records) {
                    self.add_line(record.as_bytes());
                }
                Some(())
            }
            Kind::Method => transcript.define_method(message),
            Kind::Line => {
                let (line, is_call) = crate::journal::amended(message, transcript.thread)?;
                self.saw_a_call |= is_call;
                self.queued.pass(line).inspect(|line| self.add_line(line));
                Some(())
            }
            Kind::Nonfinite => {
                let [operand, stage, value] = message.parts().map(|it| str::from_utf8(it).ok());
                let (found, context) = ([operand?, stage?, value?], transcript.context(message)?);
                context.describe(message, |call| {
                    self.live.add_nonfinite(call, found);
                    self.journal.write_nonfinite(call, found, &context);
                })
            }
            Kind::Calls | Kind::Operations => {
                if message.tally.count > 0 {
                    self.add_calls(message, transcript)?;
                }
                if message.tally.is_flying {
                    self.add_unfinished(message, transcript)?;
                }
                Some(())
            }
        }
    }

    fn add_calls(&mut self, message: &Message, transcript: &Transcript) -> Option<()> {
        if self.sums.len() >= MOST_SUMS {
            self.hand_over();
        }
        self.saw_a_call = true;
        let Tally { count, ps, least_ps, most_ps, start, depth, method, threads, .. } =
            message.tally;
        let args =
            transcript.site(message).and_then(|site| site.signature.as_ref()?.args(message.words));
        let info = args.map_or(0, |args| args.info());
        let Tally { first, last, traits, fingerprint, .. } = message.tally;
        let apart = if most_ps >= Tally::APART_PS { first } else { 0 };
        let key =
            (transcript.thread.serial, fingerprint, info, apart, (depth, traits, method, threads));
        let sum = match self.sums.entry(key) {
            std::collections::hash_map::Entry::Occupied(known) => known.into_mut(),
            std::collections::hash_map::Entry::Vacant(place) => place.insert(Sum {
                context: transcript.context(message)?,
                tally: Tally { count: 0, ps: 0, start: 0, ..message.tally },
                words: message.words.into(),
                text: message.text.into(),
                form: None,
            }),
        };
        let total = &mut sum.tally;
        (total.count, total.ps) = (total.count.saturating_add(count), total.ps.saturating_add(ps));
        (total.least_ps, total.most_ps) =
            (total.least_ps.min(least_ps), total.most_ps.max(most_ps));
        (total.first, total.last) = (total.first.min(first), total.last.max(last));
        if start != 0 && self.journal.is_open() {
            if sum.form.is_none() || sum.words != message.words {
                message.words.clone_into(&mut sum.words);
                let form = |call: &Calls| Form::new("call", call, depth, &sum.context);
                sum.form = sum.context.describe(message, form);
            }
            let start = sum.context.thread.epoch.wrapping_add(start);
            self.journal.write(sum.form.as_ref()?, Some(ps / 1000), Some(start));
        }
        Some(())
    }

    fn add_unfinished(&mut self, message: &Message, transcript: &Transcript) -> Option<()> {
        self.saw_a_call = true;
        let context = transcript.context(message)?;
        context.describe(message, |call| {
            self.live.add_unfinished(call);
            if self.journal.is_open() {
                let form = Form::new("unfinished", call, message.tally.depth, &context);
                self.journal.write(&form, None, call.start_ns);
            }
        })
    }

    /// Reports leave out the calls inside others, whose time is counted there.
    fn hand_over(&mut self) {
        for (_, Sum { context, tally, words, text, .. }) in self.sums.drain() {
            let message =
                Message { tally, words: &words, text: &text, ..Message::new(Kind::Calls) };
            if tally.depth == 0
                && context.describe(&message, |it| self.live.add_calls(it)).is_none()
            {
                self.lost += tally.count;
            }
        }
    }

    pub fn finish(mut self) -> Summary {
        self.hand_over();
        self.live.finish()
    }
}
