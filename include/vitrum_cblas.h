/* The CBLAS routines of libvitrum.so, with 32-bit integers, for systems that have no cblas.h.
 * Each family is stated once: T is an array's element, S a scalar and R the real type. */
#ifndef VITRUM_CBLAS_H
#define VITRUM_CBLAS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef CBLAS_H
typedef enum CBLAS_LAYOUT { CblasRowMajor = 101, CblasColMajor = 102 } CBLAS_LAYOUT;
typedef enum CBLAS_TRANSPOSE { CblasNoTrans = 111, CblasTrans = 112, CblasConjTrans = 113, CblasConjNoTrans = 114 } CBLAS_TRANSPOSE;
typedef enum CBLAS_UPLO { CblasUpper = 121, CblasLower = 122 } CBLAS_UPLO;
typedef enum CBLAS_DIAG { CblasNonUnit = 131, CblasUnit = 132 } CBLAS_DIAG;
typedef enum CBLAS_SIDE { CblasLeft = 141, CblasRight = 142 } CBLAS_SIDE;
#define CBLAS_ORDER CBLAS_LAYOUT
#endif

/* An array that is read or written, with its increment or leading dimension. */
#define VITRUM_IN(T) const T *, int
#define VITRUM_OUT(T) T *, int
#define VITRUM_HALF CBLAS_LAYOUT, CBLAS_UPLO
#define VITRUM_TRIANGLE VITRUM_HALF, CBLAS_TRANSPOSE, CBLAS_DIAG
#define VITRUM_PRODUCT(T, S) S alpha, VITRUM_IN(T), VITRUM_IN(T), S beta, VITRUM_OUT(T)

#define VITRUM_TRIANGULAR(P, op, T, S) \
    void cblas_##P##tr##op##v(VITRUM_TRIANGLE, int n, VITRUM_IN(T), VITRUM_OUT(T)); \
    void cblas_##P##tb##op##v(VITRUM_TRIANGLE, int n, int k, VITRUM_IN(T), VITRUM_OUT(T)); \
    void cblas_##P##tp##op##v(VITRUM_TRIANGLE, int n, const T *ap, VITRUM_OUT(T)); \
    void cblas_##P##tr##op##m(CBLAS_LAYOUT, CBLAS_SIDE, CBLAS_UPLO, CBLAS_TRANSPOSE, CBLAS_DIAG, \
                              int m, int n, S alpha, VITRUM_IN(T), VITRUM_OUT(T));

/* `dense` and `brief` spell "symmetric" or "Hermitian". */
#define VITRUM_ALL_TYPES(P, dense, brief, T, S, R) \
    void cblas_##P##swap(int n, VITRUM_OUT(T), VITRUM_OUT(T)); \
    void cblas_##P##copy(int n, VITRUM_IN(T), VITRUM_OUT(T)); \
    void cblas_##P##axpy(int n, S alpha, VITRUM_IN(T), VITRUM_OUT(T)); \
    void cblas_##P##axpby(int n, S alpha, VITRUM_IN(T), S beta, VITRUM_OUT(T)); \
    void cblas_##P##scal(int n, S alpha, VITRUM_OUT(T)); \
    void cblas_##P##rotg(T *a, T *b, R *c, T *s); \
    size_t cblas_i##P##amax(int n, VITRUM_IN(T)); \
    void cblas_##P##gemv(CBLAS_LAYOUT, CBLAS_TRANSPOSE, int m, int n, VITRUM_PRODUCT(T, S)); \
    void cblas_##P##gbmv(CBLAS_LAYOUT, CBLAS_TRANSPOSE, int m, int n, int kl, int ku, VITRUM_PRODUCT(T, S)); \
    void cblas_##P##dense##mv(VITRUM_HALF, int n, VITRUM_PRODUCT(T, S)); \
    void cblas_##P##brief##bmv(VITRUM_HALF, int n, int k, VITRUM_PRODUCT(T, S)); \
    void cblas_##P##brief##pmv(VITRUM_HALF, int n, S alpha, const T *ap, VITRUM_IN(T), S beta, VITRUM_OUT(T)); \
    void cblas_##P##dense##r(VITRUM_HALF, int n, R alpha, VITRUM_IN(T), VITRUM_OUT(T)); \
    void cblas_##P##brief##pr(VITRUM_HALF, int n, R alpha, VITRUM_IN(T), T *ap); \
    void cblas_##P##dense##r2(VITRUM_HALF, int n, S alpha, VITRUM_IN(T), VITRUM_IN(T), VITRUM_OUT(T)); \
    void cblas_##P##brief##pr2(VITRUM_HALF, int n, S alpha, VITRUM_IN(T), VITRUM_IN(T), T *ap); \
    void cblas_##P##gemm(CBLAS_LAYOUT, CBLAS_TRANSPOSE, CBLAS_TRANSPOSE, int m, int n, int k, VITRUM_PRODUCT(T, S)); \
    void cblas_##P##gemmt(VITRUM_HALF, CBLAS_TRANSPOSE, CBLAS_TRANSPOSE, int n, int k, VITRUM_PRODUCT(T, S)); \
    void cblas_##P##gemm_batch_strided(CBLAS_LAYOUT, CBLAS_TRANSPOSE, CBLAS_TRANSPOSE, int m, int n, int k, S alpha, \
                                       VITRUM_IN(T), int stridea, VITRUM_IN(T), int strideb, S beta, \
                                       VITRUM_OUT(T), int stridec, int batch); \
    void cblas_##P##gemm_batch(CBLAS_LAYOUT, const CBLAS_TRANSPOSE *, const CBLAS_TRANSPOSE *, const int *m, \
                               const int *n, const int *k, const T *alpha, const T **a, const int *lda, \
                               const T **b, const int *ldb, const T *beta, T **c, const int *ldc, int groups, \
                               const int *group_size); \
    VITRUM_SYMMETRIC(P, sy, T, S, S) \
    VITRUM_TRIANGULAR(P, m, T, S) \
    VITRUM_TRIANGULAR(P, s, T, S)

