//! The service functions, with oneDNN's signatures.

use std::ffi::{CStr, c_char, c_int, c_uint};
use std::mem::MaybeUninit;

use vitrum_service::{self as service, FpmathMode, Isa, IsaHints, JitProfiling, Result, Status};

use super::types::*;
use super::{at_least, bad, not_null};
use crate::status::{self, guard};

pub(crate) fn fpmath_mode(name: &str, number: c_uint) -> Result<FpmathMode> {
    let mode = FpmathMode::all().find(|&it| it as c_uint == number);
    mode.ok_or_else(|| bad(name, number as c_int, "a vitrum_fpmath_mode_t, 0 to 4"))
}

fn switch(enable: c_int) -> Result<bool> {
    matches!(enable, 0 | 1).then_some(enable == 1).ok_or_else(|| bad("enable", enable, "0 or 1"))
}

/// Why this thread's latest failed call failed, or "". The next failure overwrites the text.
#[unsafe(no_mangle)]
pub extern "C" fn vitrum_last_error() -> *const c_char {
    status::last_message()
}

/// The name of a status, such as "invalid_arguments".
#[unsafe(no_mangle)]
pub extern "C" fn vitrum_status_name(status: MaybeUninit<vitrum_status_t>) -> *const c_char {
    const NAMES: [&CStr; 7] = [
        c"success",
        c"out_of_memory",
        c"invalid_arguments",
        c"unimplemented",
        c"iterator_ends",
        c"runtime_error",
        c"not_required",
    ];
    NAMES.get(number(&status) as usize).unwrap_or(&c"unknown status").as_ptr()
}

#[unsafe(no_mangle)]
pub extern "C" fn vitrum_version() -> *const vitrum_version_t {
    const OWN: service::Version = service::version();
    static HASH: [u8; OWN.hash.len() + 1] = {
        let mut terminated = [0; OWN.hash.len() + 1];
        terminated.split_at_mut(OWN.hash.len()).0.copy_from_slice(OWN.hash.as_bytes());
        terminated
    };
    static VERSION: vitrum_version_t = vitrum_version_t {
        major: OWN.major as c_int,
        minor: OWN.minor as c_int,
        patch: OWN.patch as c_int,
        hash: HASH.as_ptr().cast(),
        cpu_runtime: OWN.cpu_runtime,
        gpu_runtime: OWN.gpu_runtime,
    };
    &raw const VERSION
}

/// 0 logs nothing, 1 executions and rejected calls, 2 also creation and compilation.
#[unsafe(no_mangle)]
pub extern "C" fn vitrum_set_verbose(level: c_int) -> Status {
    guard("set_verbose", || service::set_verbose(level))
}

/// The same, and the default format becomes oneDNN's.
#[unsafe(no_mangle)]
pub extern "C" fn vitrum_onednn_verbose(level: c_int) -> Status {
    guard("onednn_verbose", || service::onednn_verbose(level))
}

/// oneMKL's switch, which makes its format the default: 0 is off, and 1 and 2 log calls. On a GPU,
/// 1 does not time them and 2 waits for each. Returns the new mode, or -1 for any other.
#[unsafe(no_mangle)]
pub extern "C" fn vitrum_mkl_verbose(mode: c_int) -> c_int {
    let status = guard("mkl_verbose", || service::mkl_verbose(mode).map(drop));
    if status == Status::Success { mode } else { -1 }
}

