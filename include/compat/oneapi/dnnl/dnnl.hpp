// Stands in for oneDNN's header: its service functions and dnnl::sgemm, on vitrum.
#ifndef VITRUM_COMPAT_DNNL_HPP
#define VITRUM_COMPAT_DNNL_HPP

#include "../../../vitrum.hpp"
#include "dnnl.h"

namespace dnnl {
// Keeps these symbols apart from those of a real oneDNN in the same process.
inline namespace on_vitrum {

using vitrum::cpu_isa;
using vitrum::cpu_isa_hints;
using vitrum::error;
using vitrum::fpmath_mode;
using vitrum::get_cpu_isa_hints;
using vitrum::get_default_fpmath_mode;
using vitrum::get_effective_cpu_isa;
using vitrum::set_cpu_isa_hints;
using vitrum::set_default_fpmath_mode;
using vitrum::set_jit_dump;
using vitrum::set_jit_profiling_flags;
using vitrum::set_jit_profiling_jitdumpdir;
using vitrum::set_max_cpu_isa;
using vitrum::sgemm;
using vitrum::status;
using vitrum::version;
using vitrum::version_t;

inline status set_verbose(int level) { return status(dnnl_set_verbose(level)); }

} // namespace on_vitrum
} // namespace dnnl

#endif
