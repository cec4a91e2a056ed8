// The routines beyond the standard, which Netlib's testers do not know.
#include "client.h"

enum { N = 6, ELEMENTS = N * N, BATCH = 400, LOWER = 122, CONJ_ONLY = 114 };
static double a[BATCH * ELEMENTS], b[ELEMENTS], c[BATCH * ELEMENTS];

static void fill(void) {
    for (int i = 0; i < BATCH * ELEMENTS; i++) a[i] = i % 7, b[i % ELEMENTS] = i % ELEMENTS % 5, c[i] = -1;
}

// Element (i, j) of product p, by columns.
static double product(int p, int i, int j) {
    double sum = 0;
    for (int l = 0; l < N; l++) sum += a[p * ELEMENTS + i + l * N] * b[l + j * N];
    return sum;
}

static void check_products(int first, int end, double alpha) {
    for (int i = first * ELEMENTS; i < end * ELEMENTS; i++) CHECK(c[i] == alpha * product(i / ELEMENTS, i % N, i % ELEMENTS / N));
}

// One product, and then two with alpha = 3.
static void two_groups(int fortran, int last_ldb) {
    int no[] = {NO, NO}, n[] = {N, N}, ldb[] = {N, last_ldb}, sizes[] = {1, 2}, groups = 2;
    double alpha[] = {1, 3}, beta[] = {0, 0};
    double *as[] = {a, a + ELEMENTS, a + 2 * ELEMENTS}, *bs[] = {b, b, b}, *cs[] = {c, c + ELEMENTS, c + 2 * ELEMENTS};
    void (*batch)() = symbol(fortran ? "dgemm_batch_" : "cblas_dgemm_batch");
    fill();
    if (fortran) batch("Nn", "nN", n, n, n, alpha, as, n, bs, ldb, beta, cs, n, &groups, sizes);
    else batch(COL, no, no, n, n, n, alpha, as, n, bs, ldb, beta, cs, n, groups, sizes);
}

static void bf16(const char *name) {
    enum { M = 3, K = 1030 };
    static uint16_t x[M * K], y[K];
    float z[M] = {1, 1, 1};
    // 0x3f80 is 1, and each 0x80 more doubles it.
    for (int i = 0; i < M * K; i++) x[i] = 0x3f80 + 0x80 * (i / K), y[i % K] = 0x4000;
    typedef void Gemm(int, int, int, int, int, int, float, uint16_t *, int, uint16_t *, int, float, float *, int);
    ((Gemm *)symbol(name))(ROW, NO, TRANS, M, 1, K, 0.5, x, K, y, K, 2, z, 1);
    CHECK(z[0] == K + 2 && z[1] == 2 * K + 2 && z[2] == 4 * K + 2);
}

static void results(void) {
    void (*strided)() = symbol("cblas_dgemm_batch_strided");
    fill(), strided(COL, NO, NO, N, N, N, 2.0, a, N, ELEMENTS, b, N, 0, 0.0, c, N, ELEMENTS, BATCH);
    check_products(0, BATCH, 2);
    for (int fortran = 0; fortran < 2; fortran++)
        two_groups(fortran, N), check_products(0, 1, 1), check_products(1, 3, 3);

    for (int name = 0; name < 2; name++) {
        void (*gemmt)() = symbol(name ? "cblas_dgemmtr" : "cblas_dgemmt");
        fill(), gemmt(COL, LOWER, NO, NO, N, N, 1.0, a, N, b, N, 0.0, c, N);
        for (int i = 0; i < ELEMENTS; i++) CHECK(c[i] == (i % N >= i / N ? product(0, i % N, i / N) : -1));
    }

    double imaginary[] = {0, 1}, two[] = {2, 0}, x[] = {1, 2, 3, 4}, y[] = {5, 6, 7, 8};
    void (*axpby)() = symbol("cblas_zaxpby"), (*zcopy)() = symbol("cblas_zomatcopy");
    axpby(2, imaginary, x, -1, two, y, 1);
    CHECK(y[0] == 6 && y[1] == 15 && y[2] == 12 && y[3] == 17);
    zcopy(ROW, CONJ_ONLY, 1, 2, imaginary, x, 2, y, 2);
    CHECK(y[0] == 2 && y[1] == 1 && y[2] == 4 && y[3] == 3);

    void (*gemv)() = symbol("cblas_zgemv");
    gemv(COL, CONJ_ONLY, 2, 1, two, x, 2, imaginary, 1, (double[]){0, 0}, y, 1);
    CHECK(y[0] == 4 && y[1] == 2 && y[2] == 8 && y[3] == 6);

    int rows = 20, cols = 11, lda = 23, ldb = 12;
    void (*dcopy)() = symbol("domatcopy_");
    fill(), dcopy("C", "T", &rows, &cols, two, a, &lda, c, &ldb);
    for (int i = 0; i < rows * ldb; i++) CHECK(c[i] == (i % ldb < cols ? 2 * a[i / ldb + i % ldb * lda] : -1));

    bf16("cblas_sbgemm"), bf16("cblas_gemm_bf16bf16f32");
}

static void bad_group(void) {
    two_groups(0, 1);
    for (int i = 0; i < 3 * ELEMENTS; i++) CHECK(c[i] == -1);
}

int main(int argc, char **argv) {
    CHECK(argc == 3);
    path = argv[1];
    CASE(results);
    CASE(bad_group);
    return 2;
}
