//! Times calls in one of three ways, and logs them.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, Weak};
use std::task::Poll;
use std::time::Duration;

use vitrum_service::log::{self, Call, Stopped, Value};
use vitrum_service::{GpuTiming, Isa, get_gpu_timing};

use super::Queue;
use super::transfer::STAGED;
use crate::backend::Started;
use crate::{DataType, Device, FpmathMode, Platform, Result, lock};

pub(super) type Argument = (Cow<'static, str>, Value<'static>);

/// What the log says of a call.
pub(super) struct Record {
    pub routine: String,
    pub args: Vec<Argument>,
    pub flops: Option<u64>,
    pub bytes: Option<u64>,
    /// The mode that was allowed, and the type of the operands.
    pub math: Option<(FpmathMode, DataType)>,
}

impl Record {
    pub fn new(
        routine: &str,
        args: impl IntoIterator<Item = (&'static str, Value<'static>)>,
    ) -> Self {
        let args = args.into_iter().map(|(name, value)| (name.into(), value)).collect();
        Self { routine: routine.to_owned(), args, flops: None, bytes: None, math: None }
    }
}

struct Entry {
    record: Record,
    clock: Stopped,
    timing: GpuTiming,
    started: Started,
}

impl Entry {
    fn poll(&self) -> Poll<Option<Duration>> {
        self.started.span.as_ref().map_or(Poll::Ready(None), |span| span.poll())
    }

    fn publish(&self, device: &Device, device_time: Option<Duration>) {
        let Record { routine, args, flops, bytes, math } = &self.record;
        let args: Vec<_> = args.iter().map(|(name, value)| (&**name, *value)).collect();
        let mut call = Call::new(routine, &args, self.started.implementation, Isa::Baseline);
        call = flops.map_or(call, |flops| call.flops(flops));
        call = bytes.map_or(call, |bytes| call.bytes(bytes));
        if let Some((allowed, operands)) = *math {
            call = call.math(allowed, self.started.precision.unwrap_or(operands.name()));
        }
        if device.description().platform != Platform::Cpu {
            call = call.on_gpu(device.description(), self.timing, device_time);
        }
        self.clock.finish(call);
    }
}

/// A queue's calls that have not been logged yet, in order.
pub(super) struct Backlog {
    device: &'static Device,
    entries: Mutex<VecDeque<Entry>>,
}

static BACKLOGS: Mutex<Vec<Weak<Backlog>>> = Mutex::new(Vec::new());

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

    pub fn publish_ready(&self) {
        let mut entries = lock(&self.entries);
        while let Some(Poll::Ready(time)) = entries.front().map(Entry::poll) {
            entries.pop_front().inspect(|entry| entry.publish(self.device, time));
        }
    }
}

/// Logs the calls of queues that were never finished or dropped, without waiting for them.
extern "C" fn publish_at_exit() {
    // A lock may be held by a thread that will never run again.
    let Ok(all) = BACKLOGS.try_lock() else { return };
    for backlog in all.iter().filter_map(Weak::upgrade).filter(|it| it.device.is_reachable()) {
        let Ok(mut entries) = backlog.entries.try_lock() else { continue };
        for entry in entries.drain(..) {
            let time = if let Poll::Ready(time) = entry.poll() { time } else { None };
            entry.publish(backlog.device, time);
        }
    }
}

impl Queue {
    /// Runs `start`, which is told whether to put device events around its work.
    pub(super) fn timed(
        &self,
        start: impl FnOnce(bool) -> Result<Started>,
        describe: impl FnOnce() -> Record,
    ) -> Result<()> {
        if !log::calls_enabled() {
            return start(false).map(drop);
        }
        let timing = get_gpu_timing();
        let waits = timing == GpuTiming::Sync;
        if waits {
            // Work from before the timing was switched on is not this call's.
            self.lane.finish()?;
        }
        let timer = log::start();
        let started = start(timing == GpuTiming::Events || (waits && self.options.profiling))?;
        if waits {
            self.lane.finish()?;
        }
        if let Some(clock) = timer.map(log::Timer::stop) {
            // A staged copy has no events to time it by, but it has waited.
            let has_waited = started.implementation == STAGED && timing == GpuTiming::Events;
            let timing = if has_waited { GpuTiming::Sync } else { timing };
            let entry = Entry { record: describe(), clock, timing, started };
            if self.device.description().platform == Platform::Cpu {
                // With no lock, since this queue works on after a fork.
                entry.publish(self.device, None);
            } else {
                lock(&self.backlog.entries).push_back(entry);
                self.backlog.publish_ready();
            }
        }
        Ok(())
    }
}
