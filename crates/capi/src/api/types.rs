//! The service's types, as C spells them.
//!
//! C can pass any number as an enum, which Rust's enums forbid. So an enum arrives inside
//! `MaybeUninit`, which the header does not show, and [`number`] reads it.
#![allow(non_camel_case_types, non_upper_case_globals, dead_code, reason = "they are for C")]

use std::ffi::{c_char, c_int, c_uint};
use std::mem::MaybeUninit;

/// The number that C passed for an enum.
pub(crate) fn number<Enum>(passed: &MaybeUninit<Enum>) -> c_uint {
    const { assert!(size_of::<Enum>() == size_of::<c_uint>()) };
    // SAFETY: the sizes are equal, and C passed an integer.
    unsafe { passed.as_ptr().cast::<c_uint>().read() }
}

/// The enum that C will read as this number.
pub(super) fn numbered<Enum>(number: c_uint) -> MaybeUninit<Enum> {
    const { assert!(size_of::<Enum>() == size_of::<c_uint>()) };
    // SAFETY: the sizes are equal, and `MaybeUninit` may hold any bits.
    unsafe { std::mem::transmute_copy(&number) }
}

/// How a call ended. After a failure, vitrum_last_error() says why.
#[repr(C)]
pub enum vitrum_status_t {
    vitrum_success = 0,
    vitrum_out_of_memory = 1,
    vitrum_invalid_arguments = 2,
    /// The arguments are valid, but their combination is not supported.
    vitrum_unimplemented = 3,
    /// There is no further implementation. Also spelled vitrum_last_impl_reached.
    vitrum_iterator_ends = 4,
    vitrum_runtime_error = 5,
    /// The operation does not need what was asked for.
    vitrum_not_required = 6,
}

#[repr(C)]
pub struct vitrum_version_t {
    pub major: c_int,
    pub minor: c_int,
    pub patch: c_int,
    /// The git commit, or "N/A".
    pub hash: *const c_char,
    /// By oneDNN's numbers: 8, a thread pool.
    pub cpu_runtime: c_uint,
    /// By oneDNN's numbers: 256, OpenCL. It has no number for CUDA.
    pub gpu_runtime: c_uint,
}

// SAFETY: the only value points to a constant.
unsafe impl Sync for vitrum_version_t {}

/// The narrower type that f32 work may use. It never touches f64.
#[repr(C)]
pub enum vitrum_fpmath_mode_t {
    vitrum_fpmath_mode_strict = 0,
    vitrum_fpmath_mode_bf16 = 1,
    vitrum_fpmath_mode_f16 = 2,
    vitrum_fpmath_mode_any = 3,
    vitrum_fpmath_mode_tf32 = 4,
}

/// One ISA includes another if it has all of the other's bits.
#[repr(C)]
pub enum vitrum_cpu_isa_t {
    /// As a cap, no cap. As the effective ISA, no more than the compiler assumes.
    vitrum_cpu_isa_default = 0x0,
    vitrum_cpu_isa_sse41 = 0x1,
    vitrum_cpu_isa_avx = 0x3,
    vitrum_cpu_isa_avx2 = 0x7,
    vitrum_cpu_isa_avx2_vnni = 0xf,
    vitrum_cpu_isa_avx2_vnni_2 = 0x1f,
    vitrum_cpu_isa_avx512_core = 0x27,
    vitrum_cpu_isa_avx512_core_vnni = 0x67,
    vitrum_cpu_isa_avx512_core_bf16 = 0xe7,
    vitrum_cpu_isa_avx10_1_512 = 0x1ef,
    vitrum_cpu_isa_avx10_1_512_amx = 0xfef,
    vitrum_cpu_isa_avx10_1_512_amx_fp16 = 0x1fef,
    vitrum_cpu_isa_neon = 0x1000_0000,
}

#[repr(C)]
pub enum vitrum_cpu_isa_hints_t {
    vitrum_cpu_isa_no_hints = 0,
    /// Keep off 512-bit registers.
    vitrum_cpu_isa_prefer_ymm = 1,
}

pub const VITRUM_JIT_PROFILE_NONE: c_uint = 0;
pub const VITRUM_JIT_PROFILE_VTUNE: c_uint = 1;
pub const VITRUM_JIT_PROFILE_LINUX_PERFMAP: c_uint = 2;
pub const VITRUM_JIT_PROFILE_LINUX_JITDUMP: c_uint = 4;
pub const VITRUM_JIT_PROFILE_LINUX_PERF: c_uint = 6;
/// Acts only together with VITRUM_JIT_PROFILE_LINUX_JITDUMP.
pub const VITRUM_JIT_PROFILE_LINUX_JITDUMP_USE_TSC: c_uint = 8;
