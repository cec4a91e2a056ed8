//! `PJRT_Device`. Each has one description and one memory, so one object is all three.

use std::ffi::{c_int, c_void};
use std::sync::{Arc, OnceLock, Weak};

use vitrum_gpu::{Description, Queue};
use vitrum_service::Result;

use super::memory::Memory;
use crate::boundary::{Handle, Lent, NamedValue};
use crate::options::Process;

pub type Attribute = NamedValue<Lent<u8>>;

/// Its buffers share it with its client, so that they may be destroyed in any order.
#[repr(C)]
pub struct Device {
    /// First, because C reads the start of a `PJRT_Memory`.
    memory: Memory,
    hardware: &'static vitrum_gpu::Device,
    queue: OnceLock<Queue>,
    pub description: Description,
    pub user_string: String,
    pub debug_string: String,
    /// These point into the description's strings.
    attributes: Vec<Attribute>,
    this: Weak<Self>,
    /// The list of its memories, and of its memory's devices.
    pub alone: [*const Self; 1],
}

// SAFETY: the pointers are to its own parts, which never change.
unsafe impl Send for Device {}
// SAFETY: as above.
unsafe impl Sync for Device {}

impl Device {
    pub fn new(hardware: &'static vitrum_gpu::Device, process: Process) -> Arc<Self> {
        let description = hardware.description().in_process(process.index);
        let attributes = description.attributes.iter().filter_map(|(name, value)| match value {
            vitrum_gpu::Attribute::Int(count) => Some(Attribute::integer(name, *count)),
            vitrum_gpu::Attribute::Text(text) => Some(Attribute::text(name, text)),
            _ => None,
        });
        let more = [
            Attribute::text("name", &description.name),
            Attribute::text("isa", &description.isa),
            Attribute::integer("device_id", description.device_id as i64),
            Attribute::integer("process_count", process.count as i64),
        ];
        let attributes = attributes.chain(more).collect();
        Arc::new_cyclic(|this| Self {
            memory: Memory::new(),
            hardware,
            queue: OnceLock::new(),
            user_string: description.user_string(),
            debug_string: description.debug_string(),
            description,
            attributes,
            this: this.clone(),
            alone: [this.as_ptr()],
        })
    }

    pub fn id(&self) -> c_int {
        self.description.global_id() as c_int
    }

    /// The client id. The driver's would not do, since each platform counts from 0.
    pub fn local_id(&self) -> c_int {
        self.description.client_id as c_int
    }

    pub fn share(&self) -> Arc<Self> {
        self.this.upgrade().expect("a borrowed device has an owner")
    }

    /// Made at the first transfer. JAX starts every plugin, and a GPU's context takes memory.
    pub fn queue(&self) -> Result<&Queue> {
        match self.queue.get() {
            Some(queue) => Ok(queue),
            None => Queue::new(self.hardware).map(|queue| self.queue.get_or_init(|| queue)),
        }
    }
}

/// Unlike any other list, this has its count first.
#[repr(C)]
pub struct DescriptionAttributes(usize, *const Attribute);

pub fn description_attributes(device: &mut Handle<Device>) -> Result<DescriptionAttributes> {
    let Lent { start, len } = Lent::new(&device.get("device")?.attributes);
    Ok(DescriptionAttributes(len, start))
}

#[repr(C)]
pub struct DeviceAttributes {
    list: Lent<Attribute>,
    owner: *const c_void,
    deleter: extern "C" fn(*const c_void),
}

pub fn attributes(device: &mut Handle<Device>) -> Result<DeviceAttributes> {
    // The device owns them, but XLA aborts without a deleter.
    extern "C" fn deleter(_: *const c_void) {}
    let device = device.get("device")?;
    let (list, owner) = (Lent::new(&device.attributes), device.alone[0].cast());
    Ok(DeviceAttributes { list, owner, deleter })
}
