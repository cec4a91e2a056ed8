/* Uses oneMKL's C interfaces, and prints every result. With an argument, it also runs seeded descriptors. */
#include <mkl.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 8, ROOM = 1 << 13 };
static double a[ROOM], b[ROOM], c[ROOM];
/* The real inverses of several dimensions, and those of them whose input is symmetric. */
static int several, symmetric;

static unsigned below(unsigned bound) {
    static unsigned long long state = 1;
    state = state * 6364136223846793005ull + 1442695040888963407ull;
    return (unsigned)(state >> 33) % bound;
}

static void fill(void) {
    for (int at = 0; at < ROOM; at++) a[at] = below(99) / 50. + 9 * (at % (N + 1) == 0), b[at] = below(99) / 50., c[at] = 0;
}

static void show(const double *x, int count) {
    double sum = 0;
    for (int at = 0; at < count; at++) sum += x[at] * (1 + at % 7);
    printf("result %.17g\n", sum);
    fill();
}

/* Makes the bins at the ends of the halved axis the conjugates of their mirror images, to within rounding. */
static void mirror(double *x, double *image, int rank, const MKL_LONG *n, const MKL_LONG *strides) {
    for (MKL_LONG k = 0; k < n[0]; k++) {
        double *to = image + 2 * strides[0] * ((n[0] - k) % n[0]), *from = x + 2 * strides[0] * k;
        if (rank > 1) mirror(from, to, rank - 1, n + 1, strides + 1);
        else if (2 * k % n[0] == 0) to[0] = from[0] * (1 + 3e-16), to[1] = to == from ? 0 : -from[1];
    }
}

static void descriptor(void) {
    int is_real = below(2), in_place = below(2), is_back = below(2), style = below(3), rank = 1 + below(3);
    MKL_LONG n[3], strides[2][4] = {{2}, {is_real ? 1 : 2}}, distances[2] = {1, 1}, count = style ? 1 + below(3) : 1;
    for (int at = rank - 1; at >= 0; at--) {
        n[at] = 2 + below(7);
        int is_halved = is_real && at == rank - 1;
        strides[0][at + 1] = distances[0], strides[1][at + 1] = distances[1];
        distances[0] *= is_halved && in_place ? 2 * (n[at] / 2 + 1) : n[at], distances[1] *= is_halved ? n[at] / 2 + 1 : n[at];
    }
    DFTI_DESCRIPTOR_HANDLE it;
    enum DFTI_CONFIG_VALUE domain = is_real ? DFTI_REAL : DFTI_COMPLEX;
    if (rank == 1 ? DftiCreateDescriptor(&it, DFTI_DOUBLE, domain, 1, n[0]) : DftiCreateDescriptor(&it, DFTI_DOUBLE, domain, rank, n)) exit(1);
    DftiSetValue(it, DFTI_PLACEMENT, in_place ? DFTI_INPLACE : DFTI_NOT_INPLACE);
    DftiSetValue(it, DFTI_BACKWARD_SCALE, 0.25), DftiSetValue(it, DFTI_NUMBER_OF_TRANSFORMS, count);
    if (style == 1) {
        DftiSetValue(it, DFTI_FWD_STRIDES, strides[0]), DftiSetValue(it, DFTI_BWD_STRIDES, strides[1]);
        DftiSetValue(it, DFTI_FWD_DISTANCE, distances[0]), DftiSetValue(it, DFTI_BWD_DISTANCE, distances[1]);
    } else if (style == 2) {
        DftiSetValue(it, DFTI_INPUT_STRIDES, strides[is_back]), DftiSetValue(it, DFTI_OUTPUT_STRIDES, strides[!is_back]);
        DftiSetValue(it, DFTI_INPUT_DISTANCE, distances[is_back]), DftiSetValue(it, DFTI_OUTPUT_DISTANCE, distances[!is_back]);
    }
    /* oneMKL makes its own sense of a real inverse whose input is not symmetric, as most of these are. */
    for (int left = is_real && is_back && rank > 1 && style && below(2) ? count : 0; left; left--) {
        double *first = a + (style ? 2 : 0) + 2 * distances[1] * (left - 1);
        mirror(first, first, rank, n, strides[1] + 1), symmetric += left == 1;
    }
    several += is_real && is_back && rank > 1;
    if (DftiCommitDescriptor(it) || (is_back ? DftiComputeBackward : DftiComputeForward)(it, a, c) || DftiFreeDescriptor(&it)) exit(2);
    /* What is left in the padding of a real row is not defined. */
    MKL_LONG row = 2 * (n[rank - 1] / 2 + 1), first = style ? 2 : 0;
    for (MKL_LONG at = 0; is_real && in_place && is_back && at < ROOM - first; at++)
        if (at % row >= n[rank - 1]) a[first + at] = 0;
    show(in_place ? a : c, ROOM);
}

