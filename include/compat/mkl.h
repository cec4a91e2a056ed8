/* Stands in for oneMKL's header: its verbose switch, thread count, allocator, BLAS and LAPACK, on vitrum.
 * They live here since exported mkl_ symbols would capture a real oneMKL's calls. */
#ifndef VITRUM_COMPAT_MKL_H
#define VITRUM_COMPAT_MKL_H

#ifdef MKL_ILP64
#error "vitrum's unsuffixed names take 32-bit integers"
#endif

#include <stdlib.h>
#include <sys/time.h>

#include "../vitrum.h"
#include "../vitrum_cblas.h"

#define MKL_INT int
#ifndef MKL_Complex8
typedef struct { float real, imag; } MKL_Complex8;
#endif
#ifndef MKL_Complex16
typedef struct { double real, imag; } MKL_Complex16;
#endif
#ifndef lapack_complex_float
#define lapack_complex_float MKL_Complex8
#endif
#ifndef lapack_complex_double
#define lapack_complex_double MKL_Complex16
#endif

#include "../vitrum_lapacke.h"
#include "mkl_fortran_names.h"

/* Seconds of real time, to be subtracted from one another. */
static inline double dsecnd(void) {
    struct timeval now;
    gettimeofday(&now, NULL);
    return (double)now.tv_sec + 1e-6 * (double)now.tv_usec;
}

static inline int mkl_verbose_output_file(const char *path) {
    return vitrum_set_verbose_output(path) != vitrum_success;
}
static inline int mkl_verbose(int mode) { return vitrum_mkl_verbose(mode); }
#define MKL_Verbose vitrum_mkl_verbose
#define mkl_set_num_threads(count) ((void)vitrum_set_num_threads(count))
#define mkl_get_max_threads vitrum_get_num_threads
#define mkl_malloc vitrum_compat_malloc
#define mkl_free vitrum_compat_free

/* The block's own address is kept just before the aligned one. */
static inline void *vitrum_compat_malloc(size_t bytes, int alignment) {
    size_t unit = alignment > 64 && !(alignment & (alignment - 1)) ? (size_t)alignment : 64;
    char *block = bytes + 2 * unit > bytes ? (char *)malloc(bytes + 2 * unit) : NULL;
    if (!block) return NULL;
    void *aligned = block + (2 * unit - (uintptr_t)block % unit);
    ((void **)aligned)[-1] = block;
    return aligned;
}

static inline void vitrum_compat_free(void *aligned) {
    if (aligned) free(((void **)aligned)[-1]);
}

#endif