/// Applies to operations that are created afterwards and have no mode of their own.
#[unsafe(no_mangle)]
pub extern "C" fn vitrum_set_default_fpmath_mode(
    mode: MaybeUninit<vitrum_fpmath_mode_t>,
) -> Status {
    guard("set_default_fpmath_mode", || {
        fpmath_mode("mode", number(&mode)).map(service::set_default_fpmath_mode)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn vitrum_get_default_fpmath_mode(
    mode: Option<&mut MaybeUninit<vitrum_fpmath_mode_t>>,
) -> Status {
    guard("get_default_fpmath_mode", || {
        *not_null("mode", mode)? = numbered(service::get_default_fpmath_mode() as c_uint);
        Ok(())
    })
}

/// 1 writes each kernel that is made afterwards to vitrum_dump_NAME.bin, and 0 stops that.
#[unsafe(no_mangle)]
pub extern "C" fn vitrum_set_jit_dump(enable: c_int) -> Status {
    guard("set_jit_dump", || switch(enable).map(service::set_jit_dump))
}

/// 1 announces each kernel that is made afterwards to GDB, and 0 stops that.
#[unsafe(no_mangle)]
pub extern "C" fn vitrum_set_jit_debug(enable: c_int) -> Status {
    guard("set_jit_debug", || switch(enable).map(service::set_jit_debug))
}

/// `flags` is a sum of the VITRUM_JIT_PROFILE_ values. The default is VTUNE.
#[unsafe(no_mangle)]
pub extern "C" fn vitrum_set_jit_profiling_flags(flags: c_uint) -> Status {
    guard("set_jit_profiling_flags", || {
        JitProfiling::from_bits(flags).map(service::set_jit_profiling_flags)
    })
}

/// The jitdump goes under `dir`/.debug/jit. Null restores the order JITDUMPDIR, HOME, ".".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vitrum_set_jit_profiling_jitdumpdir(dir: *const c_char) -> Status {
    guard("set_jit_profiling_jitdumpdir", || {
        // SAFETY: a string that is not null is terminated.
        let dir = (!dir.is_null()).then(|| unsafe { CStr::from_ptr(dir) });
        service::set_jit_profiling_jitdumpdir(dir.map(crate::host::path).transpose()?)
    })
}

/// Appends the log to the file `path` from now on, where %p is the process id. It turns nothing on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vitrum_set_verbose_output(path: *const c_char) -> Status {
    guard("set_verbose_output", || {
        service::require!(!path.is_null(), "path is null");
        // SAFETY: a string that is not null is terminated.
        service::set_verbose_output(crate::host::path(unsafe { CStr::from_ptr(path) })?)
    })
}

/// Succeeds once, and only before the ISA is first used or read. Later: invalid_arguments.
#[unsafe(no_mangle)]
pub extern "C" fn vitrum_set_max_cpu_isa(isa: MaybeUninit<vitrum_cpu_isa_t>) -> Status {
    guard("set_max_cpu_isa", || {
        let number = number(&isa);
        let cap = Isa::all().find(|&it| it as c_uint == number);
        let cap = cap.ok_or_else(|| bad("isa", format!("{number:#x}"), "a vitrum_cpu_isa_t"))?;
        service::set_max_cpu_isa((number != 0).then_some(cap))
    })
}

/// The highest ISA that both the machine and the cap allow. This freezes the cap and the hints.
#[unsafe(no_mangle)]
pub extern "C" fn vitrum_get_effective_cpu_isa() -> MaybeUninit<vitrum_cpu_isa_t> {
    numbered(status::value_or(0, || service::get_effective_cpu_isa() as c_uint))
}

/// Succeeds once, and only before the hints are first used or read. Later: runtime_error.
#[unsafe(no_mangle)]
pub extern "C" fn vitrum_set_cpu_isa_hints(hints: MaybeUninit<vitrum_cpu_isa_hints_t>) -> Status {
    guard("set_cpu_isa_hints", || match number(&hints) {
        0 => service::set_cpu_isa_hints(IsaHints::NoHints),
        1 => service::set_cpu_isa_hints(IsaHints::PreferYmm),
        other => Err(bad("hints", other as c_int, "a vitrum_cpu_isa_hints_t, 0 or 1")),
    })
}

/// This freezes the hints.
#[unsafe(no_mangle)]
pub extern "C" fn vitrum_get_cpu_isa_hints() -> MaybeUninit<vitrum_cpu_isa_hints_t> {
    numbered(status::value_or(0, || service::get_cpu_isa_hints() as c_uint))
}

/// The most threads that one call may use, the caller's included: 1 to 1024.
#[unsafe(no_mangle)]
pub extern "C" fn vitrum_set_num_threads(count: c_int) -> Status {
    guard("set_num_threads", || service::set_num_threads(at_least(1, "count", count.into())?))
}

#[unsafe(no_mangle)]
pub extern "C" fn vitrum_get_num_threads() -> c_int {
    status::value_or(1, || service::get_num_threads() as c_int)
}