int main(int argc, char **argv) {
    MKL_INT n = N, pivots[N], one = 1, info;
    MKL_INT64 wide = N, wide_pivots[N];
    double unit = 1, zero = 0, spare[N];
    fill();
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, N, N, N, 1, a, N, b, N, 0, c, N), show(c, N * N);
    DGEMM("N", "N", &n, &n, &n, &unit, a, &n, b, &n, &zero, c, &n), show(c, N * N);
    DGEMM_64("N", "N", &wide, &wide, &wide, &unit, a, &wide, b, &wide, &zero, c, &wide), show(c, N * N);
    cblas_daxpy_64(N, 2, a, 1, b, 1), show(b, N);
    cblas_dgemm_batch_strided(CblasColMajor, CblasNoTrans, CblasNoTrans, N, N, N, 1, a, N, 64, b, N, 64, 0, c, N, 64, 2), show(c, 128);
    cblas_dgemv_batch_strided(CblasColMajor, CblasNoTrans, N, N, 1, a, N, 64, b, 1, N, 0, c, 1, N, 2), show(c, 16);
    cblas_dtrsm_batch_strided(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, N, N, 1, a, N, 72, b, N, 64, 2), show(b, 128);
    const double *from = a;
    double *to = b, *packed = mkl_malloc(cblas_dgemm_pack_get_size(CblasAMatrix, N, N, N), 64);
    cblas_daxpy_batch(&n, &unit, &from, &one, &to, &one, 1, &one), show(b, N);
    cblas_dgemm_pack(CblasColMajor, CblasAMatrix, CblasNoTrans, N, N, N, 2, a, N, packed);
    cblas_dgemm_compute(CblasColMajor, CblasPacked, CblasNoTrans, N, N, N, packed, N, b, N, 0, c, N), show(c, N * N);
    MKL_INT32 sums[4], offset = 0;
    cblas_gemm_s8u8s32(CblasColMajor, CblasNoTrans, CblasNoTrans, CblasFixOffset, 2, 2, 2, 1, "\1\2\3\4", 2, 0, "\5\6\7\1", 2, 0, 0, sums, 2, &offset);
    printf("result %d\n", sums[3]);
    mkl_domatcopy('R', 'T', N, 3, 2, a, N, c, N), show(c, N * N);
    mkl_dimatcopy('C', 'T', N, N, 2, a, N, N), show(a, N * N);
    dgetrf(&n, &n, a, &n, pivots, &info), show(a, N * N);
    LAPACKE_dgesv(LAPACK_ROW_MAJOR, N, 2, a, N, pivots, b, 2), show(b, 2 * N);
    LAPACKE_dgesv_64(LAPACK_COL_MAJOR, N, 2, a, N, wide_pivots, b, N), show(b, 2 * N);
    LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'l', N, a, N), show(a, N * N);
    LAPACKE_dsyev(LAPACK_ROW_MAJOR, 'N', 'U', N, a, N, c), show(c, N);
    LAPACKE_dgesvd(LAPACK_COL_MAJOR, 'N', 'N', N, N, a, N, c, NULL, 1, NULL, 1, spare), show(c, N);
    LAPACKE_dgehrd(LAPACK_COL_MAJOR, N, 1, N, a, N, c), show(a, N * N);
    for (int left = argc > 1 ? atoi(argv[1]) : 0; left; left--) descriptor();
    printf("inverses %d %d\n", several, symmetric);
    mkl_free(packed);
}
