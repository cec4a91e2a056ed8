/* Stands in for oneDNN's header: its service functions and dnnl_sgemm, on vitrum.
 * These are macros since exported dnnl_ symbols would capture a real oneDNN's calls. */
#ifndef VITRUM_COMPAT_DNNL_H
#define VITRUM_COMPAT_DNNL_H

#include "../../../vitrum.h"

typedef int64_t dnnl_dim_t;
typedef vitrum_status_t dnnl_status_t;
typedef vitrum_version_t dnnl_version_t;
typedef vitrum_fpmath_mode_t dnnl_fpmath_mode_t;
typedef vitrum_cpu_isa_t dnnl_cpu_isa_t;
typedef vitrum_cpu_isa_hints_t dnnl_cpu_isa_hints_t;

#define dnnl_set_verbose vitrum_onednn_verbose
#define dnnl_status2str vitrum_status_name
#define dnnl_version vitrum_version
#define dnnl_sgemm vitrum_sgemm
#define dnnl_set_default_fpmath_mode vitrum_set_default_fpmath_mode
#define dnnl_get_default_fpmath_mode vitrum_get_default_fpmath_mode
#define dnnl_set_jit_dump vitrum_set_jit_dump
#define dnnl_set_jit_profiling_flags vitrum_set_jit_profiling_flags
#define dnnl_set_jit_profiling_jitdumpdir vitrum_set_jit_profiling_jitdumpdir
#define dnnl_set_max_cpu_isa vitrum_set_max_cpu_isa
#define dnnl_get_effective_cpu_isa vitrum_get_effective_cpu_isa
#define dnnl_set_cpu_isa_hints vitrum_set_cpu_isa_hints
#define dnnl_get_cpu_isa_hints vitrum_get_cpu_isa_hints

#define dnnl_success vitrum_success
#define dnnl_out_of_memory vitrum_out_of_memory
#define dnnl_invalid_arguments vitrum_invalid_arguments
#define dnnl_unimplemented vitrum_unimplemented
#define dnnl_iterator_ends vitrum_iterator_ends
#define dnnl_last_impl_reached vitrum_last_impl_reached
#define dnnl_runtime_error vitrum_runtime_error
#define dnnl_not_required vitrum_not_required

#define dnnl_fpmath_mode_strict vitrum_fpmath_mode_strict
#define dnnl_fpmath_mode_bf16 vitrum_fpmath_mode_bf16
#define dnnl_fpmath_mode_f16 vitrum_fpmath_mode_f16
#define dnnl_fpmath_mode_any vitrum_fpmath_mode_any
#define dnnl_fpmath_mode_tf32 vitrum_fpmath_mode_tf32

#define dnnl_cpu_isa_default vitrum_cpu_isa_default
#define dnnl_cpu_isa_sse41 vitrum_cpu_isa_sse41
#define dnnl_cpu_isa_avx vitrum_cpu_isa_avx
#define dnnl_cpu_isa_avx2 vitrum_cpu_isa_avx2
#define dnnl_cpu_isa_avx2_vnni vitrum_cpu_isa_avx2_vnni
#define dnnl_cpu_isa_avx2_vnni_2 vitrum_cpu_isa_avx2_vnni_2
#define dnnl_cpu_isa_avx512_core vitrum_cpu_isa_avx512_core
#define dnnl_cpu_isa_avx512_core_vnni vitrum_cpu_isa_avx512_core_vnni
#define dnnl_cpu_isa_avx512_core_bf16 vitrum_cpu_isa_avx512_core_bf16
#define dnnl_cpu_isa_avx512_core_fp16 vitrum_cpu_isa_avx512_core_fp16
#define dnnl_cpu_isa_avx512_core_amx vitrum_cpu_isa_avx512_core_amx
#define dnnl_cpu_isa_avx512_core_amx_fp16 vitrum_cpu_isa_avx512_core_amx_fp16
#define dnnl_cpu_isa_avx10_1_512 vitrum_cpu_isa_avx10_1_512
#define dnnl_cpu_isa_avx10_1_512_amx vitrum_cpu_isa_avx10_1_512_amx
#define dnnl_cpu_isa_avx10_1_512_amx_fp16 vitrum_cpu_isa_avx10_1_512_amx_fp16
#define dnnl_cpu_isa_no_hints vitrum_cpu_isa_no_hints
#define dnnl_cpu_isa_prefer_ymm vitrum_cpu_isa_prefer_ymm

