//! The plugin itself, and `PJRT_Client`: this process's devices.

use std::ffi::{c_int, c_void};
use std::sync::Arc;

use vitrum_service::{Error, Result};

use super::device::Device;
use crate::boundary::{Given, Handle, NamedValue, hand_over};
use crate::options::Process;

pub struct Client {
    pub process: Process,
    pub version: String,
    devices: Vec<Arc<Device>>,
    /// The same, as C sees them. They are all addressable, and are the memories too.
    pub pointers: Vec<*const Device>,
}

#[repr(C)]
pub struct Create {
    options: Given<NamedValue<Given<u8>>>,
    /// Unused. Asking it for other processes' devices would hang if one of them lacked the plugin.
    key_value_store: [*const c_void; 4],
}

pub fn create(args: &mut Create) -> Result<*mut Client> {
    let process = Process::from_options(args.options.get("create_options")?)?;
    let devices: Vec<_> = vitrum_gpu::devices().iter().map(|it| Device::new(it, process)).collect();
    let pointers = devices.iter().map(Arc::as_ptr).collect();
    let version = format!("vitrum {}", vitrum_service::version());
    Ok(hand_over(Client { process, version, devices, pointers }))
}

#[repr(C)]
pub struct Lookup {
    client: Handle<Client>,
    id: c_int,
}

impl Lookup {
    fn by(&self, name: &str, key: fn(&Device) -> c_int) -> Result<*const Device> {
        let (devices, id) = (&self.client.get("client")?.devices, self.id);
        devices.iter().find(|it| key(it) == id).map(Arc::as_ptr).ok_or_else(|| {
            let ids: Vec<_> = devices.iter().map(|it| key(it)).collect();
            Error::invalid_arguments(format!("{name} is {id}, but must be one of {ids:?}"))
        })
    }
}

pub fn lookup(args: &mut Lookup) -> Result<*const Device> {
    args.by("id", Device::id)
}

pub fn lookup_addressable(args: &mut Lookup) -> Result<*const Device> {
    args.by("local_hardware_id", Device::local_id)
}
