// The few routines of the tests' own BLAS. -DINT=long makes it one with 64-bit integers.
#include <complex.h>
#include <stddef.h>

#ifndef INT
#define INT int
#endif
#define I_(value) (&(INT){value})
#define D_(value) (&(double){value})

// Runs inside dsyev_, if it is set.
extern void (*inside_dsyev)(void);

double ddot_(INT *n, double *x, INT *incx, double *y, INT *incy);
double cblas_ddot(INT n, double *x, INT incx, double *y, INT incy);
void cblas_sgemv(int layout, int trans, INT m, INT n, float alpha, float *a, INT lda, float *x,
                 INT incx, float beta, float *y, INT incy);
void dgetrf_(INT *m, INT *n, double *a, INT *lda, INT *ipiv, INT *info);
void dsyev_(char *jobz, char *uplo, INT *n, double *a, INT *lda, double *w, double *work,
            INT *lwork, INT *info);
#ifdef RESULT_FIRST
void zdotu_(double complex *result, INT *n, double complex *x, INT *incx, double complex *y, INT *incy);
#else
double complex zdotu_(INT *n, double complex *x, INT *incx, double complex *y, INT *incy);
#endif
// The longest call: 32 addresses and 6 lengths.
#define TEN(it) it, it, it, it, it, it, it, it, it, it
void zuncsd_(TEN(void *), TEN(void *), TEN(void *), void *, INT *info, size_t, size_t, size_t,
             size_t, size_t, size_t);
// Unrelated to BLAS, but for its name.
long dswap(long first, double second);

static inline double dot_of_length(INT n) {
    static double zeros[4096];
    return ddot_(&n, zeros, I_(0), zeros, I_(0));
}

static inline void call_dsyev(void (*inside)(void), INT lwork) {
    inside_dsyev = inside;
    dsyev_("v", "Lower", I_(1), D_(1), I_(1), D_(0), D_(0), &lwork, I_(-9));
}
