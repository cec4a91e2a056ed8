//! Sends each event to the sinks that want it, after the process's header.

use std::cell::Cell;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::record::{Call, Event, Origin};
use super::stream::Stream;
use super::trouble::Trouble;
use super::{format, gpu, tap};
use crate::settings::output::{self, Destination, Format, TIMESTAMP};
use crate::settings::verbose::{self, COLLECTED};
use crate::{Error, Result, Status, process};

static VERBOSE: Sink = Sink::new(|| match &output::destination().value {
    Destination::Stdout => Ok(Stream::Stdout),
    Destination::Stderr => Ok(Stream::Stderr),
    Destination::File(pattern) => Stream::append(&with_pid(pattern)),
});

static COLLECTING: Sink = Sink::new(|| Ok(Stream::Tap));

fn with_pid(pattern: &Path) -> PathBuf {
    match pattern.to_str() {
        Some(pattern) => pattern.replace("%p", &process::id().to_string()).into(),
        None => pattern.to_owned(),
    }
}

/// Appends the log to the file `path` from now on, where `%p` stands for the process id. This does
/// not turn the log on.
///
/// # Errors
/// `InvalidArguments` if the file cannot be opened. The log then goes where it went before.
pub fn set_verbose_output(path: &Path) -> Result<()> {
    let redirect = || -> io::Result<()> {
        let pattern = std::path::absolute(path)?;
        VERBOSE.redirect(Stream::append(&with_pid(&pattern))?);
        output::set_file(pattern);
        Ok(())
    };
    process::exclusive(redirect)
        .map_err(|error| Error::new(Status::InvalidArguments, error.to_string()))
}

pub(super) fn publish(kind: u32, event: &Event) {
    let flags = event.stopped().map_or_else(verbose::flags, |stopped| stopped.flags);
    if flags & kind != 0 {
        print(flags, event);
    }
    match event {
        _ if flags & COLLECTED == 0 => {}
        Event::Call(call @ Call { nested: false, gpu: None, .. }, time) => {
            greet_tap();
            tap::count(call, *time);
        }
        _ => collect(event),
    }
}

pub(super) fn collect(event: &Event) {
    COLLECTING.write(Format::Json, Some(event));
}

pub(super) fn now() -> Duration {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()
}

/// Gives the tap this process's header, unless it has that.
pub(super) fn greet_tap() {
    COLLECTING.write(Format::Json, None);
}

pub(super) fn print(flags: u32, event: &Event) {
    // The header is written even so, and shows the filter to someone who wonders at the silence.
    let event = verbose::passes_filter(event.subject()).then_some(event);
    VERBOSE.write(output::format(flags), event);
}

struct Sink {
    open: fn() -> io::Result<Stream>,
    /// Null or leaked, so that writers need no lock.
    current: AtomicPtr<Opened>,
    trouble: Trouble,
}

/// A sink as one process opened it.
struct Opened {
    pid: u32,
    /// The format of the latest header, once there is one.
    format: Option<Format>,
    stream: &'static Stream,
    /// Whether the GPUs' lines have followed that header.
    gpus_listed: AtomicBool,
}

impl Sink {
    const fn new(open: fn() -> io::Result<Stream>) -> Self {
        let current = AtomicPtr::new(std::ptr::null_mut());
        let trouble = Trouble::new("cannot write the log, so records are being lost");
        Self { open, current, trouble }
    }

    fn write(&self, format: Format, event: Option<&Event>) {
        // A failure to open may pass, so each record tries again.
        let reopened =
            || process::exclusive(|| self.usable(format).or_else(|| self.reopen(format)));
        if let (Some(stream), Some(event)) = (self.usable(format).or_else(reopened), event) {
            if let Event::Call(Call { gpu: Some(_), .. }, _) = event {
                self.list_gpus();
            }
            self.trouble.check(write_line(stream, format, event));
        }
    }

    fn list_gpus(&self) {
        let unlisted = || self.opened().filter(|it| !it.gpus_listed.load(Acquire));
        if unlisted().is_some() {
            process::exclusive(|| {
                let Some(opened @ &Opened { format: Some(format), .. }) = unlisted() else {
                    return;
                };
                for gpu in gpu::gpus() {
                    self.trouble.check(write_line(opened.stream, format, &Event::Device(gpu)));
                }
                opened.gpus_listed.store(true, Release);
            });
        }
    }

    fn opened(&self) -> Option<&'static Opened> {
        // SAFETY: the pointer is null or comes from `Box::leak`.
        unsafe { self.current.load(Acquire).as_ref() }
    }

    fn usable(&self, format: Format) -> Option<&'static Stream> {
        self.opened()
            .filter(|it| {
                (it.pid, it.format) == (process::id(), Some(format)) && it.stream.is_intact()
            })
            .map(|it| it.stream)
    }

    fn redirect(&self, stream: Stream) {
        let stream = stream.replacing(self.opened().map(|it| it.stream));
        let stream = Box::leak(Box::new(stream));
        let opened = Opened { pid: process::id(), format: None, stream, gpus_listed: false.into() };
        self.current.store(Box::leak(Box::new(opened)), Release);
    }

    fn reopen(&self, format: Format) -> Option<&'static Stream> {
        let (earlier, pid) = (self.opened(), process::id());
        // A forked child that has given up its privileges can still use its parent's descriptor.
        let inherited = earlier.map(|it| it.stream).filter(|stream| stream.is_intact());
        let opened = match inherited.filter(|_| earlier.is_some_and(|it| it.pid == pid)) {
            Some(own) => Ok(own),
            None => (self.open)().map(|stream| &*Box::leak(Box::new(stream))),
        };
        let stream = self.trouble.check(opened.or_else(|error| inherited.ok_or(error)))?;
        let same_header =
            earlier.filter(|earlier| (earlier.pid, earlier.format) == (pid, Some(format)));
        if same_header.is_none() {
            self.trouble.check(write_line(stream, format, &Event::Header));
        }
        let gpus_listed = same_header.is_some_and(|it| it.gpus_listed.load(Acquire)).into();
        let opened = Opened { pid, format: Some(format), stream, gpus_listed };
        self.current.store(Box::leak(Box::new(opened)), Release);
        Some(stream)
    }
}

/// Lends `work` an empty buffer, which the thread keeps for next time.
pub(super) fn with_buffer(work: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> io::Result<()> {
    thread_local!(static SPARE: Cell<Vec<u8>> = const { Cell::new(Vec::new()) });
    /// Room for any ordinary record. Reserving it can fail, where growing would abort.
    const ROOM: usize = 1024;

    let mut buffer = SPARE.try_with(Cell::take).unwrap_or_default();
    buffer.clear();
    buffer.try_reserve(ROOM)?;
    let outcome = work(&mut buffer);
    let _ = SPARE.try_with(|spare| spare.set(buffer));
    outcome
}

fn write_line(stream: &Stream, format: Format, event: &Event) -> io::Result<()> {
    let began =
        || event.stopped().map_or_else(|| now().saturating_sub(event.age()), |it| it.since_epoch);
    let stamped = matches!(stream, Stream::Tap) || TIMESTAMP.value;
    let since_epoch = stamped.then(began);
    let tid = event.stopped().map_or_else(process::thread_id, |stopped| stopped.tid);
    let origin = Origin { pid: process::id(), tid, since_epoch };
    with_buffer(|line| {
        format::write(line, format, event, &origin)?;
        stream.write(line)
    })
}
