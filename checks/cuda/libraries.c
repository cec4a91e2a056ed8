// Stand-ins for cuBLAS, cuSOLVER and cuFFT: plain loops with the documented meaning of each argument.
// Their headers come only with a gigabyte of libraries, so the enums' values are written here.
#include <assert.h>
#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { F32 = 0, F64 = 1, F16 = 2, BF16 = 14, LOWER = 0, COMPUTE_32F = 68, COMPUTE_64F = 70, WIDE_REDUCTION = 16 };
enum { R2C = 0x2a, C2R = 0x2c, C2C = 0x29, D2Z = 0x6a, Z2D = 0x6c, Z2Z = 0x69 };

void stand_in_uses(void *stream);
void *stand_in_touches(const void *start, size_t bytes);

typedef struct { void *stream; int math; } Handle;
typedef struct { void *start; int type; long down, across; } View;

static int size(int type) { return type == F64 ? 8 : type == F32 ? 4 : 2; }

static View view(const void *start, int type, int rows, int cols, int ld, int transposed) {
    int line = transposed ? cols : rows, lines = transposed ? rows : cols;
    assert(ld >= line && ld >= 1);
    if (rows && cols) stand_in_touches(start, ((lines - 1l) * ld + line) * size(type));
    return (View){(void *)start, type, transposed ? ld : 1, transposed ? 1 : ld};
}

static double get(View x, long i, long j) {
    long at = i * x.down + j * x.across;
    if (x.type == BF16) return ((union { unsigned bits; float value; }){(unsigned)((unsigned short *)x.start)[at] << 16}).value;
    return x.type == F64 ? ((double *)x.start)[at] : x.type == F32 ? ((float *)x.start)[at] : ((_Float16 *)x.start)[at];
}

static void put(View x, long i, long j, double value) {
    long at = i * x.down + j * x.across;
    if (x.type == F64) ((double *)x.start)[at] = value;
    if (x.type == F32) ((float *)x.start)[at] = value;
    if (x.type == F16) ((_Float16 *)x.start)[at] = value;
    if (x.type == BF16) ((unsigned short *)x.start)[at] = (((union { float value; unsigned bits; }){value}).bits + 0x8000) >> 16;
}

#define HANDLE(create, destroy, set_stream)                                 \
    int create(Handle **h) { return *h = calloc(1, sizeof **h), 0; }        \
    int destroy(Handle *h) { return stand_in_uses(h->stream), free(h), 0; } \
    int set_stream(Handle *h, void *stream) { return h->stream = stream, 0; }
HANDLE(cublasCreate_v2, cublasDestroy_v2, cublasSetStream_v2)
HANDLE(cusolverDnCreate, cusolverDnDestroy, cusolverDnSetStream)
int cublasSetMathMode(Handle *h, int math) { return h->math = math, 0; }

static int product(Handle *h, int m, int n, int k, double alpha, View a, View b, double beta, View c) {
    for (int j = 0; j < n; j++)
        for (int i = 0; i < m; i++) {
            double sum = 0;
            for (int p = 0; alpha && p < k; p++) sum += get(a, i, p) * get(b, p, j);
            put(c, i, j, alpha * sum + (beta ? beta * get(c, i, j) : 0));
        }
    return stand_in_uses(h->stream), 0;
}

int cublasGemmStridedBatchedEx(Handle *h, int ta, int tb, int m, int n, int k, void *alpha, char *a, int atype, int lda,
                               long long sa, char *b, int btype, int ldb, long long sb, void *beta, char *c, int ctype,
                               int ldc, long long sc, int batch, int compute, int algorithm) {
    assert(algorithm == -1 && atype == btype && (compute == COMPUTE_64F) == (atype == F64));
    assert(size(atype) > 2 || (compute == COMPUTE_32F && h->math == WIDE_REDUCTION));
    int scalars = compute == COMPUTE_64F ? F64 : F32;
    for (; batch--; a += sa * size(atype), b += sb * size(btype), c += sc * size(ctype))
        product(h, m, n, k, get((View){alpha, scalars, 0, 0}, 0, 0), view(a, atype, m, k, lda, ta),
                view(b, btype, k, n, ldb, tb), get((View){beta, scalars, 0, 0}, 0, 0), view(c, ctype, m, n, ldc, 0));
    return 0;
}

