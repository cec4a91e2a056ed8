// A library that differs from the usual in the way that a macro names.
#pragma GCC diagnostic ignored "-Wunused-parameter"
#include <complex.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef F2C
typedef double real_result;
#else
typedef float real_result;
#endif

real_result sdot_(int *n, float *x, int *incx, float *y, int *incy) {
    float sum = 0;
    for (int i = 0; i < *n; i++) sum += x[i * *incx] * y[i * *incy];
    return sum;
}

// With -Ddouble=float or -DINT=long its numbers have another size, and no routine tells.
#ifndef INT
#define INT int
#endif
void dscal_(INT *n, double *alpha, double *x, INT *incx) {
    for (INT i = 0; i < *n; i++) x[i * *incx] *= *alpha;
}

// It has no use for a leading dimension or an increment when there is nothing to read.
void dgemv_(char *trans, int *m, int *n, double *alpha, double *a, int *lda, double *x, int *incx,
            double *beta, double *y, int *incy) {
    for (int i = 0; i < *m; i++) {
        y[i] *= *beta;
        for (int j = 0; j < *n; j++) y[i] += *alpha * a[i + j * *lda] * x[j * *incx];
    }
}

static int limit = 1000;
int flexiblas_get_num_threads(void) { return limit; }
void flexiblas_set_num_threads(int threads) { limit = threads; }

void dgemm_(char *transa, char *transb, int *m, int *n, int *k, double *alpha, double *a, int *lda,
            double *b, int *ldb, double *beta, double *c, int *ldc) {
    for (int j = 0; j < *n; j++) dgemv_("N", m, k, alpha, a, lda, b + j * *ldb, &(int){1}, beta, c + j * *ldc, NULL);
}

#ifdef TOUCHY
// It notices every call that the program did not make.
int strange_calls;
static void complain(void) {
    strange_calls++;
    puts("a strange call"), fputs("a strange call\n", stderr), fflush(stdout);
    FILE *file = fopen("complaint", "w");
    if (file) fclose(file);
}
void ilaver_(void) { complain(); }
int idamax_(void) { return complain(), abort(), 0; }
_Complex double zdotc_(int *n, _Complex double *x, int *incx, _Complex double *y, int *incy) {
    if (*n != 1) complain(), exit(1);
    return conj(*x) * *y;
}
#endif

// These have nothing to do with BLAS.
int dasum_ = 42;
long dcopy_(long a, long b, long c, long d, long e, long f, long g, long h, long i) {
    return a + b + c + d + e + f + g + h + i;
}
