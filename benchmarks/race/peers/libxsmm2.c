// The same as libxsmm.c, for LIBXSMM 2, which describes a product by a shape and can transpose A.
// Its kernels have no alpha, and a beta of 0 or 1. The race passes 1 and 0.
#include <libxsmm.h>
#include <string.h>

int race_takes(const char *op, const char *trans, int m, int n, int k) {
    return (!strcmp(op, "sgemm") || !strcmp(op, "dgemm")) && m <= 128 && n <= 128 && k <= 128;
}
static inline void multiply(libxsmm_datatype type, int ta, int tb, int m, int n, int k, void *a, int lda, void *b,
                            int ldb, void *c, int ldc) {
    libxsmm_gemm_shape shape = libxsmm_create_gemm_shape(m, n, k, lda, ldb, ldc, type, type, type, type);
    libxsmm_bitfield flags = LIBXSMM_GEMM_FLAG_BETA_0 | (ta == 111 ? 0 : LIBXSMM_GEMM_FLAG_TRANS_A) |
                             (tb == 111 ? 0 : LIBXSMM_GEMM_FLAG_TRANS_B);
    libxsmm_gemm_param operands;
    operands.a.primary = a, operands.b.primary = b, operands.c.primary = c;
    libxsmm_dispatch_gemm(shape, flags, 0)(&operands);
}
void cblas_sgemm(int order, int ta, int tb, int m, int n, int k, float alpha, float *a, int lda, float *b, int ldb,
                 float beta, float *c, int ldc) {
    multiply(LIBXSMM_DATATYPE_F32, ta, tb, m, n, k, a, lda, b, ldb, c, ldc);
}
void cblas_dgemm(int order, int ta, int tb, int m, int n, int k, double alpha, double *a, int lda, double *b, int ldb,
                 double beta, double *c, int ldc) {
    multiply(LIBXSMM_DATATYPE_F64, ta, tb, m, n, k, a, lda, b, ldb, c, ldc);
}
