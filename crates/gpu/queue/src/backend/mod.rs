//! What a platform must provide. Everything that reaches it has been checked.

pub(crate) mod cuda;
pub(crate) mod host;
mod op;
pub(crate) mod opencl;

use std::any::Any;
use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, Instant};

pub(crate) use op::{Fft, Gemm, Launch, Op, Operand, Place};
use vitrum_service::jit;

use crate::{Description, Platform, Result, Source};

/// Opens a device's driver, for the rest of the process's life.
pub(crate) type Open = Box<dyn Fn() -> Result<&'static dyn Driver> + Send + Sync>;

pub(crate) struct Found {
    pub description: Description,
    pub open: Open,
}

/// One open device.
pub(crate) trait Driver: Sync {
    /// Returns a handle to `bytes` bytes, which is not 0.
    fn allocate(&self, bytes: usize) -> Result<usize>;

    /// Frees memory once the work that uses it is done.
    ///
    /// # Safety
    /// The handle must have come from `allocate(bytes)`, and must not be used again.
    unsafe fn free(&self, handle: usize, bytes: usize);

    fn stream(&'static self) -> Result<Box<dyn Stream>>;

    fn compile(&'static self, source: &Source) -> Result<Box<dyn Program>>;
}

/// Does operations in order.
pub(crate) trait Stream: Any + Send + Sync {
    /// Starts an operation that is not empty. Reads and writes of host memory also wait for it.
    ///
    /// # Safety
    /// Every place must be live memory of this device, large enough for what the operation says.
    unsafe fn run(&self, op: Op<'_>, timed: bool) -> Result<Started>;

    /// Holds later operations back until `other`, of the same device, has done what it has so far.
    fn wait_for(&self, other: &dyn Any) -> Result<()>;

    fn finish(&self) -> Result<()>;
}

pub(crate) struct Started {
    pub implementation: &'static str,
    /// What an `f32` product's operands are rounded to.
    pub precision: Option<&'static str>,
    /// There if the operation was timed.
    pub span: Option<Box<dyn Span>>,
}

impl Started {
    pub fn untimed(implementation: &'static str) -> Self {
        Self { implementation, precision: None, span: None }
    }
}

/// The device's events around one operation.
pub(crate) trait Span: Send {
    /// The time between them, or `None` if the device cannot tell. This never waits.
    fn poll(&self) -> Poll<Option<Duration>>;
}

/// A compiled kernel.
pub(crate) trait Program: Any + Send + Sync {
    /// The parameters that the user must supply, if the driver can tell.
    fn parameters(&self) -> Option<&[Parameter]>;

    /// Whether a launch needs a sink for dumps.
    fn dumps(&self) -> bool;

    fn binary(&self) -> Vec<u8>;
}

pub(crate) struct Parameter {
    pub name: String,
    pub takes: Takes,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Takes {
    Buffer,
    Shared,
    Value,
    /// A pointer or a value of this size.
    Bytes(usize),
}

/// A stream, as its queue owns it. Buffers remember it only weakly.
pub(crate) type Lane = Arc<dyn Stream>;

/// A backend's own type behind one of the traits. The queue has checked that devices match.
fn own<T: Any>(object: &dyn Any) -> &T {
    object.downcast_ref().expect("objects of one device have one backend")
}

/// Logs that a kernel was compiled, and dumps its source and binary if that is wanted.
pub(crate) fn announce(
    platform: Platform,
    name: &str,
    text: &str,
    began: Instant,
    binary: impl FnOnce() -> Vec<u8>,
) {
    let extension = if platform == Platform::Cuda { "cu" } else { "cl" };
    let name = format!("{}_{name}", platform.name());
    jit::register_on_device(&name, (text, extension), binary, began.elapsed());
}
