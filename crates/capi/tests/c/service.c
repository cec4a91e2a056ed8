// The service functions and the matmul, through vitrum.h. It is run as `service CASE`.
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "vitrum.h"

#define CHECK(ok) ((ok) ? (void)0 : (fprintf(stderr, "%d: %s\n%s\n", __LINE__, #ok, vitrum_last_error()), exit(1)))
#define OK(call) CHECK((call) == vitrum_success)
#define FAILS(call, status, words) CHECK((call) == vitrum_##status && strstr(vitrum_last_error(), words))
#define CASE(name) if (argc == 2 && !strcmp(argv[1], #name)) return name(), 0

static void setters(void) {
    const vitrum_version_t *version = vitrum_version();
    CHECK(sizeof *version == 32 && offsetof(vitrum_version_t, gpu_runtime) == 28);
    printf("%d.%d.%d %s\n", version->major, version->minor, version->patch, version->hash);
    CHECK(!*vitrum_last_error() && !strcmp(vitrum_status_name(vitrum_last_impl_reached), "iterator_ends"));

    FAILS(vitrum_set_verbose(3), invalid_arguments, "is 3");
    FAILS(vitrum_set_jit_dump(2), invalid_arguments, "0 or 1");
    FAILS(vitrum_set_jit_debug(-1), invalid_arguments, "0 or 1");
    FAILS(vitrum_set_jit_profiling_flags(16), invalid_arguments, "16");
    OK(vitrum_set_jit_profiling_flags(VITRUM_JIT_PROFILE_LINUX_JITDUMP_USE_TSC));
#ifdef __linux__
    OK(vitrum_set_jit_profiling_jitdumpdir("no/such/folder"));
    OK(vitrum_set_jit_profiling_jitdumpdir(NULL));
#else
    FAILS(vitrum_set_jit_profiling_jitdumpdir(NULL), unimplemented, "only on Linux");
    FAILS(vitrum_set_verbose_output("\xff"), invalid_arguments, "must be UTF-8");
#endif
    FAILS(vitrum_set_num_threads(-1), invalid_arguments, "is -1");
    OK(vitrum_set_num_threads(3));
    CHECK(vitrum_get_num_threads() == 3);
    CHECK(vitrum_mkl_verbose(2) == 2 && vitrum_mkl_verbose(0) == 0 && vitrum_mkl_verbose(3) == -1);

    vitrum_fpmath_mode_t mode;
    OK(vitrum_set_default_fpmath_mode(vitrum_fpmath_mode_tf32));
    FAILS(vitrum_set_default_fpmath_mode(5), invalid_arguments, "is 5");
    FAILS(vitrum_get_default_fpmath_mode(NULL), invalid_arguments, "null");
    OK(vitrum_get_default_fpmath_mode(&mode));
    CHECK(mode == 4);

    // A bad value does not use up the one chance.
    FAILS(vitrum_set_max_cpu_isa(0x2), invalid_arguments, "0x2");
    FAILS(vitrum_set_cpu_isa_hints(99), invalid_arguments, "99");
    OK(vitrum_set_max_cpu_isa(vitrum_cpu_isa_sse41));
    OK(vitrum_set_cpu_isa_hints(vitrum_cpu_isa_prefer_ymm));
    FAILS(vitrum_set_max_cpu_isa(vitrum_cpu_isa_sse41), invalid_arguments, "only once");
    FAILS(vitrum_set_cpu_isa_hints(vitrum_cpu_isa_prefer_ymm), runtime_error, "only once");
    vitrum_cpu_isa_t isa = vitrum_get_effective_cpu_isa();
    CHECK((isa == vitrum_cpu_isa_sse41 || isa == vitrum_cpu_isa_neon) && vitrum_get_cpu_isa_hints() == 1);
}

static vitrum_matmul_desc_t *describe(int inputs, int weights, int64_t m, int64_t n, int64_t k) {
    vitrum_tensor_t a = {inputs, 2, {m, k}, {0}}, b = {weights, 2, {k, n}, {0}}, c = {vitrum_f32, 2, {m, n}, {0}};
    vitrum_matmul_desc_t *desc;
    OK(vitrum_matmul_desc_create(&desc, &a, &b, &c));
    return desc;
}

static void quantized_layer(void) {
    vitrum_matmul_desc_t *desc = describe(vitrum_u8, vitrum_s8, 1, 2, 3);
    OK(vitrum_matmul_desc_append_post_op(desc, vitrum_post_op_clamp, -5, 100));
    const uint8_t src[] = {11, 12, 13};
    const int8_t weights[] = {1, -1, 2, -2, 3, -3};
    const float half = 0.5f, scales[] = {1, 2}, bias[] = {1, 1};
    int index = 0, ran = 0;
    for (vitrum_matmul_t *matmul;; index++) {
        vitrum_status_t status = vitrum_matmul_create_nth(&matmul, desc, index);
        if (status == vitrum_iterator_ends) break;
        if (status == vitrum_unimplemented && strstr(vitrum_last_error(), "jit:int")) continue;
        OK(status);
        vitrum_packed_weights_t *packed;
        OK(vitrum_matmul_pack_weights(&packed, matmul, weights));
        float dst[2];
        vitrum_matmul_args_t args = {
            .src = src, .packed_weights = packed, .dst = dst, .bias = bias, .src_scale = &half,
            .weights_scales = scales, .weights_scales_per_column = 1, .dst_scale = &half,
            .src_zero_point = 10, .dst_zero_point = 3};
        OK(vitrum_matmul_execute(matmul, &args));
        CHECK(dst[0] == 19 && dst[1] == -7);
        const char *name;
        vitrum_cpu_isa_t isa;
        OK(vitrum_matmul_query(matmul, vitrum_query_implementation, &name));
        OK(vitrum_matmul_query(matmul, vitrum_query_isa, &isa));
        CHECK(strstr(name, ":int") && isa <= vitrum_get_effective_cpu_isa());
        OK(vitrum_packed_weights_destroy(packed));
        OK(vitrum_matmul_destroy(matmul));
        ran++;
    }
    CHECK(ran > 0 && index == 6);
    OK(vitrum_matmul_desc_destroy(desc));
}

