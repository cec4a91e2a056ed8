// vitrum.h for C++11: scoped enums, and a matmul that owns its handles.
//
// Service functions return a status, as oneDNN's do. The classes throw vitrum::error.
#ifndef VITRUM_HPP
#define VITRUM_HPP

#include <algorithm>
#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <string>

#include "vitrum.h"

namespace vitrum {

enum class status {
    success = vitrum_success,
    out_of_memory = vitrum_out_of_memory,
    invalid_arguments = vitrum_invalid_arguments,
    unimplemented = vitrum_unimplemented,
    iterator_ends = vitrum_iterator_ends,
    last_impl_reached = iterator_ends,
    runtime_error = vitrum_runtime_error,
    not_required = vitrum_not_required,
};

enum class fpmath_mode {
    strict = vitrum_fpmath_mode_strict,
    bf16 = vitrum_fpmath_mode_bf16,
    f16 = vitrum_fpmath_mode_f16,
    any = vitrum_fpmath_mode_any,
    tf32 = vitrum_fpmath_mode_tf32,
};

enum class cpu_isa {
    isa_default = vitrum_cpu_isa_default,
    sse41 = vitrum_cpu_isa_sse41,
    avx = vitrum_cpu_isa_avx,
    avx2 = vitrum_cpu_isa_avx2,
    avx2_vnni = vitrum_cpu_isa_avx2_vnni,
    avx2_vnni_2 = vitrum_cpu_isa_avx2_vnni_2,
    avx512_core = vitrum_cpu_isa_avx512_core,
    avx512_core_vnni = vitrum_cpu_isa_avx512_core_vnni,
    avx512_core_bf16 = vitrum_cpu_isa_avx512_core_bf16,
    avx10_1_512 = vitrum_cpu_isa_avx10_1_512,
    avx10_1_512_amx = vitrum_cpu_isa_avx10_1_512_amx,
    avx10_1_512_amx_fp16 = vitrum_cpu_isa_avx10_1_512_amx_fp16,
    neon = vitrum_cpu_isa_neon,
    avx512_core_fp16 = avx10_1_512,
    avx512_core_amx = avx10_1_512_amx,
    avx512_core_amx_fp16 = avx10_1_512_amx_fp16,
};

enum class cpu_isa_hints {
    no_hints = vitrum_cpu_isa_no_hints,
    prefer_ymm = vitrum_cpu_isa_prefer_ymm,
};

// A failed call: its status, and by default the message of vitrum_last_error().
struct error : std::runtime_error {
    vitrum_status_t status;
    const char *message;
    explicit error(vitrum_status_t status, const char *text = vitrum_last_error())
        : runtime_error(text), status(status), message(what()) {}
    error(const error &other) : runtime_error(other), status(other.status), message(what()) {}
    error &operator=(const error &other) {
        runtime_error::operator=(other);
        status = other.status, message = what();
        return *this;
    }

