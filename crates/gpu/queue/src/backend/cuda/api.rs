//! Every function of NVIDIA's that vitrum calls.
//!
//! cudarc panics over a missing library or symbol. So a function can be reached only through the
//! list that `load` checks, and nothing is called before `load` has succeeded.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use libloading::Library;

use crate::failure::unimplemented;
use crate::{Error, Result, Status};

macro_rules! library {
    ($module:ident, $find:expr, types: $($type:ident)*, functions: $($function:ident)*) => {
        pub(super) mod $module {
            pub use cudarc::$module::sys::{$($type,)* $($function,)*};
            use cudarc::$module::sys;

            pub fn load() -> crate::Result<&'static libloading::Library> {
                static LOADED: std::sync::OnceLock<&libloading::Library> = std::sync::OnceLock::new();
                if let Some(library) = LOADED.get() {
                    return Ok(library);
                }
                #[cfg(target_os = "linux")]
                {
                    use super::super::loading::*;
                    $find?;
                }
                // SAFETY: loading runs the library's initialisers, which is what the user wants.
                let library = unsafe { sys::is_culib_present().then(|| sys::culib()) };
                let library = library.ok_or_else(|| super::missing(stringify!($module)))?;
                super::require_symbols(stringify!($module), library, &[$(stringify!($function)),*])?;
                Ok(LOADED.get_or_init(|| library))
            }
        }
    };
}

library!(driver, driver(),
    types: CUcontext CUdevice CUdevice_attribute CUevent CUevent_flags CUfunction
        CUfunction_attribute CUmodule CUresult CUstream CUstream_flags,
    functions: cuInit cuDriverGetVersion cuGetErrorName cuDeviceGetCount cuDeviceGet cuDeviceGetName
        cuDeviceGetAttribute cuDeviceGetUuid_v2 cuDeviceTotalMem_v2 cuDevicePrimaryCtxRetain
        cuCtxPushCurrent_v2 cuCtxPopCurrent_v2 cuCtxSynchronize cuMemAlloc_v2 cuMemFree_v2
        cuMemsetD8Async cuMemsetD32Async cuMemcpyHtoDAsync_v2 cuMemcpyDtoHAsync_v2
        cuMemcpyDtoDAsync_v2 cuStreamCreate cuStreamDestroy_v2 cuStreamSynchronize cuStreamWaitEvent
        cuEventCreate cuEventDestroy_v2 cuEventRecord cuEventQuery cuModuleLoadData cuModuleUnload
        cuModuleGetFunction cuModuleGetGlobal_v2 cuFuncSetAttribute cuLaunchKernel
);
library!(nvrtc, Wanted { stem: "nvrtc", wheel: "nvidia-cuda-nvrtc", behind: 0 }.load(),
    types: nvrtcProgram nvrtcResult,
    functions: nvrtcCreateProgram nvrtcDestroyProgram nvrtcAddNameExpression nvrtcCompileProgram
        nvrtcGetProgramLogSize nvrtcGetProgramLog nvrtcGetLoweredName nvrtcGetCUBINSize nvrtcGetCUBIN
        nvrtcGetPTXSize nvrtcGetPTX nvrtcGetNumSupportedArchs nvrtcGetSupportedArchs
);
library!(cublas, Wanted { stem: "cublas", wheel: "nvidia-cublas", behind: 0 }.load(),
    types: cublasHandle_t cublasStatus_t cublasOperation_t cublasComputeType_t cublasGemmAlgo_t
        cublasMath_t cudaDataType_t,
    functions: cublasCreate_v2 cublasDestroy_v2 cublasSetStream_v2 cublasSetMathMode cublasGemmEx
        cublasGemmStridedBatchedEx cublasSgemv_v2 cublasDgemv_v2
);
library!(cusolver, Wanted { stem: "cusolver", wheel: "nvidia-cusolver", behind: 1 }.load(),
    types: cusolverDnHandle_t cusolverStatus_t cublasOperation_t cublasFillMode_t,
    functions: cusolverDnCreate cusolverDnDestroy cusolverDnSetStream
        cusolverDnSgetrf_bufferSize cusolverDnSgetrf cusolverDnSgetrs
        cusolverDnDgetrf_bufferSize cusolverDnDgetrf cusolverDnDgetrs
        cusolverDnSpotrf_bufferSize cusolverDnSpotrf cusolverDnSpotrs
        cusolverDnDpotrf_bufferSize cusolverDnDpotrf cusolverDnDpotrs
);
library!(cufft, Wanted { stem: "cufft", wheel: "nvidia-cufft", behind: 1 }.load(),
    types: cufftHandle cufftResult cufftType,
    functions: cufftPlanMany cufftDestroy cufftSetStream cufftExecC2C cufftExecR2C cufftExecC2R
        cufftExecZ2Z cufftExecD2Z cufftExecZ2D
);

fn missing(name: &str) -> Error {
    unimplemented(format!("CUDA's {name} library is not on the loader's path"))
}

fn require_symbols(name: &str, library: &Library, symbols: &[&str]) -> Result<()> {
    // SAFETY: the address is not used.
    match symbols.iter().find(|&&it| unsafe { library.get::<*const ()>(it) }.is_err()) {
        Some(symbol) => {
            Err(unimplemented(format!("CUDA's {name} library is too old: it lacks {symbol}")))
        }
        None => Ok(()),
    }
}

