/* Stands in for FFTW's header, in float and double: the basic, advanced and guru planners, and new-array
 * execution. Split arrays and the half-complex and Hartley kinds are not declared.
 *
 * The functions live here, since exported fftw_ symbols would capture a part of a real FFTW's calls. To
 * make a library that has them, compile this file with VITRUM_FFTW_EXPORT defined. */
#ifndef VITRUM_COMPAT_FFTW3_H
#define VITRUM_COMPAT_FFTW3_H

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#include "../vitrum_fft.h"

#ifdef VITRUM_FFTW_EXPORT
#define VITRUM_FFTW_API
#else
#define VITRUM_FFTW_API static inline
#endif

#define FFTW_FORWARD (-1)
#define FFTW_BACKWARD (+1)
#define FFTW_NO_TIMELIMIT (-1.0)

/* Plans time nothing and touch no array, so only FFTW_WISDOM_ONLY has an effect: there is no wisdom. */
#define FFTW_MEASURE 0U
#define FFTW_DESTROY_INPUT (1U << 0)
#define FFTW_UNALIGNED (1U << 1)
#define FFTW_CONSERVE_MEMORY (1U << 2)
#define FFTW_EXHAUSTIVE (1U << 3)
#define FFTW_PRESERVE_INPUT (1U << 4)
#define FFTW_PATIENT (1U << 5)
#define FFTW_ESTIMATE (1U << 6)
#define FFTW_WISDOM_ONLY (1U << 21)

typedef enum {
    FFTW_REDFT00 = 3, FFTW_REDFT01, FFTW_REDFT10, FFTW_REDFT11,
    FFTW_RODFT00, FFTW_RODFT01, FFTW_RODFT10, FFTW_RODFT11
} vitrum_fftw_kind;
typedef struct { int n, is, os; } vitrum_fftw_iodim;
typedef struct { ptrdiff_t n, is, os; } vitrum_fftw_iodim64;

/* `general` is null if a loop is empty. */
struct vitrum_fftw_plan { vitrum_fft_general_t general; void *in, *out; };

/* What a planner's name and last arguments say. `sign` is 0 for a transform that has `kinds`. */
struct vitrum_fftw_job { vitrum_fft_type_t type; int sign; const vitrum_fftw_kind *kinds; void *in, *out; unsigned flags; };

enum { VITRUM_FFTW_MAX_AXES = 64 };

static inline struct vitrum_fftw_job vitrum_fftw_job_of(vitrum_fft_type_t type, int sign, const vitrum_fftw_kind *kinds,
                                                        void *in, void *out, unsigned flags) {
    struct vitrum_fftw_job job = {type, sign, kinds, in, out, flags};
    return job;
}

static inline int vitrum_fftw_fits(int rank, int loops) {
    return rank >= 0 && loops >= 0 && rank < VITRUM_FFTW_MAX_AXES - loops;
}

static inline struct vitrum_fftw_plan *vitrum_fftw_guru64(int rank, const vitrum_fftw_iodim64 *dims, int loops,
                                                          const vitrum_fftw_iodim64 *loop_dims, struct vitrum_fftw_job job) {
    static const int kinds[] = {vitrum_fft_dct1, vitrum_fft_dct3, vitrum_fft_dct2, vitrum_fft_dct4,
                                vitrum_fft_dst1, vitrum_fft_dst3, vitrum_fft_dst2, vitrum_fft_dst4};
    /* A transform of rank 0 is one of a single point. */
    vitrum_fft_axis_t axes[VITRUM_FFTW_MAX_AXES], point = {1, 1, 1, job.sign < 0 ? vitrum_fft_dft : vitrum_fft_idft};
    struct vitrum_fftw_plan *plan;
    int is_empty = 0, at;
    if (!vitrum_fftw_fits(rank, loops) || (job.flags & FFTW_WISDOM_ONLY) || !(rank || job.sign)) return NULL;
    axes[loops] = point;
    for (at = 0; at < loops + rank; at++) {
        const vitrum_fftw_iodim64 *dim = at < loops ? loop_dims + at : dims + (at - loops);
        vitrum_fft_axis_t axis = {dim->n, dim->is, dim->os, at < loops ? (int64_t)vitrum_fft_loop : point.kind};
        if (at >= loops && !job.sign) {
            unsigned kind = (unsigned)job.kinds[at - loops] - FFTW_REDFT00;
            if (kind > 7) return NULL;
            axis.kind = kinds[kind];
        }
        is_empty |= at < loops && dim->n == 0;
        axes[at] = axis;
    }
    if (!(plan = (struct vitrum_fftw_plan *)malloc(sizeof *plan))) return NULL;
    plan->general = NULL, plan->in = job.in, plan->out = job.out;
    if (is_empty || !vitrum_fft_general_create(&plan->general, job.type, loops + (rank ? rank : 1), axes, 1.0, 0)) return plan;
    free(plan);
    return NULL;
}

