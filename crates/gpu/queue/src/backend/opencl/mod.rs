//! OpenCL 1.2 and later, through the ICD loader.

mod program;
mod routines;
mod stream;

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard};

use opencl3::context::Context;
use opencl3::device::{self as cl_device, Device};
use opencl3::error_codes::{self as codes, ClError};
use opencl3::{memory, platform};

use super::{Driver, Found, Program, Stream};
use crate::{Description, Error, Platform, Result, Source, Status, lock};

struct Gpu {
    device: Device,
    context: Context,
    /// The side of vitrum's own square work-groups.
    side: usize,
    has_doubles: bool,
    /// Vitrum's own programs, by name. Setting a kernel's arguments needs the lock too.
    built: Mutex<HashMap<String, routines::Built>>,
    /// Present where only one thread at a time may use the device's queues.
    one_at_a_time: Option<Mutex<()>>,
}

impl Gpu {
    /// To be held around each use of a queue.
    fn admit(&self) -> Option<MutexGuard<'_, ()>> {
        self.one_at_a_time.as_ref().map(lock)
    }
}

/// Turns a driver's code into an error that names the call.
fn failed<E: Into<ClError>>(call: &str) -> impl FnOnce(E) -> Error {
    move |code| {
        let code = code.into();
        let status = match code.0 {
            codes::CL_MEM_OBJECT_ALLOCATION_FAILURE
            | codes::CL_OUT_OF_HOST_MEMORY
            | codes::CL_INVALID_BUFFER_SIZE => Status::OutOfMemory,
            codes::CL_INVALID_WORK_GROUP_SIZE
            | codes::CL_INVALID_WORK_ITEM_SIZE
            | codes::CL_INVALID_GLOBAL_WORK_SIZE
            | codes::CL_INVALID_KERNEL_ARGS
            | codes::CL_INVALID_ARG_INDEX
            | codes::CL_INVALID_ARG_SIZE
            | codes::CL_INVALID_ARG_VALUE => Status::InvalidArguments,
            _ => Status::RuntimeError,
        };
        Error::new(status, format!("{call} gave {code}"))
    }
}

pub(crate) fn find() -> Result<Vec<Found>> {
    let loader = if cfg!(windows) { "OpenCL.dll" } else { "libOpenCL.so.1" };
    let absent = |why| Error::new(Status::RuntimeError, format!("{loader} {why}"));
    let platforms = platform::get_platforms().map_err(|code| match code.0 {
        codes::DLOPEN_RUNTIME_LOAD_FAILED => absent("is not on the loader's path"),
        codes::CL_PLATFORM_NOT_FOUND_KHR => absent("finds no installed driver"),
        _ => failed("clGetPlatformIDs")(code),
    })?;
    let mut found = Vec::new();
    for platform in platforms {
        // One broken driver must not hide the others.
        for id in platform.get_devices(cl_device::CL_DEVICE_TYPE_ALL).unwrap_or_default() {
            let device = Device::new(id);
            let description =
                describe(device, found.len()).with_text("driver", platform.name().ok());
            found.push(Found { description, open: Box::new(move || open(device)) });
        }
    }
    Ok(found)
}

fn describe(device: Device, index: usize) -> Description {
    let class = device.dev_type().ok().map(|bits| match bits {
        _ if bits & cl_device::CL_DEVICE_TYPE_CPU != 0 => "cpu",
        _ if bits & cl_device::CL_DEVICE_TYPE_GPU != 0 => "gpu",
        _ => "accelerator",
    });
    Description::new(Platform::OpenCl, index, &device.name().unwrap_or_default(), "opencl")
        .with_count("memory_bytes", device.global_mem_size().ok())
        .with_count("compute_units", device.max_compute_units().ok())
        .with_count("max_block_threads", device.max_work_group_size().ok())
        .with_count("shared_memory_bytes", device.local_mem_size().ok())
        .with_count("fp64", Some(i64::from(has_doubles(device))))
        .with_text("class", class.map(str::to_owned))
        .with_text("vendor", device.vendor().ok())
        .with_text("driver_version", device.driver_version().ok())
}

fn has_doubles(device: Device) -> bool {
    device.extensions().is_ok_and(|all| all.split(' ').any(|it| it == "cl_khr_fp64"))
}

/// PoCL's `basic` device, later named `cpu-minimal`, runs a command inside the call that queues it.
/// In PoCL 3.1 it deadlocks if another thread queues one meanwhile.
fn runs_while_queueing(device: Device) -> bool {
    device.name().is_ok_and(|name| name.starts_with("basic") || name.starts_with("cpu-minimal"))
}

fn open(device: Device) -> Result<&'static dyn Driver> {
    let context = Context::from_device(&device).map_err(failed("clCreateContext"))?;
    let most = device.max_work_group_size().map_err(failed("clGetDeviceInfo"))?;
    let side = [16, 8, 4, 2].into_iter().find(|side| side * side <= most).unwrap_or(1);
    let (has_doubles, built) = (has_doubles(device), Mutex::default());
    let one_at_a_time = runs_while_queueing(device).then(Mutex::default);
    Ok(Box::leak(Box::new(Gpu { device, context, side, has_doubles, built, one_at_a_time })))
}

impl Driver for Gpu {
    fn allocate(&self, bytes: usize) -> Result<usize> {
        let (context, host) = (self.context.get(), std::ptr::null_mut());
        // SAFETY: the context is live, and no host memory is named.
        unsafe { memory::create_buffer(context, memory::CL_MEM_READ_WRITE, bytes, host) }
            .map(|buffer| buffer.expose_provenance())
            .map_err(failed("clCreateBuffer"))
    }

    unsafe fn free(&self, handle: usize, _: usize) {
        // SAFETY: the caller vouches for the handle. Commands hold references of their own.
        let _ =
            unsafe { memory::release_mem_object(std::ptr::with_exposed_provenance_mut(handle)) };
    }

    fn stream(&'static self) -> Result<Box<dyn Stream>> {
        Ok(Box::new(stream::Commands::new(self)?))
    }

    fn compile(&'static self, source: &Source) -> Result<Box<dyn Program>> {
        Ok(Box::new(program::Custom::new(self, source)?))
    }
}
