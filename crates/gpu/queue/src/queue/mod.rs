//! Queues. Each operation checks its arguments in a file of its own, and goes through `submit`.

mod backlog;
mod blas;
mod fft;
mod lapack;
mod launch;
mod timing;
mod transfer;

use std::fmt;
use std::sync::Arc;

use backlog::Backlog;
pub use fft::Direction;
pub use lapack::Triangle;
use timing::{Logged, Record};

use crate::backend::{Lane, Op, Started};
use crate::failure::logged;
use crate::order::Turn;
use crate::{Buffer, Device, FpmathMode, Result};

/// Does work on one device, in order. Any number of threads may share it.
///
/// Calls return once the work is queued, but for those that read or write the host's memory.
/// Dropping the queue waits for its work.
pub struct Queue {
    device: &'static Device,
    options: QueueOptions,
    lane: Lane,
    backlog: Arc<Backlog>,
}

/// Choices for [`Queue::with_options`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct QueueOptions {
    profiling: bool,
    fpmath_mode: Option<FpmathMode>,
}

impl QueueOptions {
    /// Whether synchronous timing also reports the device's time. Event timing always does.
    pub fn profiling(self, profiling: bool) -> Self {
        Self { profiling, ..self }
    }

    /// Sets the math mode of the queue's products, which otherwise take the default at each call.
    pub fn fpmath_mode(self, mode: FpmathMode) -> Self {
        Self { fpmath_mode: Some(mode), ..self }
    }
}

/// The buffers that an operation reads, and those that it writes.
struct Uses<'a>(&'a [&'a Buffer], &'a [&'a Buffer]);

impl Queue {
    /// Makes a queue with no profiling and the default math mode. One on the CPU only moves data.
    pub fn new(device: &'static Device) -> Result<Self> {
        Self::with_options(device, QueueOptions::default())
    }

    /// Makes a queue.
    pub fn with_options(device: &'static Device, options: QueueOptions) -> Result<Self> {
        logged("queue", || {
            let lane = device.driver()?.stream()?.into();
            Ok(Self { device, options, lane, backlog: Backlog::new(device) })
        })
    }

    /// Where its work is done.
    pub fn device(&self) -> &'static Device {
        self.device
    }

    /// Waits for all its work, and logs the calls that were waiting for their device times.
    pub fn finish(&self) -> Result<()> {
        logged("finish", || {
            self.device.check_reachable()?;
            let finished = self.lane.finish();
            self.backlog.publish_ready();
            finished
        })
    }

    /// Starts one operation, and logs it. `describe` is called only if it is logged.
    ///
    /// Every place in `op` must have been checked against a buffer in `uses`, on this device.
    fn submit(&self, uses: Uses, op: Op, describe: impl FnOnce() -> Record) -> Result<()> {
        self.in_turn(uses, |_, timed| start(&self.lane, op, timed), describe)
    }

    /// The same, for an operation that does more while no other thread can use its buffers.
    fn in_turn(
        &self,
        uses: Uses,
        work: impl FnOnce(&mut Turn, bool) -> Result<Started>,
        describe: impl FnOnce() -> Record,
    ) -> Result<()> {
        self.device.check_reachable()?;
        self.timed(|timed| work(&mut self.turn(uses)?, timed), describe)
    }

    fn turn<'a>(&'a self, Uses(reads, writes): Uses<'a>) -> Result<Turn<'a>> {
        let reads = reads.iter().filter_map(|it| it.used(&self.lane, false));
        Turn::take(reads.chain(writes.iter().filter_map(|it| it.used(&self.lane, true))))
    }
}

/// Has the rules of [`Queue::submit`].
fn start(lane: &Lane, op: Op, timed: bool) -> Result<Started> {
    if op.is_empty() {
        return Ok(Started::untimed("nothing"));
    }
    // SAFETY: each caller in this module has checked the places against live buffers of the lane's
    // device. A user's kernel comes only through an unsafe function.
    unsafe { lane.run(op, timed) }
}

impl Drop for Queue {
    fn drop(&mut self) {
        if self.device.is_reachable() {
            let _ = self.finish();
        } else {
            std::mem::forget((self.lane.clone(), self.backlog.clone()));
        }
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Queue({})", self.device)
    }
}