    static void wrap_c_api(vitrum_status_t status, const char *text) {
        if (status != vitrum_success) throw error(status, text);
    }
};

inline void check(vitrum_status_t status) {
    if (status != vitrum_success) throw error(status);
}

using version_t = vitrum_version_t;

inline const version_t *version() { return vitrum_version(); }
inline status set_verbose(int level) { return status(vitrum_set_verbose(level)); }
inline status onednn_verbose(int level) { return status(vitrum_onednn_verbose(level)); }
inline int mkl_verbose(int mode) { return vitrum_mkl_verbose(mode); }
inline status set_jit_dump(int enable) { return status(vitrum_set_jit_dump(enable)); }
inline status set_jit_debug(int enable) { return status(vitrum_set_jit_debug(enable)); }
inline status set_num_threads(int count) { return status(vitrum_set_num_threads(count)); }
inline int get_num_threads() { return vitrum_get_num_threads(); }
inline cpu_isa get_effective_cpu_isa() { return cpu_isa(vitrum_get_effective_cpu_isa()); }
inline cpu_isa_hints get_cpu_isa_hints() { return cpu_isa_hints(vitrum_get_cpu_isa_hints()); }

inline status set_max_cpu_isa(cpu_isa isa) {
    return status(vitrum_set_max_cpu_isa(vitrum_cpu_isa_t(isa)));
}
inline status set_cpu_isa_hints(cpu_isa_hints hints) {
    return status(vitrum_set_cpu_isa_hints(vitrum_cpu_isa_hints_t(hints)));
}
inline status set_default_fpmath_mode(fpmath_mode mode) {
    return status(vitrum_set_default_fpmath_mode(vitrum_fpmath_mode_t(mode)));
}
inline fpmath_mode get_default_fpmath_mode() {
    vitrum_fpmath_mode_t mode;
    check(vitrum_get_default_fpmath_mode(&mode));
    return fpmath_mode(mode);
}
inline status set_jit_profiling_flags(unsigned flags) {
    return status(vitrum_set_jit_profiling_flags(flags));
}
// An empty name restores the order JITDUMPDIR, HOME, ".".
inline status set_jit_profiling_jitdumpdir(const std::string &dir) {
    return status(vitrum_set_jit_profiling_jitdumpdir(dir.c_str()));
}
inline status sgemm(char transa, char transb, int64_t m, int64_t n, int64_t k, float alpha,
                    const float *a, int64_t lda, const float *b, int64_t ldb, float beta, float *c,
                    int64_t ldc) {
    return status(vitrum_sgemm(transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc));
}

// With no strides, the tensor is row-major with no gaps.
inline vitrum_tensor_t tensor(vitrum_data_type_t type, std::initializer_list<int64_t> dims,
                              std::initializer_list<int64_t> strides = {}) {
    if (dims.size() > VITRUM_MAX_RANK || (strides.size() && strides.size() != dims.size()))
        throw std::length_error("a tensor has at most 6 dimensions, and a stride for each or none");
    vitrum_tensor_t made = {type, int(dims.size()), {}, {}};
    std::copy(dims.begin(), dims.end(), made.dims);
    std::copy(strides.begin(), strides.end(), made.strides);
    return made;
}

template <class T> using handle = std::unique_ptr<T, vitrum_status_t (*)(T *)>;
using packed_weights = handle<vitrum_packed_weights_t>;

class matmul {
  public:
    class desc {
      public:
        desc(const vitrum_tensor_t &src, const vitrum_tensor_t &weights, const vitrum_tensor_t &dst) {
            vitrum_matmul_desc_t *made;
            check(vitrum_matmul_desc_create(&made, &src, &weights, &dst));
            own.reset(made);
        }
        desc &append_post_op(vitrum_post_op_t kind, float alpha = 0, float beta = 0) {
            return check(vitrum_matmul_desc_append_post_op(get(), kind, alpha, beta)), *this;
        }
        desc &set_fpmath_mode(fpmath_mode mode) {
            return check(vitrum_matmul_desc_set_fpmath_mode(get(), vitrum_fpmath_mode_t(mode))), *this;
        }
        vitrum_matmul_desc_t *get() const { return own.get(); }

      private:
        handle<vitrum_matmul_desc_t> own{nullptr, vitrum_matmul_desc_destroy};
    };

    // The best implementation, or with an index that one.
    explicit matmul(const desc &description, int index = -1) {
        vitrum_matmul_t *made;
        check(index == -1 ? vitrum_matmul_create(&made, description.get())
                          : vitrum_matmul_create_nth(&made, description.get(), index));
        own.reset(made);
    }
    std::string implementation() const {
        const char *name;
        return check(vitrum_matmul_query(get(), vitrum_query_implementation, &name)), name;
    }
    packed_weights pack_weights(const void *weights) const {
        vitrum_packed_weights_t *made;
        check(vitrum_matmul_pack_weights(&made, get(), weights));
        return {made, vitrum_packed_weights_destroy};
    }
    void execute(const vitrum_matmul_args_t &args) const { check(vitrum_matmul_execute(get(), &args)); }
    const vitrum_matmul_t *get() const { return own.get(); }

  private:
    handle<vitrum_matmul_t> own{nullptr, vitrum_matmul_destroy};
};

} // namespace vitrum

#endif