/* B is the type of a scalar that keeps the result's symmetry. */
#define VITRUM_SYMMETRIC(P, kind, T, S, B) \
    void cblas_##P##kind##mm(CBLAS_LAYOUT, CBLAS_SIDE, CBLAS_UPLO, int m, int n, VITRUM_PRODUCT(T, S)); \
    void cblas_##P##kind##rk(VITRUM_HALF, CBLAS_TRANSPOSE, int n, int k, B alpha, VITRUM_IN(T), B beta, VITRUM_OUT(T)); \
    void cblas_##P##kind##r2k(VITRUM_HALF, CBLAS_TRANSPOSE, int n, int k, S alpha, VITRUM_IN(T), VITRUM_IN(T), \
                              B beta, VITRUM_OUT(T));

#define VITRUM_PRECISION(P, C, R) \
    VITRUM_ALL_TYPES(P, sy, s, R, R, R) \
    R cblas_##P##dot(int n, VITRUM_IN(R), VITRUM_IN(R)); \
    R cblas_##P##nrm2(int n, VITRUM_IN(R)); \
    R cblas_##P##asum(int n, VITRUM_IN(R)); \
    void cblas_##P##rot(int n, VITRUM_OUT(R), VITRUM_OUT(R), R c, R s); \
    void cblas_##P##rotm(int n, VITRUM_OUT(R), VITRUM_OUT(R), const R *param); \
    void cblas_##P##rotmg(R *d1, R *d2, R *b1, R b2, R *param); \
    void cblas_##P##ger(CBLAS_LAYOUT, int m, int n, R alpha, VITRUM_IN(R), VITRUM_IN(R), VITRUM_OUT(R)); \
    VITRUM_ALL_TYPES(C, he, h, void, const void *, R) \
    VITRUM_SYMMETRIC(C, he, void, const void *, R) \
    VITRUM_CONJUGATING(C, u) \
    VITRUM_CONJUGATING(C, c) \
    R cblas_##P##C##nrm2(int n, VITRUM_IN(void)); \
    R cblas_##P##C##asum(int n, VITRUM_IN(void)); \
    void cblas_##C##P##scal(int n, R alpha, VITRUM_OUT(void)); \
    void cblas_##C##P##rot(int n, VITRUM_OUT(void), VITRUM_OUT(void), R c, R s);

#define VITRUM_CONJUGATING(C, how) \
    void cblas_##C##dot##how##_sub(int n, VITRUM_IN(void), VITRUM_IN(void), void *result); \
    void cblas_##C##ger##how(CBLAS_LAYOUT, int m, int n, const void *alpha, VITRUM_IN(void), VITRUM_IN(void), \
                             VITRUM_OUT(void));

VITRUM_PRECISION(s, c, float)
VITRUM_PRECISION(d, z, double)
float cblas_sdsdot(int n, float alpha, VITRUM_IN(float), VITRUM_IN(float));
double cblas_dsdot(int n, VITRUM_IN(float), VITRUM_IN(float));

#ifdef __cplusplus
}
#endif

#endif