/// The first of `names` that the driver has, for a function that not every driver has.
///
/// # Safety
/// `F` must be the function's type.
pub(super) unsafe fn optional<F: Copy>(names: &[&str]) -> Option<F> {
    let library = driver::load().ok()?;
    // SAFETY: the caller vouches for the type, and the library is never unloaded.
    names.iter().find_map(|&name| unsafe { library.get::<F>(name) }.ok().map(|it| *it))
}

/// A status of NVIDIA's.
pub(super) trait Checked {
    fn check(self, call: &str) -> Result<()>;
}

/// Calls a function that returns its result through a pointer.
///
/// # Safety
/// `fill` must fill it in if it succeeds.
pub(super) unsafe fn get<T, S: Checked>(call: &str, fill: impl FnOnce(*mut T) -> S) -> Result<T> {
    let mut value = MaybeUninit::uninit();
    fill(value.as_mut_ptr()).check(call)?;
    // SAFETY: the caller vouches for it.
    Ok(unsafe { value.assume_init() })
}

/// A handle, with the function that destroys it when it is dropped.
pub(super) struct Owned<T: Copy, S>(pub T, unsafe fn(T) -> S);

impl<T: Copy, S> Owned<T, S> {
    /// # Safety
    /// The handle must be live, and nothing else may destroy it.
    pub unsafe fn new(handle: T, destroy: unsafe fn(T) -> S) -> Self {
        Self(handle, destroy)
    }
}

impl<T: Copy, S> Drop for Owned<T, S> {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and is not used again.
        unsafe { self.1(self.0) };
    }
}

impl Checked for driver::CUresult {
    fn check(self, call: &str) -> Result<()> {
        let status = match self {
            Self::CUDA_SUCCESS => return Ok(()),
            Self::CUDA_ERROR_OUT_OF_MEMORY => Status::OutOfMemory,
            Self::CUDA_ERROR_INVALID_VALUE | Self::CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES => {
                Status::InvalidArguments
            }
            _ => Status::RuntimeError,
        };
        // The driver may be newer than cudarc's list of names.
        let mut name: *const c_char = std::ptr::null();
        // SAFETY: the driver leaves null or a static string.
        let name = unsafe {
            driver::cuGetErrorName(self, &mut name);
            if name.is_null() { c"an error" } else { CStr::from_ptr(name) }
        };
        Err(Error::new(status, format!("{call} gave {} ({})", name.to_string_lossy(), self as u32)))
    }
}

macro_rules! checked {
    ($type:ty, $success:ident, $($code:ident => $status:ident),*) => {
        impl Checked for $type {
            fn check(self, call: &str) -> Result<()> {
                let (status, name) = match self {
                    Self::$success => return Ok(()),
                    $(Self::$code => (Status::$status, stringify!($code)),)*
                    _ => (Status::RuntimeError, "an error"),
                };
                Err(Error::new(status, format!("{call} gave {name} ({})", self as u32)))
            }
        }
    };
}
checked!(nvrtc::nvrtcResult, NVRTC_SUCCESS,
    NVRTC_ERROR_OUT_OF_MEMORY => OutOfMemory,
    NVRTC_ERROR_COMPILATION => InvalidArguments,
    NVRTC_ERROR_INVALID_OPTION => InvalidArguments,
    NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID => InvalidArguments,
    NVRTC_ERROR_BUILTIN_OPERATION_FAILURE => RuntimeError
);
checked!(cublas::cublasStatus_t, CUBLAS_STATUS_SUCCESS,
    CUBLAS_STATUS_ALLOC_FAILED => OutOfMemory,
    CUBLAS_STATUS_INVALID_VALUE => InvalidArguments,
    CUBLAS_STATUS_NOT_SUPPORTED => Unimplemented,
    CUBLAS_STATUS_ARCH_MISMATCH => Unimplemented,
    CUBLAS_STATUS_NOT_INITIALIZED => RuntimeError,
    CUBLAS_STATUS_EXECUTION_FAILED => RuntimeError
);
checked!(cusolver::cusolverStatus_t, CUSOLVER_STATUS_SUCCESS,
    CUSOLVER_STATUS_ALLOC_FAILED => OutOfMemory,
    CUSOLVER_STATUS_INVALID_VALUE => InvalidArguments,
    CUSOLVER_STATUS_NOT_SUPPORTED => Unimplemented,
    CUSOLVER_STATUS_ARCH_MISMATCH => Unimplemented,
    CUSOLVER_STATUS_NOT_INITIALIZED => RuntimeError,
    CUSOLVER_STATUS_EXECUTION_FAILED => RuntimeError
);
checked!(cufft::cufftResult, CUFFT_SUCCESS,
    CUFFT_ALLOC_FAILED => OutOfMemory,
    CUFFT_INVALID_VALUE => InvalidArguments,
    CUFFT_INVALID_SIZE => Unimplemented,
    CUFFT_NOT_SUPPORTED => Unimplemented,
    CUFFT_INTERNAL_ERROR => RuntimeError,
    CUFFT_EXEC_FAILED => RuntimeError
);
