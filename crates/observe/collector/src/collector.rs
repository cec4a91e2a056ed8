//! The loop that runs beside the program.

use std::fs::File;
use std::io;
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use vitrum_channel::{FOLDER_VARIABLE, Hub, Wishes};
use vitrum_report::Summary;

use crate::backlog::Backlog;
use crate::folder::Folder;
use crate::journal::Journal;
use crate::lanes::{Lanes, PATIENCE};
use crate::ledger::Ledger;
use crate::regions::Regions;

/// A program that takes this long to fill a batch leaves time for writing the log.
const PAUSE: Duration = Duration::from_millis(2);

/// Collects one run's records.
pub struct Collector {
    folder: Folder,
    /// That of a run that this command is itself a part of.
    outer: Option<Hub>,
    /// Bound before the program starts, and taken by [`Self::drain`]. A run can do without it.
    listener: Mutex<Option<UnixListener>>,
}

/// How the collecting went.
#[derive(Debug)]
pub struct Outcome {
    /// All that the program did.
    pub summary: Summary,
    /// Whether any call returned or was cut short.
    pub saw_a_call: bool,
    /// At least this many records never arrived.
    pub lost: u64,
    /// About how long the tap has held the program up, over all its threads.
    pub watching: Duration,
    /// Why the log is incomplete, if it could not be written to its end.
    pub error: Option<io::Error>,
}

impl Collector {
    /// Makes the run's folder.
    ///
    /// # Errors
    /// If there is no place for it.
    pub fn new(mut wishes: Wishes) -> io::Result<Self> {
        let outer = std::env::var_os(FOLDER_VARIABLE).and_then(|it| Hub::open(it.as_ref()).ok());
        let outer = outer.filter(|outer| !outer.is_closed());
        for wish in [Wishes::LOG, Wishes::CHECK_NAN, Wishes::NESTED] {
            wishes = wishes.with(wish, outer.as_ref().is_some_and(|it| it.wishes().has(wish)));
        }
        let folder = Folder::new(wishes)?;
        let listener = Mutex::new(Regions::bind(folder.hub.folder()).ok());
        Ok(Self { folder, outer, listener })
    }

    /// What the program needs as [`FOLDER_VARIABLE`].
    pub fn folder(&self) -> &Path {
        self.folder.hub.folder()
    }

    /// Makes [`Self::drain`] take what is left and return.
    pub fn close(&self) {
        self.folder.hub.close();
    }

    /// Adds the program's calls up until the collector is closed, and writes records to `log` in
    /// whole lines. It goes on when the log fails, so that the program is not held up. `header` is a
    /// first record, if it is not empty.
    pub fn drain(&self, log: Option<&File>, header: &[u8]) -> Outcome {
        let hub = &self.folder.hub;
        let (mut lanes, mut backlog) = (Lanes::new(hub, self.outer.as_ref()), Backlog::default());
        let (mut ledger, always_logs) =
            (Ledger::new(Journal::new(log)), hub.wishes().has(Wishes::LOG));
        ledger.add_line(header);
        ledger.journal.flush();
        let listener = self.listener.lock().ok().and_then(|mut it| it.take());
        let mut regions = listener.and_then(|it| Regions::serve(it, self.folder()).ok());
        loop {
            let (rings, is_closed) = (hub.rings(), hub.is_closed());
            // Taken first, so that the lanes have all that came before each request.
            let requests = regions.as_mut().map(Regions::requests).unwrap_or_default();
            let has_region = regions.as_ref().is_some_and(Regions::is_any_open);
            if ledger.journal.serve_regions(has_region) && !always_logs {
                hub.wish(Wishes::LOG, has_region);
            }
            let unopened = lanes.find_new();
            let must_catch_up = is_closed || !requests.is_empty() || !ledger.journal.is_open();
            lanes.drain(is_closed, |batch| {
                backlog.push(batch);
                while let Some(batch) =
                    (must_catch_up || backlog.is_full()).then(|| backlog.pop()).flatten()
                {
                    ledger.read(&batch);
                    hub.beat();
                }
            });
            while let Some(batch) = must_catch_up.then(|| backlog.pop()).flatten() {
                ledger.read(&batch);
            }
            let lost = ledger.lost + lanes.damaged + hub.lost() + unopened;
            requests.into_iter().for_each(|request| request.answer(ledger.journal.so_far(), lost));
            if is_closed {
                ledger.close();
                let (saw_a_call, error) = (ledger.saw_a_call, ledger.journal.error.take());
                let watching = Duration::from_nanos(hub.expense());
                return Outcome { summary: ledger.finish(), saw_a_call, lost, watching, error };
            }
            hub.beat();
            hub.wait(rings, if backlog.is_empty() { PATIENCE } else { PAUSE });
            let began = Instant::now();
            while hub.rings() == rings
                && began.elapsed() < PATIENCE
                && let Some(batch) = backlog.pop()
            {
                ledger.read(&batch);
            }
        }
    }
}
