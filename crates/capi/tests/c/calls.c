// Calls by every exported name, with good arguments and bad ones.
#include "client.h"

// A is 2x3 and B is 3x2, by columns. C = 2 A B + C.
#define OPERANDS(T) T a[] = {1, 4, 2, 5, 3, 6}, b[] = {1, 0, 2, 0, 1, 3}, c[] = {1, 1, 1, 1}, two = 2, one = 1
#define RIGHT (c[0] == 15 && c[1] == 33 && c[2] == 23 && c[3] == 47)
#define BY_CBLAS(T, I, name) do { \
    OPERANDS(T); \
    ((CBLAS(T, I))symbol(name))(COL, NO, NO, 2, 2, 3, two, a, 2, b, 3, one, c, 2); \
    CHECK(RIGHT); \
} while (0)
// A wrong width would read the sentinel as part of the size, or miss the high half of `wide`.
#define BY_FORTRAN(T, I, name) do { \
    OPERANDS(T); \
    I m[] = {2, -1}, k[] = {3, -1}, zero = 0, wide = (I)1 << (8 * sizeof(I) - 2); \
    ((FORTRAN(T, I))symbol(name))("n", "No", m, m, k, &two, a, m, b, k, &one, c, m); \
    ((FORTRAN(T, I))symbol(name))("N", "N", m, &zero, k, &two, a, &wide, b, k, &one, c, m); \
    CHECK(RIGHT); \
} while (0)
#define BY_EVERY_NAME(T, p) do { \
    BY_FORTRAN(T, int32_t, p "gemm_"); BY_FORTRAN(T, int32_t, "scipy_" p "gemm_"); \
    BY_FORTRAN(T, int64_t, p "gemm_64_"); BY_FORTRAN(T, int64_t, "scipy_" p "gemm_64_"); \
    BY_CBLAS(T, int32_t, "cblas_" p "gemm"); BY_CBLAS(T, int32_t, "scipy_cblas_" p "gemm"); \
    BY_CBLAS(T, int64_t, "cblas_" p "gemm64_"); BY_CBLAS(T, int64_t, "cblas_" p "gemm_64"); \
    BY_CBLAS(T, int64_t, "scipy_cblas_" p "gemm64_"); \
} while (0)

static void names(void) {
    BY_EVERY_NAME(float, "s");
    BY_EVERY_NAME(double, "d");
}

static void layouts(void) {
    enum { M = 5, N = 4, K = 3, LD = 7 };
    double a[LD * LD], b[LD * LD], c[LD * LD];
    for (int i = 0; i < LD * LD; i++) a[i] = i % 5, b[i] = i % 11;
    for (int layout = ROW; layout <= COL; layout++)
        for (int ta = NO; ta <= CONJ; ta++)
            for (int tb = NO; tb <= CONJ; tb++) {
                memset(c, 0, sizeof c);
                ((CBLAS(double, int))symbol("cblas_dgemm"))(layout, ta, tb, M, N, K, 1, a, LD, b, LD, 0, c, LD);
#define AT(x, t, i, j) x[(layout == ROW) != (t != NO) ? i * LD + j : i + j * LD]
                for (int i = 0; i < M; i++)
                    for (int j = 0; j < N; j++) {
                        double sum = 0;
                        for (int l = 0; l < K; l++) sum += AT(a, ta, i, l) * AT(b, tb, l, j);
                        CHECK(AT(c, NO, i, j) == sum);
                    }
            }
}

// Unlogged calls have a short way of their own to a kernel that repeating has made.
static void repeated(void) {
    for (int round = 0; round < 1100; round++) layouts();
    ((int (*)(int))symbol("vitrum_set_verbose"))(1);
    layouts();
}

static void bad_arguments(void) {
    OPERANDS(double);
    int m = 2, k = 3;
    __typeof__((CBLAS(double, int))0) gemm = symbol("cblas_dgemm");
    gemm(7, NO, NO, 2, 2, 3, 1, a, 2, b, 3, 0, c, 2);
    gemm(COL, NO, 'N', 2, 2, 3, 1, a, 2, b, 3, 0, c, 2);
    gemm(COL, NO, NO, 2, -2, 3, 1, a, 2, b, 3, 0, c, 2);
    gemm(ROW, NO, NO, 2, 2, 3, 1, a, 2, b, 3, 0, c, 2);
    gemm(COL, NO, NO, 2, 2, 3, 1, 0, 2, b, 3, 0, c, 2);
    ((FORTRAN(double, int))symbol("dgemm_"))("X", "N", &m, &m, &k, &two, a, &m, b, &k, &one, c, &m);
    ((FORTRAN(double, int))symbol("dgemm_"))("N", "N", &m, &m, &k, &two, a, &m, b, &m, &one, c, &m);
    CHECK(c[0] == 1 && c[1] == 1 && c[2] == 1 && c[3] == 1);
    // Arrays that are not used may be null.
    gemm(COL, NO, NO, 0, 2, 3, 1, 0, 1, 0, 3, 0, 0, 1);
    gemm(COL, NO, NO, 2, 2, 3, 0, 0, 2, 0, 3, 5, c, 2);
    CHECK(c[0] == 5 && c[3] == 5);
}

