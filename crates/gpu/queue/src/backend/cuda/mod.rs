//! NVIDIA's driver and libraries. This layer only translates: it has not been run on a GPU.

mod api;
mod blas;
mod fft;
#[cfg(target_os = "linux")]
mod loading;
pub(crate) mod nvrtc;
mod program;
#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only headers are searched for"))]
mod search;
mod solver;
mod stream;

use std::ffi::{CStr, c_char};
use std::ptr::null_mut;

use api::driver::{self as cu, CUdevice_attribute as Attribute};
use api::{Checked, get};

use super::{Driver, Found, Program, Stream};
use crate::{Description, Error, Platform, Result, Source, Status};

struct Gpu {
    /// The primary context, which the libraries and the rest of the process share.
    context: cu::CUcontext,
    /// Ten times the major compute capability, plus the minor.
    capability: i32,
}

// SAFETY: any number of threads may use a context.
unsafe impl Sync for Gpu {}

pub(crate) fn find() -> Result<Vec<Found>> {
    cu::load()?;
    // SAFETY: the functions are there, and take only places for their results.
    let count = unsafe {
        cu::cuInit(0).check("cuInit")?;
        get("cuDeviceGetCount", |count| cu::cuDeviceGetCount(count))?
    };
    (0..count).map(describe).collect()
}

fn describe(ordinal: i32) -> Result<Found> {
    // SAFETY: each call fills in a local of the size that it is told or that its type implies. The
    // name's last byte stays 0.
    unsafe {
        let device = get("cuDeviceGet", |it| cu::cuDeviceGet(it, ordinal))?;
        let attribute =
            |which| get("cuDeviceGetAttribute", |it| cu::cuDeviceGetAttribute(it, which, device));
        let major = attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
        let minor = attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
        let capability = 10 * major + minor;
        let mut name = [0 as c_char; 256];
        cu::cuDeviceGetName(name.as_mut_ptr(), 255, device).check("cuDeviceGetName")?;
        let name = CStr::from_ptr(name.as_ptr()).to_string_lossy();
        let memory = get("cuDeviceTotalMem", |it| cu::cuDeviceTotalMem_v2(it, device));
        let uuid = get("cuDeviceGetUuid", |it| cu::cuDeviceGetUuid_v2(it, device));
        let version = get("cuDriverGetVersion", |it| cu::cuDriverGetVersion(it))?;
        search::limit_to(version / 1000);

        let isa = format!("sm_{capability}");
        let counts = [
            ("compute_units", Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
            ("max_block_threads", Attribute::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
            (
                "shared_memory_bytes",
                Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
            ),
        ];
        let description = Description::new(Platform::Cuda, ordinal as usize, &name, &isa)
            .with_count("memory_bytes", memory.ok());
        let description = (counts.into_iter())
            .fold(description, |all, (name, which)| all.with_count(name, attribute(which).ok()))
            .with_count("fp64", Some(1))
            .with_text("class", Some("gpu".into()))
            .with_text("compute_capability", Some(format!("{major}.{minor}")))
            .with_text("uuid", uuid.ok().map(|it| show_uuid(it.bytes)))
            .with_text(
                "driver_version",
                Some(format!("{}.{}", version / 1000, version % 1000 / 10)),
            );
        Ok(Found { description, open: Box::new(move || open(device, capability)) })
    }
}

/// As `nvidia-smi -L` shows it.
fn show_uuid(bytes: [c_char; 16]) -> String {
    let hex = bytes.map(|byte| format!("{byte:02x}"));
    format!("GPU-{}", [0..4, 4..6, 6..8, 8..10, 10..16].map(|part| hex[part].concat()).join("-"))
}

fn open(device: cu::CUdevice, capability: i32) -> Result<&'static dyn Driver> {
    // SAFETY: the device is the driver's own. The context is never released.
    let context =
        unsafe { get("cuDevicePrimaryCtxRetain", |it| cu::cuDevicePrimaryCtxRetain(it, device)) }?;
    Ok(Box::leak(Box::new(Gpu { context, capability })))
}

impl Gpu {
    /// Runs `work` in this device's context, and puts the thread's own back.
    fn within<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        struct Pushed;
        impl Drop for Pushed {
            fn drop(&mut self) {
                // SAFETY: this fills in a local.
                unsafe { cu::cuCtxPopCurrent_v2(&mut null_mut()) };
            }
        }
        // SAFETY: the context lives for ever.
        unsafe { cu::cuCtxPushCurrent_v2(self.context) }.check("cuCtxPushCurrent")?;
        let _pushed = Pushed;
        work()
    }

    /// Runs `release` once all work is done. The driver's own releases do not promise to wait.
    fn when_idle(&self, release: impl FnOnce()) {
        let _ = self.within(|| {
            // SAFETY: it takes no argument.
            unsafe { cu::cuCtxSynchronize() };
            release();
            Ok(())
        });
    }
}

impl Driver for Gpu {
    fn allocate(&self, bytes: usize) -> Result<usize> {
        // SAFETY: this fills in a local.
        let address =
            self.within(|| unsafe { get("cuMemAlloc", |it| cu::cuMemAlloc_v2(it, bytes)) });
        // The only value that can be invalid is too large a size.
        address.map(|it| it as usize).map_err(|error| match error.status() {
            Status::InvalidArguments => Error::new(Status::OutOfMemory, error.message().to_owned()),
            _ => error,
        })
    }

    unsafe fn free(&self, handle: usize, _: usize) {
        // SAFETY: the caller vouches for the handle, and no work is using it.
        self.when_idle(|| _ = unsafe { cu::cuMemFree_v2(handle as u64) });
    }

    fn stream(&'static self) -> Result<Box<dyn Stream>> {
        Ok(Box::new(stream::CudaStream::new(self)?))
    }

    fn compile(&'static self, source: &Source) -> Result<Box<dyn Program>> {
        Ok(Box::new(program::Module::new(self, source)?))
    }
}
