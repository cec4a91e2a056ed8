//! Takes the records of every copy of vitrum in the process, so that there is one log and one depth.

use vitrum_channel::{Kind, Message, Tally, Wishes};
use vitrum_routines::mix;
use vitrum_service::linux::monotonic_ns;
use vitrum_service::log::tap::{Bytes, Hooks, Receipt};

use super::lane::Lane;
use super::thread::Thread;
use crate::binding::child;
use crate::discreet::unnoticed;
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
    let binding = waiting_thread().and_then(|thread| thread.asker.get());
    binding.filter(|it| it.is_rerouted()).and_then(|it| it.thread_limit.get()).unwrap_or(0) as usize
}

/// Lends `send` the lane and the depth, unless a call at that depth is not wanted.
fn with_lane(is_call: bool, send: impl FnOnce(&mut Lane, u8) -> Option<()>) -> Option<()> {
    let (hub, here) = (run::hub().filter(|_| !child::is_here())?, 0);
    let thread = Thread::known().or_else(|| unnoticed(Thread::start))?;
    thread.with(|state| {
        state.drop_dead_frames((&raw const here).addr(), None);
        (!is_call || state.frames.is_empty() || hub.wishes().has(Wishes::NESTED)).then_some(())?;
        let lane = state.open_lane(thread).and(state.lane.as_mut())?;
        send(lane, state.frames.len() as u8);
        lane.settle(&mut state.frames);
        Some(())
    })
}

extern "C" fn count(operation: Bytes, threads: usize, ns: u64) {
    let (text, ps, threads) = (operation.get(), ns.saturating_mul(1000), threads as u32);
    with_lane(true, |lane, depth| {
        let word = |bytes: &[u8]| bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
        let fingerprint = text.chunks(8).map(word).fold(mix(depth.into(), threads.into()), mix);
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
        let tally = Tally { first, last, depth, threads, fingerprint, ..times };
        let entry =
            lane.writer.append(&Message { tally, text, ..Message::new(Kind::Operations) })?;
        (!is_logged).then(|| lane.index[place].entry = entry)
    });
}

extern "C" fn record(line: Bytes) {
    let text = line.get();
    with_lane(text.starts_with(br#"{"v":1,"event":"call""#), |lane, depth| {
        let tally = Tally { depth, ..Tally::default() };
        lane.writer.append(&Message { tally, text, ..Message::new(Kind::Line) }).map(drop)
    });
}
