// A program for oneDNN, which builds against the real headers too.
#include <cstdio>

#include "oneapi/dnnl/dnnl.hpp"
#include "oneapi/dnnl/dnnl_debug.h"

int main() {
    using dnnl::status;
    const bool set = dnnl::set_max_cpu_isa(dnnl::cpu_isa::avx2) == status::success
        && dnnl::set_cpu_isa_hints(dnnl::cpu_isa_hints::prefer_ymm) == status::success
        && dnnl::set_default_fpmath_mode(dnnl::fpmath_mode::strict) == status::success
        && dnnl::set_jit_profiling_flags(DNNL_JIT_PROFILE_NONE) == status::success
#ifdef __linux__
        && dnnl::set_jit_profiling_jitdumpdir("dumps") == status::success
#endif
        && dnnl::set_jit_dump(0) == status::success && dnnl::set_verbose(1) == status::success
        && dnnl::get_cpu_isa_hints() == dnnl::cpu_isa_hints::prefer_ymm
        && dnnl::get_default_fpmath_mode() == dnnl::fpmath_mode::strict
        && dnnl::get_effective_cpu_isa() != dnnl::cpu_isa::avx512_core && dnnl::version()->hash;
    const dnnl_dim_t n = 2;
    float a[] = {1, 2}, b[] = {3, 4, 5, 6}, c[n];
    const dnnl_status_t done = dnnl_sgemm('N', 'T', 1, n, n, 1, a, n, b, n, 0, c, n);
    std::printf("%s %g %g\n", dnnl_status2str(done), c[0], c[1]);
    std::printf("%d %s %s %s %s\n", DNNL_VERSION_MAJOR, dnnl_cpu_isa2str(dnnl_cpu_isa_avx2),
                dnnl_cpu_isa_hints2str(dnnl_cpu_isa_prefer_ymm), dnnl_fpmath_mode2str(dnnl_fpmath_mode_strict),
                dnnl_runtime2str(DNNL_RUNTIME_THREADPOOL));
    dnnl::set_verbose(0);
    try {
        dnnl::error::wrap_c_api(dnnl_set_max_cpu_isa(dnnl_cpu_isa_default), "refused");
    } catch (const dnnl::error &error) {
        std::puts(error.message);
        return !set || error.status != dnnl_invalid_arguments;
    }
    return 1;
}