static void lapack_info(void) {
    double a[] = {0, 4, 2, 1}, b[] = {2, 9}, singular[] = {1, 2, 2, 4}, indefinite[] = {1, 2, 2, 1};
    int64_t two = 2, one = 1, pivots[] = {-1, -1}, info = -1;
    void (*gesv)() = symbol("scipy_dgesv_64_"), (*getrf)() = symbol("dgetrf_64_");
    void (*potrf)() = symbol("dpotrf_64_"), (*getrs)() = symbol("dgetrs_64_");
    gesv(&two, &one, a, &two, pivots, b, &two, &info);
    CHECK(info == 0 && pivots[0] == 2 && pivots[1] == 2 && b[0] == 2 && b[1] == 1);
    getrf(&two, &two, singular, &two, pivots, &info);
    CHECK(info == 2);
    potrf("L", &two, indefinite, &two, &info);
    CHECK(info == 2);
    gesv(&two, &(int64_t){0}, (double[]){1, 0, 0, 1}, &two, pivots, (double *)0, &two, &info);
    CHECK(info == 0);
    pivots[1] = 9;
    getrs("N", &two, &one, a, &two, pivots, b, &two, &info);
    CHECK(info == -6 && b[0] == 2 && b[1] == 1);
}

// Replay's tests solve with every option and type. These are the edges.
static void triangular_solve(void) {
    double a[] = {2, NAN, 1, 0}, b[] = {4, 8};
    int zero = 0, one = 1, two = 2, bad = -1, info = 9;
    void (*trtrs)() = symbol("dtrtrs_");
    trtrs("U", "N", "N", &two, &one, a, &two, b, &two, &info);
    CHECK(info == 2 && b[0] == 4 && b[1] == 8);
    trtrs("U", "N", "N", &two, &zero, a, &two, (double *)0, &two, &info);
    CHECK(info == 2);
    trtrs("U", "N", "N", &zero, &one, (double *)0, &one, (double *)0, &one, &info);
    CHECK(info == 0);
    trtrs("u", "t", "u", &two, &one, a, &two, b, &two, &info);
    CHECK(info == 0 && b[0] == 4 && b[1] == 4);

    trtrs("X", "N", "N", &two, &one, a, &two, b, &two, &info), CHECK(info == -1);
    trtrs("U", "X", "N", &two, &one, a, &two, b, &two, &info), CHECK(info == -2);
    trtrs("U", "N", "X", &two, &one, a, &two, b, &two, &info), CHECK(info == -3);
    trtrs("U", "N", "N", &bad, &one, a, &two, b, &two, &info), CHECK(info == -4);
    trtrs("U", "N", "N", &two, &bad, a, &two, b, &two, &info), CHECK(info == -5);
    trtrs("U", "N", "N", &two, &one, (double *)0, &two, b, &two, &info), CHECK(info == -6);
    trtrs("U", "N", "N", &two, &one, a, &one, b, &two, &info), CHECK(info == -7);
    trtrs("U", "N", "N", &two, &one, a, &two, b, &one, &info), CHECK(info == -9);
    CHECK(b[0] == 4 && b[1] == 4);
}

// One fault of vitrum's own finding, and one that the system's LAPACK would report.
static void handled(void) {
    int bad = -1, one = 1, seven = 7, info;
    void (*potrf)() = symbol("dpotrf_"), (*xerbla)() = symbol("xerbla_");
    potrf("L", &bad, (double[]){1}, &one, &info);
    xerbla("DGESVD", &seven, (size_t)6);
}

int main(int argc, char **argv) {
    CHECK(argc == 3);
    path = argv[1];
    CASE(names);
    CASE(layouts);
    CASE(repeated);
    CASE(bad_arguments);
    CASE(lapack_info);
    CASE(triangular_solve);
    CASE(handled);
    return 2;
}
