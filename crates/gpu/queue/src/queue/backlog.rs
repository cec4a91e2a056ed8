//! Records that wait for their work to end on the device.
//!
//! Calls on a queue write those that are ready. So that a program that crashes some time after its last call
//! loses none, a thread writes them too, for as long as any are waiting.

use std::collections::VecDeque;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::task::Poll;
use std::thread;
use std::time::Duration;

use vitrum_service::process;

use super::timing::Entry;
use crate::{Device, Platform, lock};

/// How long a record may stay unwritten after its work has ended.
const PATIENCE: Duration = Duration::from_millis(2);

/// A queue's calls that have not been logged yet, in order.
pub(super) struct Backlog {
    device: &'static Device,
    entries: Mutex<VecDeque<Entry>>,
}

static BACKLOGS: Mutex<Vec<Weak<Backlog>>> = Mutex::new(Vec::new());
static IS_WATCHED: AtomicBool = AtomicBool::new(false);

impl Backlog {
    pub fn new(device: &'static Device) -> Arc<Self> {
        let backlog = Arc::new(Self { device, entries: Mutex::default() });
        if device.description().platform != Platform::Cpu {
            let mut all = lock(&BACKLOGS);
            if all.is_empty() {
                // SAFETY: the handler lives as long as the process. Coming after the driver's own
                // handlers, it runs before them.
                unsafe { libc::atexit(publish_at_exit) };
            }
            all.retain(|it| it.strong_count() > 0);
            all.push(Arc::downgrade(&backlog));
        }
        backlog
    }

    pub fn push(&self, entry: Entry) {
        lock(&self.entries).push_back(entry);
        if self.publish_ready() && !IS_WATCHED.swap(true, SeqCst) {
            let builder = thread::Builder::new().name("vitrum-gpu-log".into());
            if process::with_signals_blocked(|| builder.spawn(watch)).is_err() {
                IS_WATCHED.store(false, SeqCst);
            }
        }
    }

    /// Returns whether any are left.
    pub fn publish_ready(&self) -> bool {
        let mut entries = lock(&self.entries);
        while let Some(Poll::Ready(time)) = entries.front().map(Entry::poll) {
            entries.pop_front().inspect(|entry| entry.publish(self.device, time));
        }
        !entries.is_empty()
    }
}

fn watch() {
    let any_left = || {
        let all: Vec<_> = lock(&BACKLOGS).iter().filter_map(Weak::upgrade).collect();
        all.iter().filter(|it| it.publish_ready()).count() > 0
    };
    loop {
        thread::sleep(PATIENCE);
        if !any_left() {
            // A call that found the flag set just now has started no thread, so look once more.
            IS_WATCHED.store(false, SeqCst);
            if !any_left() || IS_WATCHED.swap(true, SeqCst) {
                return;
            }
        }
    }
}

/// Waits only briefly, since at exit a lock may be held by a thread that will never run again.
fn lock_at_exit<T>(mutex: &Mutex<T>) -> Option<MutexGuard<'_, T>> {
    (0..100).find_map(|_| mutex.try_lock().map_err(|_| thread::sleep(PATIENCE)).ok())
}

/// Logs the calls of queues that were never finished or dropped, without waiting for them.
extern "C" fn publish_at_exit() {
    let Some(all) = lock_at_exit(&BACKLOGS) else { return };
    for backlog in all.iter().filter_map(Weak::upgrade).filter(|it| it.device.is_reachable()) {
        for entry in lock_at_exit(&backlog.entries).iter_mut().flat_map(|it| it.drain(..)) {
            let time = if let Poll::Ready(time) = entry.poll() { time } else { None };
            entry.publish(backlog.device, time);
        }
    }
}
