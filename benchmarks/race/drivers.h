// The cases of runner.c for eigenvalues, the SVD, solves and least squares. Each has a set-up, a call and a check of
// one sampled entry (i, j). In a shape, trans is VV for vectors too, or NN for values only.

static struct { double *w, *u, *vt, *rhs; int *ints, liwork, lrwork, info, r; } q;
static const int ONE = 1;
#define CHAR ((size_t)1)
#define Z(x) ((double complex *)(x))

static void release(void) { free(q.w), free(q.u), free(q.vt), free(q.rhs), free(q.ints); memset(&q, 0, sizeof q); }
static int close_to(double complex got, double complex want) { return !q.info && near(got, want, 1e-13 * (p.m + p.n) * (1 + cabs(want))); }
static double dot(const double *x, const double *y, size_t n) { double s = 0; while (n--) s += *x++ * *y++; return s; }

// A random m x n matrix that is restored before each call, with room for every output.
static void general(size_t parts) {
    size_t m = p.m, n = p.n, most = m > n ? m : n;
    q.r = m < n ? m : n;
    p.c = randoms(parts * m * n, 0), save(parts * m * n);
    q.w = bytes(8 * most), q.u = bytes(8 * m * q.r), q.vt = bytes(8 * q.r * n);
    q.ints = bytes(4 * (q.liwork = 64 * most + 64));
    p.work = bytes(16 * (size_t)(p.lwork = 5 * q.r * q.r + m * n + 512 * most + 8192));
    p.b = bytes(8 * (size_t)(q.lrwork = 2 * q.r * q.r + 64 * most + 64));
}
static void real(void) { general(1); }
static void symmetric(void) {
    general(1);
    for (size_t j = 0, n = p.m; j < n; j++) for (size_t i = 0; i < j; i++) SAVED[i + j * n] = SAVED[j + i * n];
}
static void hermitian(void) {
    general(2);
    double complex *a = p.saved;
    for (size_t j = 0, n = p.m; j < n; j++) {
        a[j + j * n] = creal(a[j + j * n]);
        for (size_t i = 0; i < j; i++) a[i + j * n] = conj(a[j + i * n]);
    }
}
static const char *job(const char *vectors) { return p.vectors ? vectors : "N"; }

static void dsyevd(void) { p.fn(job("V"), "L", &p.m, p.c, &p.m, q.w, p.work, &p.lwork, q.ints, &q.liwork, &q.info, CHAR, CHAR); }
static void zheevd(void) {
    p.fn(job("V"), "L", &p.m, p.c, &p.m, q.w, p.work, &p.lwork, p.b, &q.lrwork, q.ints, &q.liwork, &q.info, CHAR, CHAR);
}
static void dsyevr(void) {
    int found, liwork = q.liwork - 2 * p.m;
    double zero = 0;
    p.fn(job("V"), "A", "L", &p.m, p.c, &p.m, &zero, &zero, &ONE, &ONE, &zero, &found, q.w, q.u, &p.m, q.ints, p.work,
         &p.lwork, q.ints + 2 * p.m, &liwork, &q.info, CHAR, CHAR, CHAR);
}
static int eigenpair(char type, void *v, size_t i, size_t j) {
    size_t n = p.m, parts = type == 'z' ? 2 : 1;
    if (j && q.w[j] < q.w[j - 1]) return 0;
    if (!p.vectors) return close_to(dot(q.w, q.w, n), dot(SAVED, SAVED, parts * n * n));
    double complex image = 0, inner = 0;
    for (size_t l = 0; l < n; l++) {
        image += at(type, p.saved, i + l * n) * at(type, v, l + j * n);
        inner += conj(at(type, v, l + i * n)) * at(type, v, l + j * n);
    }
    return close_to(image, q.w[j] * at(type, v, i + j * n)) && close_to(inner, i == j);
}
static int dsyevd_holds(size_t i, size_t j) { return eigenpair('d', p.c, i, j); }
static int zheevd_holds(size_t i, size_t j) { return eigenpair('z', p.c, i, j); }
static int dsyevr_holds(size_t i, size_t j) { return eigenpair('d', q.u, i, j); }

static void dgesdd(void) { p.fn(job("S"), &p.m, &p.n, p.c, &p.m, q.w, q.u, &p.m, q.vt, &q.r, p.work, &p.lwork, q.ints, &q.info, CHAR); }
static int dgesdd_holds(size_t i, size_t j) {
    size_t m = p.m, r = q.r, a = i % r, b = j % r;
    if (b && q.w[b] > q.w[b - 1]) return 0;
    if (!p.vectors) return close_to(dot(q.w, q.w, r), dot(SAVED, SAVED, m * p.n));
    double sum = 0;
    for (size_t l = 0; l < r; l++) sum += q.u[i + l * m] * q.w[l] * q.vt[l + j * r];
    return close_to(sum, SAVED[i + j * m]) && close_to(dot(q.u + a * m, q.u + b * m, m), a == b);
}

