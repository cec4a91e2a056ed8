/* Stands in for oneMKL's header: its verbose switch, thread count, allocator and CBLAS, on vitrum.
 * They live here since exported mkl_ symbols would capture a real oneMKL's calls. */
#ifndef VITRUM_COMPAT_MKL_H
#define VITRUM_COMPAT_MKL_H

#ifdef MKL_ILP64
#error "vitrum's unsuffixed names take 32-bit integers"
#endif

#include <stdlib.h>

#include "../vitrum.h"
#include "../vitrum_cblas.h"

#define MKL_INT int
typedef struct { float real, imag; } MKL_Complex8;
typedef struct { double real, imag; } MKL_Complex16;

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