static inline struct vitrum_fftw_plan *vitrum_fftw_guru(int rank, const vitrum_fftw_iodim *dims, int loops,
                                                        const vitrum_fftw_iodim *loop_dims, struct vitrum_fftw_job job) {
    vitrum_fftw_iodim64 all[VITRUM_FFTW_MAX_AXES] = {{0, 0, 0}};
    int at;
    if (!vitrum_fftw_fits(rank, loops)) return NULL;
    for (at = 0; at < rank + loops; at++) {
        const vitrum_fftw_iodim *dim = at < rank ? dims + at : loop_dims + (at - rank);
        all[at].n = dim->n, all[at].is = dim->is, all[at].os = dim->os;
    }
    return vitrum_fftw_guru64(rank, all, loops, all + rank, job);
}

/* The length in memory of an array's dimension. In place, a real row is as long as its spectrum's. */
static inline ptrdiff_t vitrum_fftw_stored(int rank, const int *n, const int *embed, int at, int is_output,
                                           struct vitrum_fftw_job job) {
    int is_real = job.sign && (job.type == vitrum_fft_real_f32 || job.type == vitrum_fft_real_f64);
    if (embed) return embed[at];
    if (!is_real || at < rank - 1) return n[at];
    if (is_output == (job.sign < 0)) return n[at] / 2 + 1;
    return job.in == job.out ? 2 * ((ptrdiff_t)n[at] / 2 + 1) : n[at];
}

static inline struct vitrum_fftw_plan *vitrum_fftw_many(int rank, const int *n, int howmany, const int *inembed, int istride,
                                                        int idist, const int *onembed, int ostride, int odist,
                                                        struct vitrum_fftw_job job) {
    vitrum_fftw_iodim64 dims[VITRUM_FFTW_MAX_AXES] = {{0, 0, 0}}, loop = {howmany, idist, odist}, next = {0, istride, ostride};
    int at;
    if (!vitrum_fftw_fits(rank, 1)) return NULL;
    for (at = rank - 1; at >= 0; at--) {
        next.n = n[at], dims[at] = next;
        next.is *= vitrum_fftw_stored(rank, n, inembed, at, 0, job);
        next.os *= vitrum_fftw_stored(rank, n, onembed, at, 1, job);
    }
    return vitrum_fftw_guru64(rank, dims, 1, &loop, job);
}

/* FFTW has no way to report a failure here, and it too aborts when memory is short. */
static inline void vitrum_fftw_execute(const struct vitrum_fftw_plan *plan, const void *in, void *out) {
    if (plan->general && vitrum_fft_general_execute(plan->general, in, out))
        fprintf(stderr, "fftw_execute: %s\n", vitrum_last_error()), abort();
}

/* The block's own address is kept just before the aligned one. */
static inline void *vitrum_fftw_malloc(size_t count, size_t size) {
    char *block = count < (SIZE_MAX - 128) / size ? (char *)malloc(count * size + 128) : NULL;
    void **aligned = block ? (void **)(void *)(block + (128 - (uintptr_t)block % 64)) : NULL;
    if (aligned) aligned[-1] = block;
    return aligned;
}

#define VITRUM_FFTW_LIST(...) __VA_ARGS__

