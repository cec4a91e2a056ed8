//! The service layer of vitrum: statuses, settings, CPU detection, the call log, and the hooks
//! for profilers and debuggers.
//!
//! It knows no operation and holds no kernel, so any kernel library can adopt it:
//!
//! ```
//! use vitrum_service::log::{self, Call, Value};
//! use vitrum_service::Isa;
//!
//! fn sum(x: &[f64]) -> f64 {
//!     let timer = log::start();
//!     let total = x.iter().sum();
//!     if let Some(timer) = timer {
//!         let args = [("n", Value::from(x.len()))];
//!         timer.finish(Call::new("sum", &args, "loop", Isa::Baseline).flops(x.len() as u64));
//!     }
//!     total
//! }
//! assert_eq!(sum(&[1.0, 2.0]), 3.0);
//! ```
//!
//! Settings are global, and safe to change from any thread. A call beats the environment.

pub mod cpu;
pub mod device;
pub mod jit;
#[cfg(target_os = "linux")]
#[doc(hidden)]
pub mod linux;
pub mod log;
mod named;
pub mod process;
pub mod settings;
mod status;
mod version;

pub use cpu::Isa;
pub use log::set_verbose_output;
pub use settings::fpmath::{FpmathMode, get_default_fpmath_mode, set_default_fpmath_mode};
pub use settings::gpu_timing::{GpuTiming, get_gpu_timing, set_gpu_timing};
pub use settings::hints::{IsaHints, get_cpu_isa_hints, set_cpu_isa_hints};
pub use settings::isa_cap::{get_effective_cpu_isa, isa_allowed, set_max_cpu_isa};
pub use settings::jit::{
    JitProfiling, set_jit_debug, set_jit_dump, set_jit_profiling_flags,
    set_jit_profiling_jitdumpdir,
};
pub use settings::threads::{
    get_num_threads, set_local_num_threads, set_num_threads, unset_num_threads, with_num_threads,
};
pub use settings::verbose::{mkl_verbose, onednn_verbose, set_verbose};
pub use status::{Error, ErrorKind, Result, Status};
pub use version::{Version, version};