int cublasGemmEx(Handle *h, int ta, int tb, int m, int n, int k, void *alpha, char *a, int atype, int lda, char *b,
                 int btype, int ldb, void *beta, char *c, int ctype, int ldc, int compute, int algorithm) {
    return cublasGemmStridedBatchedEx(h, ta, tb, m, n, k, alpha, a, atype, lda, 0, b, btype, ldb, 0, beta, c, ctype, ldc,
                                      0, 1, compute, algorithm);
}

static void swap_rows(View x, int cols, int one, int other) {
    for (int j = 0; j < cols; j++) {
        double kept = get(x, one, j);
        put(x, one, j, get(x, other, j)), put(x, other, j, kept);
    }
}

static int getrf(Handle *h, int m, int n, View a, int *pivots, int *info) {
    *(int *)stand_in_touches(info, 4) = 0;
    for (int j = 0; j < m && j < n; j++) {
        int best = j;
        for (int i = j; i < m; i++) best = fabs(get(a, i, j)) > fabs(get(a, best, j)) ? i : best;
        pivots[j] = best + 1, swap_rows(a, n, j, best);
        if (!get(a, j, j) && !*info) *info = j + 1;
        for (int i = j + 1; get(a, j, j) && i < m; i++) {
            put(a, i, j, get(a, i, j) / get(a, j, j));
            for (int col = j + 1; col < n; col++) put(a, i, col, get(a, i, col) - get(a, i, j) * get(a, j, col));
        }
    }
    return stand_in_uses(h->stream), 0;
}

static int potrf(Handle *h, int n, View a, int *info) {
    *(int *)stand_in_touches(info, 4) = 0;
    for (int j = 0; j < n; j++)
        for (int i = j; i < n; i++) {
            double rest = get(a, i, j);
            for (int p = 0; p < j; p++) rest -= get(a, i, p) * get(a, j, p);
            if (i == j && rest <= 0) return *info = j + 1, 0;
            put(a, i, j, i == j ? sqrt(rest) : rest / get(a, j, j));
        }
    return stand_in_uses(h->stream), 0;
}

static void substitute(int n, int cols, View a, int upper, int unit, View b) {
    for (int col = 0; col < cols; col++)
        for (int step = 0; step < n; step++) {
            int i = upper ? n - 1 - step : step;
            double rest = get(b, i, col);
            for (int p = upper ? i + 1 : 0; p < (upper ? n : i); p++) rest -= get(a, i, p) * get(b, p, col);
            put(b, i, col, unit ? rest : rest / get(a, i, i));
        }
}

#define TYPED(S, T, type)                                                                                              \
    int cublas##S##gemm_v2(Handle *h, int ta, int tb, int m, int n, int k, T *alpha, T *a, int lda, T *b, int ldb,     \
                           T *beta, T *c, int ldc) {                                                                   \
        return product(h, m, n, k, *alpha, view(a, type, m, k, lda, ta), view(b, type, k, n, ldb, tb), *beta,          \
                       view(c, type, m, n, ldc, 0));                                                                   \
    }                                                                                                                  \
    int cublas##S##gemv_v2(Handle *h, int t, int m, int n, T *alpha, T *a, int lda, T *x, int incx, T *beta, T *y,     \
                           int incy) {                                                                                 \
        int rows = t ? n : m, cols = t ? m : n;                                                                        \
        return m && n && product(h, rows, 1, cols, *alpha, view(a, type, rows, cols, lda, t),                          \
                                 view(x, type, cols, 1, incx, 1), *beta, view(y, type, rows, 1, incy, 1));             \
    }                                                                                                                  \
    int cusolverDn##S##getrf_bufferSize(Handle *h, int m, int n, T *a, int lda, int *work) { return *work = m * n, 0; } \
    int cusolverDn##S##potrf_bufferSize(Handle *h, int uplo, int n, T *a, int lda, int *work) { return *work = n, 0; } \
    int cusolverDn##S##getrf(Handle *h, int m, int n, T *a, int lda, T *work, int *pivots, int *info) {                \
        return stand_in_touches(work, sizeof(T) * m * n), getrf(h, m, n, view(a, type, m, n, lda, 0), pivots, info);   \
    }                                                                                                                  \
    int cusolverDn##S##potrf(Handle *h, int uplo, int n, T *a, int lda, T *work, int count, int *info) {               \
        assert(count >= n && stand_in_touches(work, sizeof(T) * count));                                               \
        return potrf(h, n, view(a, type, n, n, lda, uplo != LOWER), info);                                             \
    }                                                                                                                  \
    int cusolverDn##S##getrs(Handle *h, int t, int n, int cols, T *a, int lda, int *pivots, T *b, int ldb, int *info) { \
        View factors = view(a, type, n, n, lda, t), x = view(b, type, n, cols, ldb, 0);                                \
        for (int i = 0; !t && i < n; i++) swap_rows(x, cols, i, pivots[i] - 1);                                        \
        substitute(n, cols, factors, 0, !t, x), substitute(n, cols, factors, 1, t, x);                                 \
        for (int i = n - 1; t && i >= 0; i--) swap_rows(x, cols, i, pivots[i] - 1);                                    \
        return *(int *)stand_in_touches(info, 4) = 0;                                                                  \
    }                                                                                                                  \
    int cusolverDn##S##potrs(Handle *h, int uplo, int n, int cols, T *a, int lda, T *b, int ldb, int *info) {          \
        for (int upper = 0; upper < 2; upper++)                                                                        \
            substitute(n, cols, view(a, type, n, n, lda, uplo != upper), upper, 0, view(b, type, n, cols, ldb, 0));    \
        return *(int *)stand_in_touches(info, 4) = 0;                                                                  \
    }