/* The planners of one family. MORE are its parameters after the arrays, and JOB is made from them. */
#define VITRUM_FFTW_FAMILY(X, NAME, In, Out, MORE, JOB)                                                              \
    VITRUM_FFTW_API X##plan X##plan_##NAME(int rank, const int *n, In *in, Out *out, VITRUM_FFTW_LIST MORE) {        \
        return vitrum_fftw_many(rank, n, 1, NULL, 1, 0, NULL, 1, 0, JOB);                                            \
    }                                                                                                                \
    VITRUM_FFTW_API X##plan X##plan_many_##NAME(int rank, const int *n, int howmany, In *in, const int *inembed,     \
                                                int istride, int idist, Out *out, const int *onembed, int ostride,   \
                                                int odist, VITRUM_FFTW_LIST MORE) {                                  \
        return vitrum_fftw_many(rank, n, howmany, inembed, istride, idist, onembed, ostride, odist, JOB);            \
    }                                                                                                                \
    VITRUM_FFTW_API X##plan X##plan_guru_##NAME(int rank, const X##iodim *dims, int loops, const X##iodim *loop_dims,\
                                                In *in, Out *out, VITRUM_FFTW_LIST MORE) {                           \
        return vitrum_fftw_guru(rank, dims, loops, loop_dims, JOB);                                                  \
    }                                                                                                                \
    VITRUM_FFTW_API X##plan X##plan_guru64_##NAME(int rank, const X##iodim64 *dims, int loops,                       \
                                                  const X##iodim64 *loop_dims, In *in, Out *out,                     \
                                                  VITRUM_FFTW_LIST MORE) {                                           \
        return vitrum_fftw_guru64(rank, dims, loops, loop_dims, JOB);                                                \
    }                                                                                                                \
    VITRUM_FFTW_API void X##execute_##NAME(const X##plan plan, In *in, Out *out) { vitrum_fftw_execute(plan, in, out); }

/* A planner that lists its lengths. KINDS declares the array of its kinds, if it has any. */
#define VITRUM_FFTW_LISTED(X, NAME, SUFFIX, In, Out, SIZES, N, MORE, KINDS, PASSED)                                  \
    VITRUM_FFTW_API X##plan X##plan_##NAME##SUFFIX(VITRUM_FFTW_LIST SIZES, In *in, Out *out, VITRUM_FFTW_LIST MORE) {\
        const int lengths[] = {VITRUM_FFTW_LIST N};                                                                  \
        VITRUM_FFTW_LIST KINDS                                                                                       \
        return X##plan_##NAME((int)(sizeof lengths / sizeof *lengths), lengths, in, out, VITRUM_FFTW_LIST PASSED);   \
    }

#define VITRUM_FFTW_FOURIER(X, NAME, In, Out, MORE, PASSED, TYPE, SIGN)                                              \
    VITRUM_FFTW_FAMILY(X, NAME, In, Out, MORE, vitrum_fftw_job_of(TYPE, SIGN, NULL, in, out, flags))                 \
    VITRUM_FFTW_LISTED(X, NAME, _1d, In, Out, (int n0), (n0), MORE, (), PASSED)                                      \
    VITRUM_FFTW_LISTED(X, NAME, _2d, In, Out, (int n0, int n1), (n0, n1), MORE, (), PASSED)                          \
    VITRUM_FFTW_LISTED(X, NAME, _3d, In, Out, (int n0, int n1, int n2), (n0, n1, n2), MORE, (), PASSED)

#if !defined(FFTW_NO_Complex) && !defined(__cplusplus) && defined(_Complex_I) && defined(complex) && defined(I)
#define VITRUM_FFTW_COMPLEX(R, NAME) typedef R _Complex NAME;
#else
#define VITRUM_FFTW_COMPLEX(R, NAME) typedef R NAME[2];
#endif