#define DNNL_JIT_PROFILE_NONE VITRUM_JIT_PROFILE_NONE
#define DNNL_JIT_PROFILE_VTUNE VITRUM_JIT_PROFILE_VTUNE
#define DNNL_JIT_PROFILE_LINUX_PERFMAP VITRUM_JIT_PROFILE_LINUX_PERFMAP
#define DNNL_JIT_PROFILE_LINUX_JITDUMP VITRUM_JIT_PROFILE_LINUX_JITDUMP
#define DNNL_JIT_PROFILE_LINUX_PERF VITRUM_JIT_PROFILE_LINUX_PERF
#define DNNL_JIT_PROFILE_LINUX_JITDUMP_USE_TSC VITRUM_JIT_PROFILE_LINUX_JITDUMP_USE_TSC

#define DNNL_RUNTIME_NONE 0u
#define DNNL_RUNTIME_SEQ 1u
#define DNNL_RUNTIME_OMP 2u
#define DNNL_RUNTIME_TBB 4u
#define DNNL_RUNTIME_THREADPOOL 8u
#define DNNL_RUNTIME_OCL 256u
#define DNNL_RUNTIME_SYCL 512u

/* The release of oneDNN whose interface this follows. dnnl_version() gives vitrum's own. */
#define DNNL_VERSION_MAJOR 3
#define DNNL_VERSION_MINOR 13
#define DNNL_VERSION_PATCH 0
#define DNNL_VERSION_HASH "N/A"

static inline const char *dnnl_fpmath_mode2str(dnnl_fpmath_mode_t value) {
    if (value == dnnl_fpmath_mode_strict) return "strict";
    if (value == dnnl_fpmath_mode_bf16) return "bf16";
    if (value == dnnl_fpmath_mode_f16) return "f16";
    if (value == dnnl_fpmath_mode_any) return "any";
    if (value == dnnl_fpmath_mode_tf32) return "tf32";
    return "unknown fpmath_mode";
}

static inline const char *dnnl_cpu_isa2str(dnnl_cpu_isa_t value) {
    if (value == dnnl_cpu_isa_default) return "cpu_isa_default";
    if (value == dnnl_cpu_isa_sse41) return "cpu_isa_sse41";
    if (value == dnnl_cpu_isa_avx) return "cpu_isa_avx";
    if (value == dnnl_cpu_isa_avx2) return "cpu_isa_avx2";
    if (value == dnnl_cpu_isa_avx2_vnni) return "cpu_isa_avx2_vnni";
    if (value == dnnl_cpu_isa_avx2_vnni_2) return "cpu_isa_avx2_vnni_2";
    if (value == dnnl_cpu_isa_avx512_core) return "cpu_isa_avx512_core";
    if (value == dnnl_cpu_isa_avx512_core_vnni) return "cpu_isa_avx512_core_vnni";
    if (value == dnnl_cpu_isa_avx512_core_bf16) return "cpu_isa_avx512_core_bf16";
    if (value == dnnl_cpu_isa_avx10_1_512) return "cpu_isa_avx10_1_512";
    if (value == dnnl_cpu_isa_avx10_1_512_amx) return "cpu_isa_avx10_1_512_amx";
    if (value == dnnl_cpu_isa_avx10_1_512_amx_fp16) return "cpu_isa_avx10_1_512_amx_fp16";
    return "unknown cpu_isa";
}

static inline const char *dnnl_cpu_isa_hints2str(dnnl_cpu_isa_hints_t value) {
    if (value == dnnl_cpu_isa_no_hints) return "cpu_isa_no_hints";
    if (value == dnnl_cpu_isa_prefer_ymm) return "cpu_isa_prefer_ymm";
    return "unknown cpu_isa_hints";
}

static inline const char *dnnl_runtime2str(unsigned value) {
    if (value == DNNL_RUNTIME_NONE) return "none";
    if (value == DNNL_RUNTIME_SEQ) return "sequential";
    if (value == DNNL_RUNTIME_OMP) return "OpenMP";
    if (value == DNNL_RUNTIME_TBB) return "TBB";
    if (value == DNNL_RUNTIME_THREADPOOL) return "threadpool";
    if (value == DNNL_RUNTIME_OCL) return "OpenCL";
    if (value == DNNL_RUNTIME_SYCL) return "SYCL";
    return "unknown";
}

#endif