static void failures(void) {
    vitrum_matmul_t *matmul = NULL;
    vitrum_matmul_desc_t *desc;
    vitrum_packed_weights_t *packed = NULL;
    FAILS(vitrum_matmul_create(&matmul, describe(vitrum_f32, vitrum_s8, 1, 1, 1)), unimplemented, "s8");
    FAILS(vitrum_matmul_create(&matmul, NULL), invalid_arguments, "desc is null");
    vitrum_tensor_t bad = {vitrum_f32, 2, {2, -3}, {0}};
    FAILS(vitrum_matmul_desc_create(&desc, &bad, &bad, &bad), invalid_arguments, "src->dims[1] is -3");
    CHECK(!matmul);

    float one = 1, dst = 7;
    size_t bytes;
    OK(vitrum_matmul_create(&matmul, describe(vitrum_f32, vitrum_f32, 1, 1, 1)));
    FAILS(vitrum_matmul_query(matmul, vitrum_query_scratch_bytes, &bytes), not_required, "no working");
    FAILS(vitrum_matmul_query(matmul, 0, &bytes), invalid_arguments, "what is 0");
    FAILS(vitrum_matmul_execute(matmul, &(vitrum_matmul_args_t){.src = &one, .dst = &dst}), invalid_arguments, "weights is null");
    FAILS(vitrum_sgemm('N', 'X', 1, 1, 1, 1, &one, 1, &one, 1, 0, &dst, 1), invalid_arguments, "transb is 'X'");
    FAILS(vitrum_sgemm('T', 'N', 2, 1, 1, 1, &one, 1, &one, 1, 0, &dst, 1), invalid_arguments, "lda is 1");
    CHECK(dst == 7);

    OK(vitrum_matmul_create(&matmul, describe(vitrum_f32, vitrum_f32, 1, 1 << 28, 1 << 28)));
    FAILS(vitrum_matmul_pack_weights(&packed, matmul, &one), out_of_memory, "no room");
    CHECK(!packed);
}

// Neither padding nor an activation may meet the infinity with a zero, or overflow.
static void no_stray_flags(void) {
    float src[] = {INFINITY, 1e30f, -1e30f, NAN}, weights[] = {1, 2, 3}, dst[12];
    for (int kind = vitrum_post_op_relu; kind <= vitrum_post_op_clamp; kind++) {
        vitrum_matmul_desc_t *desc = describe(vitrum_f32, vitrum_f32, 4, 3, 1);
        vitrum_matmul_t *matmul;
        vitrum_packed_weights_t *packed;
        OK(vitrum_matmul_desc_append_post_op(desc, kind, 0, 1));
        OK(vitrum_matmul_create(&matmul, desc));
        OK(vitrum_matmul_pack_weights(&packed, matmul, weights));
        feclearexcept(FE_ALL_EXCEPT);
        OK(vitrum_matmul_execute(matmul, &(vitrum_matmul_args_t){.src = src, .packed_weights = packed, .dst = dst}));
        CHECK(!fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT) && dst[8] == 0);
    }
}

// Prints an element of a product that is 128 if its operands were rounded to bf16.
static void math_mode(void) {
    enum { N = 128 };
    static float a[N * N], b[N * N], c[N * N];
    for (int i = 0; i < N * N; i++) a[i] = 1 + 1.0f / 1024, b[i] = 1;
    OK(vitrum_sgemm('N', 'T', N, N, N, 1, a, N, b, N, 0, c, N));
    printf("element %g\n", c[N * N - 1]);
}

static void batch_on_threads(void) {
    void cblas_sgemm_batch_strided(int, int, int, int, int, int, float, const float *, int, int, const float *, int,
                                   int, float, float *, int, int, int);
    enum { N = 32, COUNT = 64 };
    static float a[N * N], c[COUNT * N * N];
    OK(vitrum_set_num_threads(2));
    cblas_sgemm_batch_strided(101, 111, 111, N, N, N, 1, a, N, 0, a, N, 0, 0, c, N, N * N, COUNT);
}

int main(int argc, char **argv) {
    CASE(setters);
    CASE(quantized_layer);
    CASE(failures);
    CASE(no_stray_flags);
    CASE(math_mode);
    CASE(batch_on_threads);
    return 2;
}
