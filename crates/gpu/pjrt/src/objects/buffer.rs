//! `PJRT_Buffer`: an array on a device, row-major with no gaps.

use std::sync::{Arc, Mutex};

use vitrum_service::process::locked;
use vitrum_service::{Error, Result};

use super::device::Device;
use crate::boundary::hand_over;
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
        let storage = locked(&self.storage).clone();
        storage.ok_or_else(|| Error::invalid_arguments("the buffer is deleted"))
    }

    pub fn delete(&self) {
        let _freed_unlocked = locked(&self.storage).take();
    }
}
