// What hosts.c and its twin for Windows share.
#include "client.h"

#include <fenv.h>

static __typeof__((CBLAS(double, int))0) gemm;
static double ones[400 * 400];

static void load(void) {
    for (size_t i = 0; i < sizeof ones / sizeof *ones; i++) ones[i] = 1;
    gemm = symbol("cblas_dgemm");
}

static void multiply_into(double *c, int n, int transposed) {
    gemm(COL, NO + transposed % 2, NO + transposed / 2, n, n, n, 1, ones, n, ones, n, 0, c, n);
    for (int i = 0; i < n * n; i++) CHECK(c[i] == n);
}

static void multiply(int n, int transposed) {
    double *c = malloc(sizeof *c * n * n);
    multiply_into(c, n, transposed);
    free(c);
}

static void *assorted(void *unused) {
    for (int n = 1; n < 200; n += n / 2 + 1)
        for (int transposed = 0; transposed < 4; transposed++) multiply(n, transposed);
    return unused;
}

// Workers start under one rounding mode, and must follow the caller to another.
static void rounding_mode(void) {
    static double c[300 * 300];
    load(), multiply(300, 0);
    for (int round = 0; round < 10; round++) {
        for (int i = 0; i < 300 * 300; i++) c[i] = 1e-30;
        fesetround(FE_UPWARD);
        gemm(COL, NO, NO, 300, 300, 100, 1, ones, 300, ones, 100, 1, c, 300);
        CHECK(fegetround() == FE_UPWARD);
        for (int i = 0; i < 300 * 300; i++) CHECK(c[i] > 100);
    }
}

enum { N = 70, LD = 33000001 };
#define FAR_BYTES (sizeof(double) * N * LD)

// It touches only the first 2 N rows.
static void multiply_far_apart(double *a) {
    load();
    for (size_t i = 0; i < N * N; i++) a[i % N + i / N * LD] = 1;
    for (int n = N - 6; n <= N; n += 6)
        for (int t = 0; t < 4; t++) {
            gemm(COL, NO + t % 2, NO + t / 2, n, n, n, 1, a, LD, a, LD, 0, a + N, LD);
            for (int i = 0; i < n * n; i++) CHECK(a[N + i % n + (size_t)(i / n) * LD] == n);
        }
}
