// A BLAS that adds MARK to its dot products, which shows who did the work. With -DMARK=0 it is
// right, so that `run` takes its calls.
#pragma GCC diagnostic ignored "-Wunused-parameter"
#include <errno.h>

#include "blas.h"

#ifndef MARK
#define MARK 100
#endif

void (*inside_dsyev)(void);

INT idamax_(INT *n, double *x, INT *incx) {
    INT best = *n > 0;
    for (INT i = 1; i < *n; i++) best = x[i * *incx] > x[(best - 1) * *incx] ? i + 1 : best;
    return best;
}

double ddot_(INT *n, double *x, INT *incx, double *y, INT *incy) {
    double sum = MARK;
    for (INT i = 0; i < *n && *incx; i++) sum += x[i * *incx] * y[i * *incy];
    return sum;
}

// A wrapper, as in the reference CBLAS.
double cblas_ddot(INT n, double *x, INT incx, double *y, INT incy) {
    return ddot_(&n, x, &incx, y, &incy);
}

void cblas_sgemv(int layout, int trans, INT m, INT n, float alpha, float *a, INT lda, float *x,
                 INT incx, float beta, float *y, INT incy) {
    *y = alpha * *a * *x + beta * *y + incy + errno;
    errno = EDOM;
}

void dgetrf_(INT *m, INT *n, double *a, INT *lda, INT *ipiv, INT *info) {
    *info = MARK;
    for (INT j = 0; !MARK && j < *m && j < *n; j++) {
        double *column = a + j * *lda;
        INT best = j;
        for (INT i = j; i < *m; i++) best = column[i] * column[i] > column[best] * column[best] ? i : best;
        ipiv[j] = best + 1;
        for (double *it = a, kept; it < a + *n * *lda; it += *lda) kept = it[j], it[j] = it[best], it[best] = kept;
        if (column[j] == 0 && !*info) *info = j + 1;
        for (INT i = j + 1; column[j] != 0 && i < *m; i++) {
            column[i] /= column[j];
            for (INT k = j + 1; k < *n; k++) a[i + k * *lda] -= column[i] * a[j + k * *lda];
        }
    }
}

void dsyev_(char *jobz, char *uplo, INT *n, double *a, INT *lda, double *w, double *work,
            INT *lwork, INT *info) {
    if (inside_dsyev) inside_dsyev();
    *w = *lwork < 0 ? 0 : ddot_(n, a, n, a, n);
    *info = 0;
}

#ifdef RESULT_FIRST
void zdotu_(double complex *result, INT *n, double complex *x, INT *incx, double complex *y, INT *incy) {
    *result = *n > 0 ? *x * *y : 0;
}
#else
double complex zdotu_(INT *n, double complex *x, INT *incx, double complex *y, INT *incy) {
    return *n > 0 ? *x * *y : 0;
}
#endif

void zuncsd_(TEN(void *), TEN(void *), TEN(void *), void *, INT *info, size_t a, size_t b, size_t c,
             size_t d, size_t e, size_t f) {
    *info = ((((a * 10 + b) * 10 + c) * 10 + d) * 10 + e) * 10 + f;
}

long dswap(long first, double second) { return first + (long)second; }
