//! `PJRT_Buffer`: an array on a device, row-major with no gaps.

use std::ffi::c_int;
use std::sync::{Arc, Mutex};

use vitrum_service::{Error, Result};

use super::device::Device;
use super::event::Event;
use super::lock;
use crate::boundary::{Handle, Lent, hand_over};
use crate::layout::Layout;
use crate::shape::Shape;

pub struct Buffer {
    pub device: Arc<Device>,
    pub shape: Shape,
    /// Gone once deleted. A transfer under way on another thread keeps it until it ends.
    storage: Mutex<Option<Arc<vitrum_gpu::Buffer>>>,
}

impl Buffer {
    pub fn holding(storage: vitrum_gpu::Buffer, shape: Shape, device: &Device) -> *mut Self {
        hand_over(Self { device: device.share(), shape, storage: Some(Arc::new(storage)).into() })
    }

    pub fn storage(&self) -> Result<Arc<vitrum_gpu::Buffer>> {
        lock(&self.storage).clone().ok_or_else(|| Error::invalid_arguments("the buffer is deleted"))
    }
}

pub fn element_type(buffer: &mut Handle<Buffer>) -> Result<c_int> {
    Ok(buffer.get("buffer")?.shape.element_type)
}

pub fn dimensions(buffer: &mut Handle<Buffer>) -> Result<Lent<i64>> {
    Ok(Lent::new(&buffer.get("buffer")?.shape.dims))
}

pub fn dynamic_dimensions(buffer: &mut Handle<Buffer>) -> Result<Lent<usize>> {
    buffer.get("buffer").map(|_| Lent::new(&[]))
}

pub fn layout(buffer: &mut Handle<Buffer>) -> Result<Layout<Lent<i64>>> {
    Ok(Layout::on_device(&buffer.get("buffer")?.shape))
}

pub fn size_in_bytes(buffer: &mut Handle<Buffer>) -> Result<usize> {
    Ok(buffer.get("buffer")?.shape.bytes)
}

/// Its device, or its memory.
pub fn device(buffer: &mut Handle<Buffer>) -> Result<*const Device> {
    Ok(Arc::as_ptr(&buffer.get("buffer")?.device))
}

/// False even on the CPU. JAX takes true as leave to read the memory in place, with no download.
pub fn is_on_cpu(buffer: &mut Handle<Buffer>) -> Result<bool> {
    buffer.get("buffer").map(|_| false)
}

pub fn delete(buffer: &mut Handle<Buffer>) -> Result<()> {
    let _freed_unlocked = lock(&buffer.get("buffer")?.storage).take();
    Ok(())
}

pub fn is_deleted(buffer: &mut Handle<Buffer>) -> Result<bool> {
    Ok(lock(&buffer.get("buffer")?.storage).is_none())
}

pub fn ready_event(buffer: &mut Handle<Buffer>) -> Result<*mut Event> {
    Ok(Event::ready(buffer.get("buffer")?.storage().map(drop)))
}
