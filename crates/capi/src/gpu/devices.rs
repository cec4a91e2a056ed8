//! Device descriptions.

use std::ffi::{CString, c_char, c_int};
use std::mem::MaybeUninit;
use std::ptr::null;

use vitrum_gpu::{Attribute, Device};
use vitrum_service::process::Lazy;
use vitrum_service::{Result, Status};

use super::{guard, text};
use crate::api::{bad, not_null};

/// A fact about a device, such as "memory_bytes" or "compute_units".
#[repr(C)]
pub struct vitrum_gpu_attribute_t {
    pub name: *const c_char,
    /// Null if the value is `number`.
    pub text: *const c_char,
    pub number: i64,
}

/// It belongs to the library, lasts for ever, and may gain fields at its end.
#[repr(C)]
pub struct vitrum_gpu_device_t {
    /// The driver's number for it.
    pub device_id: c_int,
    /// Its place in the list, by which the other functions know it. The CPU is 0.
    pub client_id: c_int,
    pub process_index: c_int,
    /// Its name in logs: "cpu", "cuda:0", "opencl:1".
    pub name: *const c_char,
    /// The product's name.
    pub kind: *const c_char,
    pub user_string: *const c_char,
    pub debug_string: *const c_char,
    pub attributes: *const vitrum_gpu_attribute_t,
    pub attribute_count: usize,
}

// SAFETY: all that it points to is leaked, and never changes.
unsafe impl Sync for vitrum_gpu_device_t {}
// SAFETY: as above.
unsafe impl Send for vitrum_gpu_device_t {}

fn describe(device: &Device) -> vitrum_gpu_device_t {
    let keep = |text: &str| {
        CString::new(text.replace('\0', " ")).unwrap_or_default().into_raw().cast_const()
    };
    let attribute = |(name, value): &(&str, Attribute)| match value {
        Attribute::Int(number) => {
            vitrum_gpu_attribute_t { name: keep(name), text: null(), number: *number }
        }
        other => {
            vitrum_gpu_attribute_t { name: keep(name), text: keep(&other.to_string()), number: 0 }
        }
    };
    let own = device.description();
    vitrum_gpu_device_t {
        device_id: own.device_id as c_int,
        client_id: own.client_id as c_int,
        process_index: own.process_index as c_int,
        name: keep(&own.name),
        kind: keep(&own.kind),
        user_string: keep(&own.user_string()),
        debug_string: keep(&own.debug_string()),
        attributes: own.attributes.iter().map(attribute).collect::<Vec<_>>().leak().as_ptr(),
        attribute_count: own.attributes.len(),
    }
}

pub(super) fn device(client_id: c_int) -> Result<&'static Device> {
    let all = vitrum_gpu::devices();
    let found = usize::try_from(client_id).ok().and_then(|index| all.get(index));
    found.ok_or_else(|| bad("client_id", client_id, format_args!("from 0 to {}", all.len() - 1)))
}

/// Counts the CPU, then each CUDA device, then each OpenCL device.
#[unsafe(no_mangle)]
pub extern "C" fn vitrum_gpu_device_count(count: Option<&mut MaybeUninit<c_int>>) -> Status {
    guard("gpu_device_count", || {
        not_null("count", count)?.write(vitrum_gpu::devices().len() as c_int);
        Ok(())
    })
}

/// Finds a device by its name. If its platform has none, the error says why.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vitrum_gpu_device_find(
    name: *const c_char,
    client_id: Option<&mut MaybeUninit<c_int>>,
) -> Status {
    guard("gpu_device_find", || {
        // SAFETY: it is null or a C string.
        let found = vitrum_gpu::device(unsafe { text("name", name) }?)?;
        not_null("client_id", client_id)?.write(found.description().client_id as c_int);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn vitrum_gpu_device_describe(
    client_id: c_int,
    description: Option<&mut MaybeUninit<*const vitrum_gpu_device_t>>,
) -> Status {
    static ALL: Lazy<Vec<vitrum_gpu_device_t>> =
        Lazy::new(|| vitrum_gpu::devices().iter().map(describe).collect());
    guard("gpu_device_describe", || {
        let index = device(client_id)?.description().client_id;
        not_null("description", description)?.write(&ALL[index]);
        Ok(())
    })
}
