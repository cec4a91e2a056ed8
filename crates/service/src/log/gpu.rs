//! What calls on a GPU add to the log: a line for each device, and records that are written late.

use std::sync::OnceLock;
use std::time::Duration;

use super::record::{Call, Event};
use super::{Timer, sink};
use crate::device::Description;
use crate::settings::verbose::{self, CALLS};
use crate::{GpuTiming, process};

static GPUS: OnceLock<Vec<Description>> = OnceLock::new();

/// Names the process's GPUs, once. Each gets a line before the first call on any of them.
pub fn set_gpus(gpus: Vec<Description>) {
    process::exclusive(|| _ = GPUS.set(gpus));
}

pub(super) fn gpus() -> &'static [Description] {
    GPUS.get().map_or(&[], Vec::as_slice)
}

/// Its number among the GPUs of all platforms, as oneMKL and oneDNN count them.
pub(super) fn number(gpu: &Description) -> usize {
    gpu.client_id.saturating_sub(1)
}

/// Where a call ran, and how it was timed.
#[derive(Clone, Copy, Debug)]
pub(super) struct OnGpu<'a> {
    pub device: &'a Description,
    pub timing: GpuTiming,
    pub device_time: Option<Duration>,
}

impl<'a> Call<'a> {
    /// Says that the call ran on a GPU, whose ISA replaces the call's own. `device_time` is the time
    /// between the device's events, if there were any.
    #[must_use]
    pub fn on_gpu(
        self,
        device: &'a Description,
        timing: GpuTiming,
        device_time: Option<Duration>,
    ) -> Self {
        Self { gpu: Some(OnGpu { device, timing, device_time }), ..self }
    }

    pub(super) fn isa_name(&self) -> &'a str {
        let own = if self.forwarded { "unknown" } else { self.isa.name() };
        self.gpu.map_or(own, |gpu| &gpu.device.isa)
    }

    /// How long the work took, if that is known, given the time that the caller spent.
    pub(super) fn work_time(&self, host_time: Duration) -> Option<Duration> {
        let Some(gpu) = self.gpu else { return Some(host_time) };
        gpu.device_time.or((gpu.timing == GpuTiming::Sync).then_some(host_time))
    }
}

/// A call that has returned, and whose record awaits the device's events.
#[must_use = "the call is logged by `finish`"]
#[derive(Clone, Copy, Debug)]
pub struct Stopped {
    /// When it began. Both of a call's records have this, which is how the tap's command pairs them.
    pub(super) since_epoch: Duration,
    pub(super) is_unfinished: bool,
    pub(super) tid: u32,
    /// The verbose setting at the call, which may have been switched off since.
    pub(super) flags: u32,
    time: Duration,
}

impl Timer {
    /// Stops the clock, and leaves the logging for later.
    pub fn stop(self) -> Stopped {
        let (time, tid) = (self.began.elapsed(), process::thread_id());
        let since_epoch = sink::now().saturating_sub(time);
        Stopped { since_epoch, is_unfinished: false, tid, flags: verbose::flags(), time }
    }
}

impl Stopped {
    /// Whether `vitrum run` or `vitrum trace` is watching, and so wants [`Self::announce`].
    pub fn is_collected(&self) -> bool {
        self.flags & verbose::COLLECTED != 0
    }

    /// Tells that command of a call with event timing. It logs the call as unfinished unless
    /// [`Self::finish`] follows, so that a crash loses nothing.
    pub fn announce(self, call: Call<'_>) {
        let stopped = Some(Self { is_unfinished: true, ..self });
        sink::collect(&Event::Call(Call { stopped, ..call }, self.time));
    }

    /// Logs the call, from any thread, with the start, thread and verbose setting that it had.
    pub fn finish(self, call: Call<'_>) {
        sink::publish(CALLS, &Event::Call(Call { stopped: Some(self), ..call }, self.time));
    }
}
