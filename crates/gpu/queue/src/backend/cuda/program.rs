//! Loads and launches users' kernels.

use std::ffi::{CString, c_void};
use std::ptr::{from_ref, null_mut};
use std::sync::Mutex;

use super::api::driver::{self as cu, CUfunction_attribute, CUresult};
use super::api::{self, Checked, get};
use super::stream::Work;
use super::{Gpu, nvrtc};
use crate::backend::{Launch, Parameter, Program, Takes};
use crate::failure::require;
use crate::kernel::Given;
use crate::{Result, Source, dump, lock};

pub(super) struct Module {
    gpu: &'static Gpu,
    image: Vec<u8>,
    module: cu::CUmodule,
    function: cu::CUfunction,
    parameters: Option<Vec<Parameter>>,
    /// The address of the header's pointer to its sink.
    sink: Option<u64>,
    /// The dynamic shared memory that the function has been allowed.
    allowed: Mutex<i32>,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Module {}
// SAFETY: as above.
unsafe impl Sync for Module {}

impl Module {
    pub fn new(gpu: &'static Gpu, source: &Source) -> Result<Self> {
        let nvrtc::Compiled { image, symbol } =
            nvrtc::compile(source, &nvrtc::architecture(gpu.capability)?)?;
        let sink_name = CString::new(dump::SINK_NAME).unwrap_or_default();
        // SAFETY: the image is NVRTC's, the names are C strings, and the rest are locals.
        gpu.within(|| unsafe {
            let module =
                get("cuModuleLoadData", |it| cu::cuModuleLoadData(it, image.as_ptr().cast()))?;
            let function = |it| cu::cuModuleGetFunction(it, module, symbol.as_ptr());
            let function = get("cuModuleGetFunction", function).inspect_err(|_| {
                cu::cuModuleUnload(module);
            })?;
            let sink = |it| cu::cuModuleGetGlobal_v2(it, &mut 0, module, sink_name.as_ptr());
            let (sink, parameters) = (get("cuModuleGetGlobal", sink).ok(), parameters(function));
            Ok(Self { gpu, image, module, function, parameters, sink, allowed: Mutex::new(0) })
        })
    }

    /// # Safety
    /// The launch's caller vouches for the kernel.
    pub unsafe fn launch(&self, work: &mut Work, launch: &Launch) -> Result<()> {
        let (mut values, mut shared) = (Vec::<*mut c_void>::new(), 0usize);
        let address = |it: &&Given| if let Given::Buffer(it) = it { it.start().handle } else { 0 };
        let addresses: Vec<usize> = launch.args.iter().map(address).collect();
        for (given, address) in launch.args.iter().zip(&addresses) {
            match given {
                Given::Buffer(_) => values.push(from_ref(address).cast_mut().cast()),
                Given::Value(bytes, _) => values.push(bytes.as_ptr().cast_mut().cast()),
                Given::Shared(bytes) => shared = shared.saturating_add(*bytes),
            }
        }
        require!(
            shared <= i32::MAX as usize,
            "shared memory is {shared} bytes, but no device has that"
        );
        let (stream, shared) = (work.stream, shared as i32);
        let ([gx, gy, gz], [bx, by, bz]) = (launch.grid.blocks, launch.grid.threads);

        // SAFETY: the handles are live, the driver only reads the values, and it copies them.
        unsafe {
            // More than 48 KiB has to be asked for.
            let mut allowed = lock(&self.allowed);
            if shared > *allowed {
                let which = CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
                cu::cuFuncSetAttribute(self.function, which, shared)
                    .check(&format!("cuFuncSetAttribute for {shared} bytes of shared memory"))?;
                *allowed = shared;
            }
            drop(allowed);
            if let Some((pointer, sink)) = self.sink.zip(launch.sink) {
                for half in 0..2 {
                    let word = (sink.handle as u64 >> (32 * half)) as u32;
                    cu::cuMemsetD32Async(pointer + 4 * half, word, 1, stream)
                        .check("cuMemsetD32Async")?;
                }
            }
            work.begin()?;
            let (function, shared, values) = (self.function, shared as u32, values.as_mut_ptr());
            cu::cuLaunchKernel(function, gx, gy, gz, bx, by, bz, shared, stream, values, null_mut())
                .check("cuLaunchKernel")
        }
    }
}

/// The parameters' sizes, which drivers tell from CUDA 12.4 on.
///
/// # Safety
/// The function must be live.
unsafe fn parameters(function: cu::CUfunction) -> Option<Vec<Parameter>> {
    type Info = unsafe extern "C" fn(cu::CUfunction, usize, *mut usize, *mut usize) -> CUresult;
    // SAFETY: that is its type in cuda.h.
    let info = unsafe { api::optional::<Info>(&["cuFuncGetParamInfo"]) }?;
    let mut all = Vec::new();
    loop {
        let (index, mut offset, mut size) = (all.len(), 0, 0);
        // SAFETY: this fills in locals.
        match unsafe { info(function, index, &mut offset, &mut size) } {
            CUresult::CUDA_SUCCESS => {
                all.push(Parameter { name: format!("arg{index}"), takes: Takes::Bytes(size) });
            }
            CUresult::CUDA_ERROR_INVALID_VALUE => return Some(all),
            _ => return None,
        }
    }
}

impl Program for Module {
    fn parameters(&self) -> Option<&[Parameter]> {
        self.parameters.as_deref()
    }

    fn dumps(&self) -> bool {
        self.sink.is_some()
    }

    fn binary(&self) -> Vec<u8> {
        self.image.clone()
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: the module is live, no work is using it, and it is not used again.
        self.gpu.when_idle(|| _ = unsafe { cu::cuModuleUnload(self.module) });
    }
}
