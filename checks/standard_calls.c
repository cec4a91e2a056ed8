// Calls BLAS and LAPACK, and prints a digest of every bit of the results. -DINT=long is for a library
// with 64-bit integers, and -DRESULT_FIRST for one with Intel's convention for complex functions.
#include <complex.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef INT
#define INT int
#endif
#define I_(value) (&(INT){value})
enum { N = 100 };

void dgemm_(), dgesv_(), dsyev_(), dpotrf_();
void cblas_dgemm(int, int, int, INT, INT, INT, double, double *, INT, double *, INT, double, double *, INT);
INT idamax_();
#ifdef RESULT_FIRST
void zdotc_();
#else
double complex zdotc_();
#endif

static struct {
    double a[N * N], b[N * N], c[N * N], w[N], work[64 * N];
    double complex dot;
    INT pivots[N], info[4], largest;
} __attribute__((aligned(64))) all;

int main(void) {
    for (int i = 0; i < N * N; i++) all.a[i] = drand48() - 0.5, all.b[i] = drand48() - 0.5;
    dgemm_("N", "T", I_(N), I_(N), I_(90), &(double){1.5}, all.a, I_(N), all.b, I_(N), &(double){0}, all.c, I_(N));
    cblas_dgemm(101, 111, 112, 30, 40, 50, 2, all.a, N, all.b, N, 0.5, all.c, N);
#ifdef RESULT_FIRST
    zdotc_(&all.dot, I_(21), all.a, I_(1), all.b, I_(2));
#else
    all.dot = zdotc_(I_(21), all.a, I_(1), all.b, I_(2));
#endif
    all.largest = idamax_(I_(22), all.a, I_(1));
    dgesv_(I_(N), I_(3), all.a, I_(N), all.pivots, all.b, I_(N), &all.info[0]);
    dsyev_("V", "U", I_(N), all.c, I_(N), all.w, all.work, I_(-1), &all.info[1]);
    dsyev_("V", "U", I_(N), all.c, I_(N), all.w, all.work, I_(64 * N), &all.info[2]);
    dpotrf_("L", I_(2), (double[]){1, 2, 2, 1}, I_(2), &all.info[3]);

    unsigned long digest = 0;
    for (size_t i = 0; i < sizeof all; i++) digest = digest * 1099511628211 + ((unsigned char *)&all)[i];
    printf("%lx\n%.6f %.6f %.6f", digest, all.b[0], all.w[0], cimag(all.dot));
    printf(" %ld %ld %ld %ld\n", (long)all.largest, (long)all.pivots[0], (long)all.pivots[1], (long)all.info[3]);
}