#define VITRUM_FFTW_PRECISION(X, R, C, REAL_TYPE, COMPLEX_TYPE)                                                      \
    VITRUM_FFTW_COMPLEX(R, C)                                                                                        \
    typedef struct vitrum_fftw_plan *X##plan;                                                                        \
    typedef vitrum_fftw_iodim X##iodim;                                                                              \
    typedef vitrum_fftw_iodim64 X##iodim64;                                                                          \
    typedef vitrum_fftw_kind X##r2r_kind;                                                                            \
    VITRUM_FFTW_FOURIER(X, dft, C, C, (int sign, unsigned flags), (sign, flags), COMPLEX_TYPE, sign < 0 ? -1 : 1)    \
    VITRUM_FFTW_FOURIER(X, dft_r2c, R, C, (unsigned flags), (flags), REAL_TYPE, -1)                                  \
    VITRUM_FFTW_FOURIER(X, dft_c2r, C, R, (unsigned flags), (flags), REAL_TYPE, 1)                                   \
    VITRUM_FFTW_FAMILY(X, r2r, R, R, (const X##r2r_kind *kinds, unsigned flags),                                     \
                       vitrum_fftw_job_of(REAL_TYPE, 0, kinds, in, out, flags))                                      \
    VITRUM_FFTW_LISTED(X, r2r, _1d, R, R, (int n0), (n0), (X##r2r_kind k0, unsigned flags),                          \
                       (const X##r2r_kind kinds[] = {k0};), (kinds, flags))                                          \
    VITRUM_FFTW_LISTED(X, r2r, _2d, R, R, (int n0, int n1), (n0, n1), (X##r2r_kind k0, X##r2r_kind k1, unsigned flags), \
                       (const X##r2r_kind kinds[] = {k0, k1};), (kinds, flags))                                      \
    VITRUM_FFTW_LISTED(X, r2r, _3d, R, R, (int n0, int n1, int n2), (n0, n1, n2),                                    \
                       (X##r2r_kind k0, X##r2r_kind k1, X##r2r_kind k2, unsigned flags),                             \
                       (const X##r2r_kind kinds[] = {k0, k1, k2};), (kinds, flags))                                  \
    VITRUM_FFTW_API void X##execute(const X##plan plan) { vitrum_fftw_execute(plan, plan->in, plan->out); }          \
    VITRUM_FFTW_API void X##destroy_plan(X##plan plan) {                                                             \
        if (plan) vitrum_fft_general_destroy(plan->general), free(plan);                                             \
    }                                                                                                                \
    VITRUM_FFTW_API void *X##malloc(size_t bytes) { return vitrum_fftw_malloc(bytes, 1); }                           \
    VITRUM_FFTW_API R *X##alloc_real(size_t count) { return (R *)vitrum_fftw_malloc(count, sizeof(R)); }             \
    VITRUM_FFTW_API C *X##alloc_complex(size_t count) { return (C *)vitrum_fftw_malloc(count, sizeof(C)); }          \
    VITRUM_FFTW_API void X##free(void *aligned) { if (aligned) free(((void **)aligned)[-1]); }                       \
    /* Every alignment is as good as another, threads follow vitrum's own limit, and there is no wisdom. */         \
    VITRUM_FFTW_API int X##alignment_of(R *array) { return (void)array, 0; }                                         \
    VITRUM_FFTW_API int X##init_threads(void) { return 1; }                                                          \
    VITRUM_FFTW_API void X##plan_with_nthreads(int count) { (void)count; }                                           \
    VITRUM_FFTW_API void X##make_planner_thread_safe(void) {}                                                        \
    VITRUM_FFTW_API void X##cleanup_threads(void) {}                                                                 \
    VITRUM_FFTW_API void X##cleanup(void) {}                                                                         \
    VITRUM_FFTW_API void X##set_timelimit(double seconds) { (void)seconds; }                                         \
    VITRUM_FFTW_API void X##forget_wisdom(void) {}                                                                   \
    VITRUM_FFTW_API int X##import_system_wisdom(void) { return 0; }                                                  \
    VITRUM_FFTW_API int X##import_wisdom_from_filename(const char *path) { return (void)path, 0; }                   \
    VITRUM_FFTW_API int X##export_wisdom_to_filename(const char *path) { return (void)path, 0; }

VITRUM_FFTW_PRECISION(fftw_, double, fftw_complex, vitrum_fft_real_f64, vitrum_fft_complex_f64)
VITRUM_FFTW_PRECISION(fftwf_, float, fftwf_complex, vitrum_fft_real_f32, vitrum_fft_complex_f32)

#endif
