//! Takes the records of every copy of vitrum in the process, so that there is one log and one depth.

use vitrum_channel::{Kind, Message, Tally, Wishes};
use vitrum_routines::mix;
use vitrum_service::linux::monotonic_ns;
use vitrum_service::log::Operation;
use vitrum_service::log::tap::{Bytes, Describe, Hooks, Receipt};

use super::lane::{Lane, full_path};
use super::thread::Thread;
use crate::binding::child;
use crate::discreet::unnoticed;
use crate::loader::Object;
use crate::python::{self, Owners};
use crate::run;

#[unsafe(no_mangle)]
pub static VITRUM_INTERNAL_TAP_2: Hooks =
    Hooks { is_collecting, receipt, thread_limit, count, record };

extern "C" fn is_collecting() -> bool {
    !child::is_here() && run::hub().is_some()
}

fn waiting_thread() -> Option<&'static Thread> {
    Thread::known().filter(|thread| thread.receipt.code.get() == Receipt::AWAITED)
}

extern "C" fn receipt() -> Option<&'static Receipt> {
    waiting_thread().map(|thread| &thread.receipt)
}

extern "C" fn thread_limit() -> usize {
    let limit = waiting_thread().and_then(|thread| match thread.asker.get() {
        Some(binding) => binding.is_rerouted().then(|| binding.thread_limit.get())?,
        None => Some(thread.shadow_threads.get()),
    });
    limit.unwrap_or(0) as usize
}

/// Lends `send` the lane and the depth, unless a call at that depth is not wanted.
fn with_lane(
    is_call: bool,
    send: impl FnOnce(&mut Lane, &mut Owners, u8) -> Option<()>,
) -> Option<()> {
    let (hub, here) = (run::hub().filter(|_| !child::is_here())?, 0);
    let thread = Thread::known().or_else(|| unnoticed(Thread::start))?;
    thread.with(|state| {
        state.drop_dead_frames((&raw const here).addr(), None);
        (!is_call || state.frames.is_empty() || hub.wishes().has(Wishes::NESTED)).then_some(())?;
        let lane = state.open_lane(thread).and(state.lane.as_mut())?;
        send(lane, &mut state.owners, state.frames.len() as u8);
        lane.settle(&mut state.frames);
        Some(())
    })
}

/// An [`Operation`] as it goes through a lane.
pub struct Encoded {
    text: Vec<u8>,
    hash: u64,
}

impl Encoded {
    pub fn new(operation: &Operation) -> Self {
        let mut text = Vec::new();
        operation.encode(&mut text);
        unnoticed(|| run::hub().inspect(|_| python::look_for_interpreter()));
        Self { hash: hash(&text), text }
    }
}

fn hash(text: &[u8]) -> u64 {
    let word = |bytes: &[u8]| bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
    text.chunks(8).map(word).fold(0, mix)
}

extern "C" fn count(operation: Bytes, threads: usize, ns: u64) {
    count_text(operation.get(), hash(operation.get()), None, threads as u32, ns);
}

/// Counts a call that has ended. If vitrum did it, the `code` on its receipt has the method and threads.
pub fn count_operation(operation: &Encoded, code: Option<u64>, threads: u32, ns: u64) {
    let signed = code.zip(Thread::known().and_then(|thread| thread.receipt.describe.get()));
    count_text(&operation.text, operation.hash, signed, threads, ns);
}

fn count_text(text: &[u8], hash: u64, signed: Option<(u64, Describe)>, threads: u32, ns: u64) {
    let ps = ns.saturating_mul(1000);
    with_lane(true, |lane, owners, depth| {
        let (method, threads) = signed.map_or((0, threads), |(code, it)| lane.method(code, it));
        let site = lane.site(None, python::stamp(owners));
        let fingerprint = [depth.into(), threads.into(), method.into(), site.into(), 0]
            .into_iter()
            .fold(hash, mix);
        let place = lane.index.claim(fingerprint, &lane.writer);
        let (known, is_logged) = (lane.index[place].entry, lane.hub.wishes().has(Wishes::LOG));
        let last = monotonic_ns();
        if !is_logged && lane.writer.is_open(known) {
            lane.writer.add(known, ps, last);
            return Some(());
        }
        let first = last.saturating_sub(ns).max(1);
        let start = if is_logged { first } else { 0 };
        let times = Tally { count: 1, ps, least_ps: ps, most_ps: ps, start, ..Tally::default() };
        let tally = Tally { first, last, depth, method, threads, fingerprint, ..times };
        let entry =
            lane.writer.append(&Message { site, tally, text, ..Message::new(Kind::Operations) })?;
        (!is_logged).then(|| lane.index[place].entry = entry)
    });
}

extern "C" fn record(line: Bytes) {
    let text = line.get();
    with_lane(text.starts_with(br#"{"v":1,"event":"call""#), |lane, _, depth| {
        let tally = Tally { depth, ..Tally::default() };
        lane.writer.append(&Message { tally, text, ..Message::new(Kind::Line) }).map(drop)
    });
}

/// Tells the command that the program has loaded a library.
pub fn mention(library: &Object) {
    with_lane(false, |lane, _, _| {
        lane.writer
            .append(&Message { text: &full_path(library), ..Message::new(Kind::Library) })
            .map(drop)
    });
}
