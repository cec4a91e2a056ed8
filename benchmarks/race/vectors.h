// The cases of runner.c for levels 1 and 2, and for real and two-dimensional transforms. They are made as those of
// drivers.h are.

// Level 1 and 2, on vectors of m elements. x is p.b, and the output is p.c.
static void vectors(void) { p.b = randoms(p.m, 0), p.c = randoms(p.m, 0); }
static void square(void) { vectors(), p.a = randoms((size_t)p.m * p.m, 0), dominant(A, p.m); }
static void square_in_place(void) { square(), save(p.m); }
static void daxpy(void) { CALL(void, int, double, void *, int, void *, int)(p.m, 1e-9, p.b, 1, p.c, 1); }
static int daxpy_holds(size_t i, size_t j) { double before = C[i]; return daxpy(), near(C[i], before + 1e-9 * B[i], 1e-15); }
static void dscal(void) { CALL(void, int, double, void *, int)(p.m, -1, p.c, 1); }
static int dscal_holds(size_t i, size_t j) { double before = C[i]; return dscal(), C[i] == -before; }
static void dnrm2(void) { C[0] = CALL(double, int, void *, int)(p.m, p.b, 1); }
static int dnrm2_holds(size_t i, size_t j) { return close_to(C[0], sqrt(dot(B, B, p.m))); }
static void dsymv(void) { CALL(void, int, int, int, double, void *, int, void *, int, double, void *, int)(COL, LOWER, p.m, 1, p.a, p.m, p.b, 1, 0, p.c, 1); }
static double lower_times(const double *x, size_t i) { double s = 0; for (size_t l = 0; l <= i; l++) s += A[i + l * p.m] * x[l]; return s; }
static int dsymv_holds(size_t i, size_t j) { return close_to(C[i], lower_times(B, i) + dot(A + i * (p.m + 1) + 1, B + i + 1, p.m - i - 1)); }
static void triangular(void) { CALL(void, int, int, int, int, int, void *, int, void *, int)(COL, LOWER, NO, NON_UNIT, p.m, p.a, p.m, p.c, 1); }
static int dtrmv_holds(size_t i, size_t j) { return close_to(C[i], lower_times(SAVED, i)); }
static int dtrsv_holds(size_t i, size_t j) { return close_to(SAVED[i], lower_times(C, i)); }

// FFTW_MEASURE overwrites its arrays, so the input waits in p.a.
static void real_plan(void) {
    p.a = randoms(p.m, 0), p.b = bytes(8 * p.m), p.c = bytes(8 * p.m + 16);
    p.plan = ((void *(*)(int, void *, void *, unsigned))dlsym(lib, "fftw_plan_dft_r2c_1d"))(p.m, p.b, p.c, 0);
    memcpy(p.b, p.a, 8 * p.m);
}
static int dfft_holds(size_t i, size_t j) {
    double complex sum = 0;
    size_t m = p.m;
    i %= m / 2 + 1;
    for (size_t l = 0; l < m; l++) sum += A[l] * cexp(-2 * M_PI * I * (i * l % m) / m);
    return near(Z(p.c)[i], sum, 1e-12 * m);
}
static void plane_plan(void) {
    size_t size = 16 * (size_t)p.m * p.n;
    p.a = randoms(size / 8, 0), p.b = bytes(size), p.c = bytes(size);
    p.plan = ((void *(*)(int, int, void *, void *, int, unsigned))dlsym(lib, "fftw_plan_dft_2d"))(p.m, p.n, p.b, p.c, -1, 0);
    memcpy(p.b, p.a, size);
}
static int zfft2_holds(size_t i, size_t j) {
    double complex sum = 0;
    size_t m = p.m, n = p.n;
    for (size_t a = 0; a < m; a++) for (size_t b = 0; b < n; b++)
        sum += Z(p.a)[a * n + b] * cexp(-2 * M_PI * I * ((double)(i * a % m) / m + (double)(j * b % n) / n));
    return near(Z(p.c)[i * n + j], sum, 1e-12 * m * n);
}
