//! Times calls in one of three ways, and logs them.

use std::borrow::Cow;
use std::task::Poll;
use std::time::Duration;

use vitrum_routines::Cost;
use vitrum_service::log::{self, Call, Stopped, Value};
use vitrum_service::{GpuTiming, Isa, get_gpu_timing};

use super::Queue;
use super::transfer::STAGED;
use crate::backend::Started;
use crate::{DataType, Device, FpmathMode, Platform, Result};

/// An argument, as the log has it.
pub(super) type Logged = (&'static str, Value<'static>);

/// What the log says of a call.
pub(super) struct Record {
    pub routine: String,
    pub args: Vec<(Cow<'static, str>, Value<'static>)>,
    pub cost: Cost,
    /// The mode that was allowed, and the type of the operands.
    pub math: Option<(FpmathMode, DataType)>,
}

impl Record {
    pub fn new(routine: &str, args: impl IntoIterator<Item = Logged>) -> Self {
        let args = args.into_iter().map(|(name, value)| (name.into(), value)).collect();
        Self { routine: routine.to_owned(), args, cost: Cost::default(), math: None }
    }
}

pub(super) struct Entry {
    record: Record,
    clock: Stopped,
    timing: GpuTiming,
    started: Started,
}

impl Entry {
    pub fn poll(&self) -> Poll<Option<Duration>> {
        self.started.span.as_ref().map_or(Poll::Ready(None), |span| span.poll())
    }

    pub fn publish(&self, device: &Device, device_time: Option<Duration>) {
        self.tell(device, device_time, Stopped::finish);
    }

    fn tell(&self, device: &Device, device_time: Option<Duration>, how: fn(Stopped, Call)) {
        let Record { routine, args, cost, math } = &self.record;
        let args: Vec<_> = args.iter().map(|(name, value)| (&**name, *value)).collect();
        let mut call = Call::new(routine, &args, self.started.implementation, Isa::Baseline);
        call = cost.added_to(call);
        if let Some((allowed, operands)) = *math {
            call = call.math(allowed, self.started.precision.unwrap_or(operands.name()));
        }
        if device.description().platform != Platform::Cpu {
            call = call.on_gpu(device.description(), self.timing, device_time);
        }
        how(self.clock, call);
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
                if timing == GpuTiming::Events && clock.is_collected() {
                    entry.tell(self.device, None, Stopped::announce);
                }
                self.backlog.push(entry);
            }
        }
        Ok(())
    }
}
