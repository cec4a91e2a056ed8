//! The command's side of a run: finds the lanes, drains them, and writes the log.

use std::collections::BTreeMap;
use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::backlog::{Backlog, Batch};
use crate::channel::reader::Reader;
use crate::regions::Regions;
use crate::{Hub, Wishes};

const PREFIX: &str = "vitrum-lanes-";
/// A program that takes this long to fill a batch leaves time for writing the log.
const PAUSE: Duration = Duration::from_millis(2);
/// The longest that a message stays in its lane, and a lane after its process has ended.
const PATIENCE: Duration = Duration::from_millis(50);

/// Collects one run's records.
pub struct Collector {
    hub: Hub,
    /// Bound before the program starts, and taken by [`Self::drain`]. A run can do without it.
    listener: Mutex<Option<UnixListener>>,
    _lock: File,
    _folder: TempDir,
}

/// How the collecting went.
#[derive(Debug, Default)]
pub struct Outcome {
    /// Calls that returned or were cut short.
    pub calls: u64,
    /// At least this many records never arrived.
    pub lost: u64,
    /// Why the log is incomplete, if it could not be written to its end.
    pub error: Option<io::Error>,
}

impl Collector {
    /// Makes the run's folder.
    ///
    /// # Errors
    /// If there is no place for it.
    pub fn new(wishes: Wishes) -> io::Result<Self> {
        let within = |place: &Path| {
            let mut builder = tempfile::Builder::new();
            let outer = builder
                .prefix(PREFIX)
                .permissions(Permissions::from_mode(0o700))
                .tempdir_in(place)?;
            let inner = builder.prefix("").rand_bytes(24).tempdir_in(outer.path())?.keep();
            let owner = inner.metadata()?.uid();
            // Root's programs may give up their privileges. They then get in by knowing the name.
            if owner == 0 {
                std::fs::set_permissions(outer.path(), Permissions::from_mode(0o711))?;
                std::fs::set_permissions(&inner, Permissions::from_mode(0o1733))?;
            }
            let (hub, lock) = Hub::create(&inner, wishes)?;
            remove_leftovers(place, owner);
            let listener = Mutex::new(Regions::bind(&inner).ok());
            Ok(Self { hub, listener, _lock: lock, _folder: outer })
        };
        roomy_shared_memory()
            .and_then(|place| within(place).ok())
            .map_or_else(|| within(&std::path::absolute(std::env::temp_dir())?), Ok)
    }

    /// What the program needs as [`FOLDER_VARIABLE`](crate::FOLDER_VARIABLE).
    pub fn folder(&self) -> &Path {
        self.hub.folder()
    }

    /// Makes [`Self::drain`] take what is left and return.
    pub fn close(&self) {
        self.hub.close();
    }

    /// Writes records to `log`, in whole lines, until the collector is closed. It goes on draining
    /// when the log fails, so that the program is not held up. The log is read back for programs
    /// that ask for their own records.
    pub fn drain(&self, log: &File) -> Outcome {
        let mut lanes = Lanes {
            hub: &self.hub,
            readers: BTreeMap::new(),
            known: 0,
            words: Vec::new(),
            swept: Instant::now(),
        };
        let mut backlog = Backlog::new(log);
        let listener = self.listener.lock().ok().and_then(|mut it| it.take());
        let regions = listener.and_then(|it| Regions::serve(it, self.folder()).ok());
        loop {
            let (rings, closed) = (self.hub.rings(), self.hub.is_closed());
            // Taken first, so that the lanes have all that came before each request.
            let requests: Vec<_> = regions.iter().flat_map(Regions::requests).collect();
            let unopened = lanes.find_new();
            lanes.empty_into(&mut backlog, closed);
            if closed || !requests.is_empty() {
                while backlog.write_oldest() {}
            }
            let lost = backlog.outcome.lost + self.hub.lost() + unopened;
            for request in requests {
                request.answer(log, lost, backlog.outcome.error.as_ref());
            }
            if closed {
                return Outcome { lost, ..backlog.outcome };
            }
            self.hub.beat();
            self.hub.wait(rings, PAUSE);
            let began = Instant::now();
            while self.hub.rings() == rings && began.elapsed() < PATIENCE && backlog.write_oldest()
            {
            }
            if backlog.is_empty() {
                self.hub.wait(rings, PATIENCE);
            }
        }
    }
}

struct Lanes<'a> {
    hub: &'a Hub,
    readers: BTreeMap<u64, Reader>,
    known: u64,
    words: Vec<[u8; 8]>,
    swept: Instant,
}

/// After a panic too, the program must not be left waiting.
impl Drop for Lanes<'_> {
    fn drop(&mut self) {
        self.hub.close();
    }
}

impl Lanes<'_> {
    /// Opens the new lanes, and says how many it could not. Those are tried again next time.
    fn find_new(&mut self) -> u64 {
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
                    Ok(reader) => _ = self.readers.insert(number, reader),
                    Err(_) => unopened += 1,
                }
            }
        }
        if unopened == 0 {
            self.known = ready;
        }
        unopened
    }

    fn empty_into(&mut self, backlog: &mut Backlog<impl Write>, closed: bool) {
        let sweep = self.swept.elapsed() > PATIENCE;
        if sweep {
            self.swept = Instant::now();
        }
        self.readers.retain(|&lane, reader| {
            self.words.clear();
            let is_last = closed || sweep && reader.is_deserted();
            if is_last {
                reader.finish(&mut self.words);
                backlog.outcome.lost += reader.damaged;
            } else {
                reader.take(&mut self.words);
            }
            if is_last || !self.words.is_empty() {
                backlog.push(Batch { lane, is_last }, &self.words);
            }
            !is_last
        });
    }
}

/// Memory that is never written to a disk. A container's is often tiny, and MPI needs it more.
fn roomy_shared_memory() -> Option<&'static Path> {
    // SAFETY: this fills in a local.
    let free = unsafe {
        let mut space: libc::statvfs = std::mem::zeroed();
        libc::statvfs(c"/dev/shm".as_ptr(), &mut space);
        space.f_bavail.saturating_mul(space.f_frsize)
    };
    (free >= 1 << 30).then_some(Path::new("/dev/shm"))
}

/// Removes the folders of this user's commands that were killed.
fn remove_leftovers(place: &Path, owner: u32) {
    let entries = |folder: &Path| folder.read_dir().into_iter().flatten().flatten();
    let ours = entries(place).filter(|entry| {
        entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
            && entry.metadata().is_ok_and(|it| it.is_dir() && it.uid() == owner)
    });
    let unattended = |outer: &PathBuf| {
        entries(outer).any(|inner| matches!(Hub::is_attended(&inner.path()), Ok(false)))
    };
    ours.map(|entry| entry.path())
        .filter(unattended)
        .for_each(|outer| _ = std::fs::remove_dir_all(outer));
}
