//! Memory on a device.

use std::fmt;
use std::sync::Mutex;

use crate::backend::{Lane, Place};
use crate::failure::require;
use crate::order::{History, Use};
use crate::{DataType, Device, Error, Platform, Result, Status};

/// An array on one device, made by [`Queue::upload`](crate::Queue::upload) or
/// [`Queue::zeros`](crate::Queue::zeros).
///
/// Any queue of that device may use it. Work on it happens in the order of the calls, even across
/// queues, and it may be dropped while in use.
pub struct Buffer {
    device: &'static Device,
    data_type: DataType,
    len: usize,
    handle: usize,
    pub(crate) history: Mutex<History>,
}

impl Buffer {
    /// The caller must fill it before anyone else sees it.
    pub(crate) fn unfilled(
        device: &'static Device,
        data_type: DataType,
        len: usize,
    ) -> Result<Self> {
        let full = |why: &str| {
            let message = format!("{device} cannot hold {len} elements of {data_type}: {why}");
            Error::new(Status::OutOfMemory, message)
        };
        let bytes = len.checked_mul(data_type.bytes()).filter(|&it| isize::try_from(it).is_ok());
        let bytes = bytes.ok_or_else(|| full("that is more than an address space"))?;
        // No driver takes a size of 0.
        let handle = device.driver()?.allocate(bytes.max(1)).map_err(|error| {
            if error.status() == Status::OutOfMemory { full(error.message()) } else { error }
        })?;
        Ok(Self { device, data_type, len, handle, history: Mutex::default() })
    }

    /// Where it is.
    pub fn device(&self) -> &'static Device {
        self.device
    }

    /// The type of its elements.
    pub fn data_type(&self) -> DataType {
        self.data_type
    }

    /// How many elements it has.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub(crate) fn bytes(&self) -> usize {
        self.len * self.data_type.bytes()
    }

    pub(crate) fn start(&self) -> Place {
        Place { handle: self.handle, offset: 0 }
    }

    /// The place of `count` elements from `offset` on, which must all be inside the buffer.
    pub(crate) fn range(&self, name: &str, offset: usize, count: usize) -> Result<Place> {
        let (end, len) = (offset as u128 + count as u128, self.len);
        require!(end <= len as u128, "{name} needs {end} elements, but its buffer has {len}");
        Ok(self.start().after(offset * self.data_type.bytes()))
    }

    pub(crate) fn expect_type(&self, name: &str, wanted: DataType) -> Result<()> {
        let held = self.data_type;
        require!(held == wanted, "{name} holds {held}, but must hold {wanted}");
        Ok(())
    }

    pub(crate) fn expect_device(&self, name: &str, wanted: &Device) -> Result<()> {
        let device = self.device;
        require!(device == wanted, "{name} is on {device}, but must be on the queue's {wanted}");
        Ok(())
    }

    /// None on the CPU, where work is done at once, and no lock may be held across a fork.
    pub(crate) fn used<'a>(&'a self, lane: &'a Lane, writes: bool) -> Option<Use<'a>> {
        let is_queued = self.device.description().platform != Platform::Cpu;
        is_queued.then_some(Use { history: &self.history, lane, writes })
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if let Ok(driver) = self.device.driver() {
            // SAFETY: the handle is this driver's, and nothing names it after this.
            unsafe { driver.free(self.handle, self.bytes().max(1)) };
        }
    }
}

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Buffer({} x {} on {})", self.len, self.data_type, self.device)
    }
}