// One right-hand side, kept in q.rhs and copied to p.a for each call.
static void with_rhs(void) { q.rhs = randoms(p.m, 0), p.a = bytes(8 * p.m); }
static void tall_system(void) { real(), with_rhs(); }
static double residual(size_t i) {
    double sum = -q.rhs[i];
    for (size_t l = 0; l < (size_t)p.n; l++) sum += SAVED[i + l * p.m] * A[l];
    return sum;
}
static void dgelsd(void) {
    int rank;
    double rcond = -1;
    memcpy(p.a, q.rhs, 8 * p.m);
    p.fn(&p.m, &p.n, &ONE, p.c, &p.m, p.a, &p.m, q.w, &rcond, &rank, p.work, &p.lwork, q.ints, &q.info);
}
static int dgelsd_holds(size_t i, size_t j) {
    double sum = 0;
    for (size_t l = 0; l < (size_t)p.m; l++) sum += SAVED[l + j * p.m] * residual(l);
    return close_to(sum, 0) && close_to(dot(q.w, q.w, q.r), dot(SAVED, SAVED, (size_t)p.m * p.n));
}

static void dgeev(void) {
    p.fn("N", job("V"), &p.m, p.c, &p.m, q.w, p.b, q.vt, &ONE, q.u, &p.m, p.work, &p.lwork, &q.info, CHAR, CHAR);
}
static int dgeev_holds(size_t i, size_t j) {
    size_t n = p.m;
    double complex squares = 0, trace = 0, image = 0;
    for (size_t l = 0; l < n; l++) {
        squares += (q.w[l] + I * B[l]) * (q.w[l] + I * B[l]);
        for (size_t c = 0; c < n; c++) trace += SAVED[l + c * n] * SAVED[c + l * n];
    }
    if (!close_to(squares / n, trace / n)) return 0;
    if (!p.vectors) return 1;
    // A pair's two columns are the parts of its first vector.
    j -= B[j] < 0;
    const double *re = q.u + j * n, *im = B[j] ? re + n : 0;
    for (size_t l = 0; l < n; l++) image += SAVED[i + l * n] * (re[l] + I * (im ? im[l] : 0));
    return close_to(image, (q.w[j] + I * B[j]) * (re[i] + I * (im ? im[i] : 0))) && dot(re, re, n) > 1e-9;
}

static void symmetric_system(void) { symmetric(), with_rhs(); }
static void dgesv(void) { memcpy(p.a, q.rhs, 8 * p.m), p.fn(&p.m, &ONE, p.c, &p.m, q.ints, p.a, &p.m, &q.info); }
static void dsysv(void) {
    memcpy(p.a, q.rhs, 8 * p.m);
    p.fn("L", &p.m, &ONE, p.c, &p.m, q.ints, p.a, &p.m, p.work, &p.lwork, &q.info, CHAR);
}
static int solved(size_t i, size_t j) { return close_to(residual(i) / sqrt(dot(A, A, p.m)), 0); }

// The input is the library's own LU, and the matrix is kept in q.u.
static void factored(void) {
    real(), memcpy(q.u, p.saved, p.saved_bytes);
    ((void (*)())dlsym(lib, "dgetrf_"))(&p.m, &p.m, p.saved, &p.m, q.ints, &q.info);
}
static void dgetri(void) { p.fn(&p.m, p.c, &p.m, q.ints, p.work, &p.lwork, &q.info); }
static int dgetri_holds(size_t i, size_t j) {
    double sum = -(double)(i == j), size = 0;
    for (size_t l = 0, n = p.m; l < n; l++) sum += C[i + l * n] * q.u[l + j * n], size += fabs(C[i + l * n]);
    return close_to(sum / size, 0);
}

static void dgeqp3(void) { memset(q.ints, 0, 4 * p.n), p.fn(&p.m, &p.n, p.c, &p.m, q.ints, q.w, p.work, &p.lwork, &q.info); }
static int dgeqp3_holds(size_t i, size_t j) {
    size_t m = p.m, a = i % (j + 1);
    if (j && fabs(C[j + j * m]) > fabs(C[(j - 1) * (m + 1)]) * (1 + 1e-6)) return 0;
    return close_to(dot(C + a * m, C + j * m, a + 1), dot(SAVED + (q.ints[a] - 1) * m, SAVED + (q.ints[j] - 1) * m, m));
}