TYPED(S, float, F32)
TYPED(D, double, F64)

static struct Plan { int lengths[3], kind, batch; void *stream; } plans[256];
static int plan_count;

int cufftPlanMany(int *plan, int rank, int *lengths, int *inembed, int istride, int idist, int *onembed, int ostride,
                  int odist, int kind, int batch) {
    assert(!inembed && !onembed && plan_count < 256);
    plans[*plan = plan_count++] = (struct Plan){{1, 1, 1}, kind, batch, 0};
    return memcpy(plans[*plan].lengths + 3 - rank, lengths, rank * sizeof *lengths), 0;
}
int cufftSetStream(int plan, void *stream) { return plans[plan].stream = stream, 0; }
int cufftDestroy(int plan) { return stand_in_uses(plans[plan].stream), plans[plan].kind = 0; }

// A direct sum over every point. A half spectrum counts twice for the part that it leaves out.
static int transform(struct Plan p, int kind, void *input, void *output, int sign) {
    int type = kind & 0x40 ? F64 : F32, real_in = (kind | 0x40) == D2Z, real_out = (kind | 0x40) == Z2D;
    int k = p.lengths[0], m = p.lengths[1], n = p.lengths[2], points = k * m * n;
    int n_in = real_out ? n / 2 + 1 : n, n_out = real_in ? n / 2 + 1 : n, ins = k * m * n_in, outs = k * m * n_out;
    assert(p.kind == kind), stand_in_uses(p.stream);
    View from = view(input, type, 2 - real_in, ins * p.batch, 2 - real_in, 0);
    View to = view(output, type, 2 - real_out, outs * p.batch, 2 - real_out, 0);
    double complex x[ins], roots[points];
    for (int i = 0; i < points; i++) roots[i] = cexp(sign * 2 * M_PI * I * i / points);
    for (int member = 0; member < p.batch; member++) {
        for (int i = 0, at = member * ins; i < ins; i++, at++) {
            x[i] = real_in ? get(from, 0, at) : get(from, 0, at) + I * get(from, 1, at);
            if (real_out) x[i] *= 2 * (i % n_in) % n ? 2 : 1, put(from, 0, at, NAN);  // as cuFFT may
        }
        for (int o = 0; o < outs; o++) {
            double complex sum = 0;
            int steps[] = {o / n_out / m * m * n, o / n_out % m * k * n, o % n_out * k * m};
            for (int a = 0, i = 0; a < k; a++)
                for (int b = 0; b < m; b++)
                    for (int c = 0; c < n_in; c++) sum += x[i++] * roots[(a * steps[0] + b * steps[1] + c * steps[2]) % points];
            put(to, 0, member * outs + o, creal(sum));
            if (!real_out) put(to, 1, member * outs + o, cimag(sum));
        }
    }
    return 0;
}
int cufftExecC2C(int plan, void *in, void *out, int sign) { return transform(plans[plan], C2C, in, out, sign); }
int cufftExecZ2Z(int plan, void *in, void *out, int sign) { return transform(plans[plan], Z2Z, in, out, sign); }
int cufftExecR2C(int plan, void *in, void *out) { return transform(plans[plan], R2C, in, out, -1); }
int cufftExecD2Z(int plan, void *in, void *out) { return transform(plans[plan], D2Z, in, out, -1); }
int cufftExecC2R(int plan, void *in, void *out) { return transform(plans[plan], C2R, in, out, 1); }
int cufftExecZ2D(int plan, void *in, void *out) { return transform(plans[plan], Z2D, in, out, 1); }
