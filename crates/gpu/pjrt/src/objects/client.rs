//! The plugin itself, and `PJRT_Client`: this process's devices.

use std::ffi::{c_int, c_void};
use std::sync::Arc;

use vitrum_service::{Error, Result};

use super::device::{Attribute, Device};
use crate::boundary::{Given, Handle, Lent, NamedValue, hand_over};
use crate::options::Process;

pub struct Client {
    process: Process,
    version: String,
    devices: Vec<Arc<Device>>,
    /// The same, as C sees them.
    pointers: Vec<*const Device>,
}

pub fn initialize_plugin(_: &mut ()) -> Result<()> {
    Ok(())
}

pub fn plugin_attributes(_: &mut ()) -> Result<Lent<Attribute>> {
    Ok(Lent::new(&[]))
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

pub fn platform_name(client: &mut Handle<Client>) -> Result<Lent<u8>> {
    client.get("client").map(|_| Lent::new("vitrum"))
}

pub fn platform_version(client: &mut Handle<Client>) -> Result<Lent<u8>> {
    Ok(Lent::new(&client.get("client")?.version))
}

pub fn process_index(client: &mut Handle<Client>) -> Result<c_int> {
    Ok(client.get("client")?.process.index as c_int)
}

/// Nothing here depends on them, but a distributed job aborts if this fails.
pub fn hear_of_other_processes(client: &mut Handle<Client>) -> Result<()> {
    client.get("client").map(drop)
}

/// These are all addressable, and are the memories too.
pub fn devices(client: &mut Handle<Client>) -> Result<Lent<*const Device>> {
    Ok(Lent::new(&client.get("client")?.pointers))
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
