//! Takes the records of every copy of vitrum in the process, so that there is one log and one depth.

use vitrum_collector::{Kind, Message, Timing};
use vitrum_service::log::tap::{Execution, Hooks, Text};

use super::thread::{self, Thread};
use crate::route::{is_probing, unnoticed};
use crate::run;

#[unsafe(no_mangle)]
static VITRUM_INTERNAL_TAP_1: Hooks = Hooks { claim, record };

fn with_thread<R>(work: impl FnOnce(&mut Thread) -> Option<R>) -> Option<R> {
    let here = 0;
    unnoticed(|| {
        thread::with(|thread| {
            thread.drop_dead_frames((&raw const here).addr(), None);
            work(thread)
        })
    })
}

extern "C" fn claim(execution: &Execution) -> bool {
    let Some(hub) = run::hub().filter(|_| !is_probing()) else { return true };
    let taken = with_thread(|thread| {
        let frame = thread.frames.last_mut()?;
        if !frame.site.binding.on_vitrum
            || frame.signature.name.as_bytes() != execution.routine.bytes()
        {
            return Some(!hub.wishes().nested);
        }
        frame.threads = Some(execution.threads as u32);
        thread.method.clear();
        for part in &execution.method {
            thread.method.extend_from_slice(part.bytes());
            thread.method.push(0);
        }
        Some(true)
    });
    taken.unwrap_or(false)
}

extern "C" fn record(line: Text) {
    let Some(hub) = run::hub() else { return };
    let is_error = line.bytes().starts_with(br#"{"v":1,"event":"error""#);
    with_thread(|thread| {
        if let Some(frame) = thread.frames.last_mut().filter(|_| is_error) {
            frame.refused |= frame.site.binding.on_vitrum;
        }
        let depth = thread.frames.len() as u32;
        let message = Message {
            timing: Timing { depth, ..Timing::default() },
            text: line.bytes(),
            ..Message::new(Kind::Line)
        };
        thread.writer().map(|writer| writer.send(&message)).or_else(|| {
            hub.count_lost();
            None
        })
    });
}
