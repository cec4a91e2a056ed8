/* Generated from the table of routines. To update: UPDATE_HEADERS=1 cargo test -p vitrum-capi */
#ifndef VITRUM_COMPAT_MKL_FORTRAN_NAMES_H
#define VITRUM_COMPAT_MKL_FORTRAN_NAMES_H

/* mkl.h includes this, after the types. */

#ifdef __cplusplus
extern "C" {
#endif

void sswap_(const MKL_INT *n, float *x, const MKL_INT *incx, float *y, const MKL_INT *incy);
#define sswap sswap_
#define SSWAP sswap_
void dswap_(const MKL_INT *n, double *x, const MKL_INT *incx, double *y, const MKL_INT *incy);
#define dswap dswap_
#define DSWAP dswap_
void cswap_(const MKL_INT *n, MKL_Complex8 *x, const MKL_INT *incx, MKL_Complex8 *y, const MKL_INT *incy);
#define cswap cswap_
#define CSWAP cswap_
void zswap_(const MKL_INT *n, MKL_Complex16 *x, const MKL_INT *incx, MKL_Complex16 *y, const MKL_INT *incy);
#define zswap zswap_
#define ZSWAP zswap_
void scopy_(const MKL_INT *n, const float *x, const MKL_INT *incx, float *y, const MKL_INT *incy);
#define scopy scopy_
#define SCOPY scopy_
void dcopy_(const MKL_INT *n, const double *x, const MKL_INT *incx, double *y, const MKL_INT *incy);
#define dcopy dcopy_
#define DCOPY dcopy_
void ccopy_(const MKL_INT *n, const MKL_Complex8 *x, const MKL_INT *incx, MKL_Complex8 *y, const MKL_INT *incy);
#define ccopy ccopy_
#define CCOPY ccopy_
void zcopy_(const MKL_INT *n, const MKL_Complex16 *x, const MKL_INT *incx, MKL_Complex16 *y, const MKL_INT *incy);
#define zcopy zcopy_
#define ZCOPY zcopy_
void sscal_(const MKL_INT *n, const float *alpha, float *x, const MKL_INT *incx);
#define sscal sscal_
#define SSCAL sscal_
void dscal_(const MKL_INT *n, const double *alpha, double *x, const MKL_INT *incx);
#define dscal dscal_
#define DSCAL dscal_
void cscal_(const MKL_INT *n, const MKL_Complex8 *alpha, MKL_Complex8 *x, const MKL_INT *incx);
#define cscal cscal_
#define CSCAL cscal_
void zscal_(const MKL_INT *n, const MKL_Complex16 *alpha, MKL_Complex16 *x, const MKL_INT *incx);
#define zscal zscal_
#define ZSCAL zscal_
void csscal_(const MKL_INT *n, const float *alpha, MKL_Complex8 *x, const MKL_INT *incx);
#define csscal csscal_
#define CSSCAL csscal_
void zdscal_(const MKL_INT *n, const double *alpha, MKL_Complex16 *x, const MKL_INT *incx);
#define zdscal zdscal_
#define ZDSCAL zdscal_
void saxpy_(const MKL_INT *n, const float *alpha, const float *x, const MKL_INT *incx, float *y, const MKL_INT *incy);
#define saxpy saxpy_
#define SAXPY saxpy_
void daxpy_(const MKL_INT *n, const double *alpha, const double *x, const MKL_INT *incx, double *y, const MKL_INT *incy);
#define daxpy daxpy_
#define DAXPY daxpy_
void caxpy_(const MKL_INT *n, const MKL_Complex8 *alpha, const MKL_Complex8 *x, const MKL_INT *incx, MKL_Complex8 *y, const MKL_INT *incy);
#define caxpy caxpy_
#define CAXPY caxpy_
void zaxpy_(const MKL_INT *n, const MKL_Complex16 *alpha, const MKL_Complex16 *x, const MKL_INT *incx, MKL_Complex16 *y, const MKL_INT *incy);
#define zaxpy zaxpy_
#define ZAXPY zaxpy_
void saxpby_(const MKL_INT *n, const float *alpha, const float *x, const MKL_INT *incx, const float *beta, float *y, const MKL_INT *incy);
#define saxpby saxpby_
#define SAXPBY saxpby_
void daxpby_(const MKL_INT *n, const double *alpha, const double *x, const MKL_INT *incx, const double *beta, double *y, const MKL_INT *incy);
#define daxpby daxpby_
#define DAXPBY daxpby_
void caxpby_(const MKL_INT *n, const MKL_Complex8 *alpha, const MKL_Complex8 *x, const MKL_INT *incx, const MKL_Complex8 *beta, MKL_Complex8 *y, const MKL_INT *incy);
#define caxpby caxpby_
#define CAXPBY caxpby_
void zaxpby_(const MKL_INT *n, const MKL_Complex16 *alpha, const MKL_Complex16 *x, const MKL_INT *incx, const MKL_Complex16 *beta, MKL_Complex16 *y, const MKL_INT *incy);
#define zaxpby zaxpby_
#define ZAXPBY zaxpby_
float sdot_(const MKL_INT *n, const float *x, const MKL_INT *incx, const float *y, const MKL_INT *incy);
#define sdot sdot_
#define SDOT sdot_
double ddot_(const MKL_INT *n, const double *x, const MKL_INT *incx, const double *y, const MKL_INT *incy);
#define ddot ddot_
#define DDOT ddot_
double dsdot_(const MKL_INT *n, const float *x, const MKL_INT *incx, const float *y, const MKL_INT *incy);
#define dsdot dsdot_
#define DSDOT dsdot_
float sdsdot_(const MKL_INT *n, const float *sb, const float *x, const MKL_INT *incx, const float *y, const MKL_INT *incy);
#define sdsdot sdsdot_
#define SDSDOT sdsdot_
float snrm2_(const MKL_INT *n, const float *x, const MKL_INT *incx);
#define snrm2 snrm2_
#define SNRM2 snrm2_
double dnrm2_(const MKL_INT *n, const double *x, const MKL_INT *incx);
#define dnrm2 dnrm2_
#define DNRM2 dnrm2_
float scnrm2_(const MKL_INT *n, const MKL_Complex8 *x, const MKL_INT *incx);
#define scnrm2 scnrm2_
#define SCNRM2 scnrm2_
double dznrm2_(const MKL_INT *n, const MKL_Complex16 *x, const MKL_INT *incx);
#define dznrm2 dznrm2_
#define DZNRM2 dznrm2_
float sasum_(const MKL_INT *n, const float *x, const MKL_INT *incx);
#define sasum sasum_
#define SASUM sasum_
double dasum_(const MKL_INT *n, const double *x, const MKL_INT *incx);
#define dasum dasum_
#define DASUM dasum_
float scasum_(const MKL_INT *n, const MKL_Complex8 *x, const MKL_INT *incx);
#define scasum scasum_
#define SCASUM scasum_
double dzasum_(const MKL_INT *n, const MKL_Complex16 *x, const MKL_INT *incx);
#define dzasum dzasum_
#define DZASUM dzasum_
MKL_INT isamax_(const MKL_INT *n, const float *x, const MKL_INT *incx);
#define isamax isamax_
#define ISAMAX isamax_
MKL_INT idamax_(const MKL_INT *n, const double *x, const MKL_INT *incx);
#define idamax idamax_
#define IDAMAX idamax_
MKL_INT icamax_(const MKL_INT *n, const MKL_Complex8 *x, const MKL_INT *incx);
#define icamax icamax_
#define ICAMAX icamax_
MKL_INT izamax_(const MKL_INT *n, const MKL_Complex16 *x, const MKL_INT *incx);
#define izamax izamax_
#define IZAMAX izamax_
void srot_(const MKL_INT *n, float *x, const MKL_INT *incx, float *y, const MKL_INT *incy, const float *c, const float *s);
#define srot srot_
#define SROT srot_
void drot_(const MKL_INT *n, double *x, const MKL_INT *incx, double *y, const MKL_INT *incy, const double *c, const double *s);
#define drot drot_
#define DROT drot_
void csrot_(const MKL_INT *n, MKL_Complex8 *x, const MKL_INT *incx, MKL_Complex8 *y, const MKL_INT *incy, const float *c, const float *s);
#define csrot csrot_
#define CSROT csrot_
void zdrot_(const MKL_INT *n, MKL_Complex16 *x, const MKL_INT *incx, MKL_Complex16 *y, const MKL_INT *incy, const double *c, const double *s);
#define zdrot zdrot_
#define ZDROT zdrot_
void srotm_(const MKL_INT *n, float *x, const MKL_INT *incx, float *y, const MKL_INT *incy, float *param);
#define srotm srotm_
#define SROTM srotm_
void drotm_(const MKL_INT *n, double *x, const MKL_INT *incx, double *y, const MKL_INT *incy, double *param);
#define drotm drotm_
#define DROTM drotm_
void srotg_(float *a, float *b, float *c, float *s);
#define srotg srotg_
#define SROTG srotg_
void drotg_(double *a, double *b, double *c, double *s);
#define drotg drotg_
#define DROTG drotg_
void crotg_(MKL_Complex8 *a, MKL_Complex8 *b, float *c, MKL_Complex8 *s);
#define crotg crotg_
#define CROTG crotg_
void zrotg_(MKL_Complex16 *a, MKL_Complex16 *b, double *c, MKL_Complex16 *s);
#define zrotg zrotg_
#define ZROTG zrotg_
void srotmg_(float *d1, float *d2, float *x1, const float *y1, float *param);
#define srotmg srotmg_
#define SROTMG srotmg_
void drotmg_(double *d1, double *d2, double *x1, const double *y1, double *param);
#define drotmg drotmg_
#define DROTMG drotmg_
void sgemv_(const char *trans, const MKL_INT *m, const MKL_INT *n, const float *alpha, const float *a, const MKL_INT *lda, const float *x, const MKL_INT *incx, const float *beta, float *y, const MKL_INT *incy);
#define sgemv sgemv_
#define SGEMV sgemv_
void dgemv_(const char *trans, const MKL_INT *m, const MKL_INT *n, const double *alpha, const double *a, const MKL_INT *lda, const double *x, const MKL_INT *incx, const double *beta, double *y, const MKL_INT *incy);
#define dgemv dgemv_
#define DGEMV dgemv_
void cgemv_(const char *trans, const MKL_INT *m, const MKL_INT *n, const MKL_Complex8 *alpha, const MKL_Complex8 *a, const MKL_INT *lda, const MKL_Complex8 *x, const MKL_INT *incx, const MKL_Complex8 *beta, MKL_Complex8 *y, const MKL_INT *incy);
#define cgemv cgemv_
#define CGEMV cgemv_
void zgemv_(const char *trans, const MKL_INT *m, const MKL_INT *n, const MKL_Complex16 *alpha, const MKL_Complex16 *a, const MKL_INT *lda, const MKL_Complex16 *x, const MKL_INT *incx, const MKL_Complex16 *beta, MKL_Complex16 *y, const MKL_INT *incy);
#define zgemv zgemv_
#define ZGEMV zgemv_
void sgbmv_(const char *trans, const MKL_INT *m, const MKL_INT *n, const MKL_INT *kl, const MKL_INT *ku, const float *alpha, const float *a, const MKL_INT *lda, const float *x, const MKL_INT *incx, const float *beta, float *y, const MKL_INT *incy);
#define sgbmv sgbmv_
#define SGBMV sgbmv_
void dgbmv_(const char *trans, const MKL_INT *m, const MKL_INT *n, const MKL_INT *kl, const MKL_INT *ku, const double *alpha, const double *a, const MKL_INT *lda, const double *x, const MKL_INT *incx, const double *beta, double *y, const MKL_INT *incy);
#define dgbmv dgbmv_
#define DGBMV dgbmv_
void cgbmv_(const char *trans, const MKL_INT *m, const MKL_INT *n, const MKL_INT *kl, const MKL_INT *ku, const MKL_Complex8 *alpha, const MKL_Complex8 *a, const MKL_INT *lda, const MKL_Complex8 *x, const MKL_INT *incx, const MKL_Complex8 *beta, MKL_Complex8 *y, const MKL_INT *incy);
#define cgbmv cgbmv_
#define CGBMV cgbmv_
void zgbmv_(const char *trans, const MKL_INT *m, const MKL_INT *n, const MKL_INT *kl, const MKL_INT *ku, const MKL_Complex16 *alpha, const MKL_Complex16 *a, const MKL_INT *lda, const MKL_Complex16 *x, const MKL_INT *incx, const MKL_Complex16 *beta, MKL_Complex16 *y, const MKL_INT *incy);
#define zgbmv zgbmv_
#define ZGBMV zgbmv_
void ssymv_(const char *uplo, const MKL_INT *n, const float *alpha, const float *a, const MKL_INT *lda, const float *x, const MKL_INT *incx, const float *beta, float *y, const MKL_INT *incy);
#define ssymv ssymv_
#define SSYMV ssymv_
void dsymv_(const char *uplo, const MKL_INT *n, const double *alpha, const double *a, const MKL_INT *lda, const double *x, const MKL_INT *incx, const double *beta, double *y, const MKL_INT *incy);
#define dsymv dsymv_
#define DSYMV dsymv_
void chemv_(const char *uplo, const MKL_INT *n, const MKL_Complex8 *alpha, const MKL_Complex8 *a, const MKL_INT *lda, const MKL_Complex8 *x, const MKL_INT *incx, const MKL_Complex8 *beta, MKL_Complex8 *y, const MKL_INT *incy);
#define chemv chemv_
#define CHEMV chemv_
void zhemv_(const char *uplo, const MKL_INT *n, const MKL_Complex16 *alpha, const MKL_Complex16 *a, const MKL_INT *lda, const MKL_Complex16 *x, const MKL_INT *incx, const MKL_Complex16 *beta, MKL_Complex16 *y, const MKL_INT *incy);
#define zhemv zhemv_
#define ZHEMV zhemv_
void ssbmv_(const char *uplo, const MKL_INT *n, const MKL_INT *k, const float *alpha, const float *a, const MKL_INT *lda, const float *x, const MKL_INT *incx, const float *beta, float *y, const MKL_INT *incy);
#define ssbmv ssbmv_
#define SSBMV ssbmv_
void dsbmv_(const char *uplo, const MKL_INT *n, const MKL_INT *k, const double *alpha, const double *a, const MKL_INT *lda, const double *x, const MKL_INT *incx, const double *beta, double *y, const MKL_INT *incy);
#define dsbmv dsbmv_
#define DSBMV dsbmv_
void chbmv_(const char *uplo, const MKL_INT *n, const MKL_INT *k, const MKL_Complex8 *alpha, const MKL_Complex8 *a, const MKL_INT *lda, const MKL_Complex8 *x, const MKL_INT *incx, const MKL_Complex8 *beta, MKL_Complex8 *y, const MKL_INT *incy);
#define chbmv chbmv_
#define CHBMV chbmv_
void zhbmv_(const char *uplo, const MKL_INT *n, const MKL_INT *k, const MKL_Complex16 *alpha, const MKL_Complex16 *a, const MKL_INT *lda, const MKL_Complex16 *x, const MKL_INT *incx, const MKL_Complex16 *beta, MKL_Complex16 *y, const MKL_INT *incy);
#define zhbmv zhbmv_
#define ZHBMV zhbmv_
void sspmv_(const char *uplo, const MKL_INT *n, const float *alpha, const float *ap, const float *x, const MKL_INT *incx, const float *beta, float *y, const MKL_INT *incy);
#define sspmv sspmv_
#define SSPMV sspmv_
void dspmv_(const char *uplo, const MKL_INT *n, const double *alpha, const double *ap, const double *x, const MKL_INT *incx, const double *beta, double *y, const MKL_INT *incy);
#define dspmv dspmv_
#define DSPMV dspmv_
void chpmv_(const char *uplo, const MKL_INT *n, const MKL_Complex8 *alpha, const MKL_Complex8 *ap, const MKL_Complex8 *x, const MKL_INT *incx, const MKL_Complex8 *beta, MKL_Complex8 *y, const MKL_INT *incy);
#define chpmv chpmv_
#define CHPMV chpmv_
void zhpmv_(const char *uplo, const MKL_INT *n, const MKL_Complex16 *alpha, const MKL_Complex16 *ap, const MKL_Complex16 *x, const MKL_INT *incx, const MKL_Complex16 *beta, MKL_Complex16 *y, const MKL_INT *incy);
#define zhpmv zhpmv_
#define ZHPMV zhpmv_
void strmv_(const char *uplo, const char *trans, const char *diag, const MKL_INT *n, const float *a, const MKL_INT *lda, float *x, const MKL_INT *incx);
#define strmv strmv_
#define STRMV strmv_
void dtrmv_(const char *uplo, const char *trans, const char *diag, const MKL_INT *n, const double *a, const MKL_INT *lda, double *x, const MKL_INT *incx);
#define dtrmv dtrmv_
#define DTRMV dtrmv_
void ctrmv_(const char *uplo, const char *trans, const char *diag, const MKL_INT *n, const MKL_Complex8 *a, const MKL_INT *lda, MKL_Complex8 *x, const MKL_INT *incx);
#define ctrmv ctrmv_
#define CTRMV ctrmv_
void ztrmv_(const char *uplo, const char *trans, const char *diag, const MKL_INT *n, const MKL_Complex16 *a, const MKL_INT *lda, MKL_Complex16 *x, const MKL_INT *incx);
#define ztrmv ztrmv_
#define ZTRMV ztrmv_
void strsv_(const char *uplo, const char *trans, const char *diag, const MKL_INT *n, const float *a, const MKL_INT *lda, float *x, const MKL_INT *incx);
#define strsv strsv_
#define STRSV strsv_
void dtrsv_(const char *uplo, const char *trans, const char *diag, const MKL_INT *n, const double *a, const MKL_INT *lda, double *x, const MKL_INT *incx);
#define dtrsv dtrsv_
#define DTRSV dtrsv_
void ctrsv_(const char *uplo, const char *trans, const char *diag, const MKL_INT *n, const MKL_Complex8 *a, const MKL_INT *lda, MKL_Complex8 *x, const MKL_INT *incx);
#define ctrsv ctrsv_
#define CTRSV ctrsv_
void ztrsv_(const char *uplo, const char *trans, const char *diag, const MKL_INT *n, const MKL_Complex16 *a, const MKL_INT *lda, MKL_Complex16 *x, const MKL_INT *incx);
#define ztrsv ztrsv_
#define ZTRSV ztrsv_
void stbmv_(const char *uplo, const char *trans, const char *diag, const MKL_INT *n, const MKL_INT *k, const float *a, const MKL_INT *lda, float *x, const MKL_INT *incx);
#define stbmv stbmv_
#define STBMV stbmv_
void dtbmv_(const char *uplo, const char *trans, const char *diag, const MKL_INT *n, const MKL_INT *k, const double *a, const MKL_INT *lda, double *x, const MKL_INT *incx);
#define dtbmv dtbmv_
#define DTBMV dtbmv_
void ctbmv_(const char *uplo, const char *trans, const char *diag, const MKL_INT *n, const MKL_INT *k, const MKL_Complex8 *a, const MKL_INT *lda, MKL_Complex8 *x, const MKL_INT *incx);
#define ctbmv ctbmv_
#define CTBMV ctbmv_
void ztbmv_(const char *uplo, const char *trans, const char *diag, const MKL_INT *n, const MKL_INT *k, const MKL_Complex16 *a, const MKL_INT *lda, MKL_Complex16 *x, const MKL_INT *incx);
#define ztbmv ztbmv_
#define ZTBMV ztbmv_
void stbsv_(const char *uplo, const char *trans, const char *diag, const MKL_INT *n, const MKL_INT *k, const float *a, const MKL_INT *lda, float *x, const MKL_INT *incx);
#define stbsv stbsv_
#define STBSV stbsv_
void dtbsv_(const char *uplo, const char *trans, const char *diag, const MKL_INT *n, const MKL_INT *k, const double *a, const MKL_INT *lda, double *x, const MKL_INT *incx);
#define dtbsv dtbsv_
#define DTBSV dtbsv_
void ctbsv_(const char *uplo, const char *trans, const char *diag, const MKL_INT *n, const MKL_INT *k, const MKL_Complex8 *a, const MKL_INT *lda, MKL_Complex8 *x, const MKL_INT *incx);
#define ctbsv ctbsv_
#define CTBSV ctbsv_
void ztbsv_(const char *uplo, const char *trans, const char *diag, const MKL_INT *n, const MKL_INT *k, const MKL_Complex16 *a, const MKL_INT *lda, MKL_Complex16 *x, const MKL_INT *incx);
#define ztbsv ztbsv_
#define ZTBSV ztbsv_
void stpmv_(const char *uplo, const char *trans, const char *diag, const MKL_INT *n, const float *ap, float *x, const MKL_INT *incx);
#define stpmv stpmv_
#define STPMV stpmv_
void dtpmv_(const char *uplo, const char *trans, const char *diag, const MKL_INT *n, const double *ap, double *x, const MKL_INT *incx);
#define dtpmv dtpmv_
#define DTPMV dtpmv_
void ctpmv_(const char *uplo, const char *trans, const char *diag, const MKL_INT *n, const MKL_Complex8 *ap, MKL_Complex8 *x, const MKL_INT *incx);
#define ctpmv ctpmv_
#define CTPMV ctpmv_
void ztpmv_(const char *uplo, const char *trans, const char *diag, const MKL_INT *n, const MKL_Complex16 *ap, MKL_Complex16 *x, const MKL_INT *incx);
#define ztpmv ztpmv_
#define ZTPMV ztpmv_
void stpsv_(const char *uplo, const char *trans, const char *diag, const MKL_INT *n, const float *ap, float *x, const MKL_INT *incx);
#define stpsv stpsv_
#define STPSV stpsv_
void dtpsv_(const char *uplo, const char *trans, const char *diag, const MKL_INT *n, const double *ap, double *x, const MKL_INT *incx);
#define dtpsv dtpsv_
#define DTPSV dtpsv_
void ctpsv_(const char *uplo, const char *trans, const char *diag, const MKL_INT *n, const MKL_Complex8 *ap, MKL_Complex8 *x, const MKL_INT *incx);
#define ctpsv ctpsv_
#define CTPSV ctpsv_
void ztpsv_(const char *uplo, const char *trans, const char *diag, const MKL_INT *n, const MKL_Complex16 *ap, MKL_Complex16 *x, const MKL_INT *incx);
#define ztpsv ztpsv_
#define ZTPSV ztpsv_
void sger_(const MKL_INT *m, const MKL_INT *n, const float *alpha, const float *x, const MKL_INT *incx, const float *y, const MKL_INT *incy, float *a, const MKL_INT *lda);
#define sger sger_
#define SGER sger_
void dger_(const MKL_INT *m, const MKL_INT *n, const double *alpha, const double *x, const MKL_INT *incx, const double *y, const MKL_INT *incy, double *a, const MKL_INT *lda);
#define dger dger_
#define DGER dger_
void cgeru_(const MKL_INT *m, const MKL_INT *n, const MKL_Complex8 *alpha, const MKL_Complex8 *x, const MKL_INT *incx, const MKL_Complex8 *y, const MKL_INT *incy, MKL_Complex8 *a, const MKL_INT *lda);
#define cgeru cgeru_
#define CGERU cgeru_
void zgeru_(const MKL_INT *m, const MKL_INT *n, const MKL_Complex16 *alpha, const MKL_Complex16 *x, const MKL_INT *incx, const MKL_Complex16 *y, const MKL_INT *incy, MKL_Complex16 *a, const MKL_INT *lda);
#define zgeru zgeru_
#define ZGERU zgeru_
void cgerc_(const MKL_INT *m, const MKL_INT *n, const MKL_Complex8 *alpha, const MKL_Complex8 *x, const MKL_INT *incx, const MKL_Complex8 *y, const MKL_INT *incy, MKL_Complex8 *a, const MKL_INT *lda);
#define cgerc cgerc_
#define CGERC cgerc_
void zgerc_(const MKL_INT *m, const MKL_INT *n, const MKL_Complex16 *alpha, const MKL_Complex16 *x, const MKL_INT *incx, const MKL_Complex16 *y, const MKL_INT *incy, MKL_Complex16 *a, const MKL_INT *lda);
#define zgerc zgerc_
#define ZGERC zgerc_
void ssyr_(const char *uplo, const MKL_INT *n, const float *alpha, const float *x, const MKL_INT *incx, float *a, const MKL_INT *lda);
#define ssyr ssyr_
#define SSYR ssyr_
void dsyr_(const char *uplo, const MKL_INT *n, const double *alpha, const double *x, const MKL_INT *incx, double *a, const MKL_INT *lda);
#define dsyr dsyr_
#define DSYR dsyr_
void cher_(const char *uplo, const MKL_INT *n, const float *alpha, const MKL_Complex8 *x, const MKL_INT *incx, MKL_Complex8 *a, const MKL_INT *lda);
#define cher cher_
#define CHER cher_
void zher_(const char *uplo, const MKL_INT *n, const double *alpha, const MKL_Complex16 *x, const MKL_INT *incx, MKL_Complex16 *a, const MKL_INT *lda);
#define zher zher_
#define ZHER zher_
void sspr_(const char *uplo, const MKL_INT *n, const float *alpha, const float *x, const MKL_INT *incx, float *ap);
#define sspr sspr_
#define SSPR sspr_
void dspr_(const char *uplo, const MKL_INT *n, const double *alpha, const double *x, const MKL_INT *incx, double *ap);
#define dspr dspr_
#define DSPR dspr_
void chpr_(const char *uplo, const MKL_INT *n, const float *alpha, const MKL_Complex8 *x, const MKL_INT *incx, MKL_Complex8 *ap);
#define chpr chpr_
#define CHPR chpr_
void zhpr_(const char *uplo, const MKL_INT *n, const double *alpha, const MKL_Complex16 *x, const MKL_INT *incx, MKL_Complex16 *ap);
#define zhpr zhpr_
#define ZHPR zhpr_
void ssyr2_(const char *uplo, const MKL_INT *n, const float *alpha, const float *x, const MKL_INT *incx, const float *y, const MKL_INT *incy, float *a, const MKL_INT *lda);
#define ssyr2 ssyr2_
#define SSYR2 ssyr2_
void dsyr2_(const char *uplo, const MKL_INT *n, const double *alpha, const double *x, const MKL_INT *incx, const double *y, const MKL_INT *incy, double *a, const MKL_INT *lda);
#define dsyr2 dsyr2_
#define DSYR2 dsyr2_
void cher2_(const char *uplo, const MKL_INT *n, const MKL_Complex8 *alpha, const MKL_Complex8 *x, const MKL_INT *incx, const MKL_Complex8 *y, const MKL_INT *incy, MKL_Complex8 *a, const MKL_INT *lda);
#define cher2 cher2_
#define CHER2 cher2_
void zher2_(const char *uplo, const MKL_INT *n, const MKL_Complex16 *alpha, const MKL_Complex16 *x, const MKL_INT *incx, const MKL_Complex16 *y, const MKL_INT *incy, MKL_Complex16 *a, const MKL_INT *lda);
#define zher2 zher2_
#define ZHER2 zher2_
void sspr2_(const char *uplo, const MKL_INT *n, const float *alpha, const float *x, const MKL_INT *incx, const float *y, const MKL_INT *incy, float *ap);
#define sspr2 sspr2_
#define SSPR2 sspr2_
void dspr2_(const char *uplo, const MKL_INT *n, const double *alpha, const double *x, const MKL_INT *incx, const double *y, const MKL_INT *incy, double *ap);
#define dspr2 dspr2_
#define DSPR2 dspr2_
void chpr2_(const char *uplo, const MKL_INT *n, const MKL_Complex8 *alpha, const MKL_Complex8 *x, const MKL_INT *incx, const MKL_Complex8 *y, const MKL_INT *incy, MKL_Complex8 *ap);
#define chpr2 chpr2_
#define CHPR2 chpr2_
void zhpr2_(const char *uplo, const MKL_INT *n, const MKL_Complex16 *alpha, const MKL_Complex16 *x, const MKL_INT *incx, const MKL_Complex16 *y, const MKL_INT *incy, MKL_Complex16 *ap);
#define zhpr2 zhpr2_
#define ZHPR2 zhpr2_
void sgemm_(const char *transa, const char *transb, const MKL_INT *m, const MKL_INT *n, const MKL_INT *k, const float *alpha, const float *a, const MKL_INT *lda, const float *b, const MKL_INT *ldb, const float *beta, float *c, const MKL_INT *ldc);
#define sgemm sgemm_
#define SGEMM sgemm_
void dgemm_(const char *transa, const char *transb, const MKL_INT *m, const MKL_INT *n, const MKL_INT *k, const double *alpha, const double *a, const MKL_INT *lda, const double *b, const MKL_INT *ldb, const double *beta, double *c, const MKL_INT *ldc);
#define dgemm dgemm_
#define DGEMM dgemm_
void cgemm_(const char *transa, const char *transb, const MKL_INT *m, const MKL_INT *n, const MKL_INT *k, const MKL_Complex8 *alpha, const MKL_Complex8 *a, const MKL_INT *lda, const MKL_Complex8 *b, const MKL_INT *ldb, const MKL_Complex8 *beta, MKL_Complex8 *c, const MKL_INT *ldc);
#define cgemm cgemm_
#define CGEMM cgemm_
void zgemm_(const char *transa, const char *transb, const MKL_INT *m, const MKL_INT *n, const MKL_INT *k, const MKL_Complex16 *alpha, const MKL_Complex16 *a, const MKL_INT *lda, const MKL_Complex16 *b, const MKL_INT *ldb, const MKL_Complex16 *beta, MKL_Complex16 *c, const MKL_INT *ldc);
#define zgemm zgemm_
#define ZGEMM zgemm_
void ssymm_(const char *side, const char *uplo, const MKL_INT *m, const MKL_INT *n, const float *alpha, const float *a, const MKL_INT *lda, const float *b, const MKL_INT *ldb, const float *beta, float *c, const MKL_INT *ldc);
#define ssymm ssymm_
#define SSYMM ssymm_
void dsymm_(const char *side, const char *uplo, const MKL_INT *m, const MKL_INT *n, const double *alpha, const double *a, const MKL_INT *lda, const double *b, const MKL_INT *ldb, const double *beta, double *c, const MKL_INT *ldc);
#define dsymm dsymm_
#define DSYMM dsymm_
void csymm_(const char *side, const char *uplo, const MKL_INT *m, const MKL_INT *n, const MKL_Complex8 *alpha, const MKL_Complex8 *a, const MKL_INT *lda, const MKL_Complex8 *b, const MKL_INT *ldb, const MKL_Complex8 *beta, MKL_Complex8 *c, const MKL_INT *ldc);
#define csymm csymm_
#define CSYMM csymm_
void zsymm_(const char *side, const char *uplo, const MKL_INT *m, const MKL_INT *n, const MKL_Complex16 *alpha, const MKL_Complex16 *a, const MKL_INT *lda, const MKL_Complex16 *b, const MKL_INT *ldb, const MKL_Complex16 *beta, MKL_Complex16 *c, const MKL_INT *ldc);
#define zsymm zsymm_
#define ZSYMM zsymm_
void chemm_(const char *side, const char *uplo, const MKL_INT *m, const MKL_INT *n, const MKL_Complex8 *alpha, const MKL_Complex8 *a, const MKL_INT *lda, const MKL_Complex8 *b, const MKL_INT *ldb, const MKL_Complex8 *beta, MKL_Complex8 *c, const MKL_INT *ldc);
#define chemm chemm_
#define CHEMM chemm_
void zhemm_(const char *side, const char *uplo, const MKL_INT *m, const MKL_INT *n, const MKL_Complex16 *alpha, const MKL_Complex16 *a, const MKL_INT *lda, const MKL_Complex16 *b, const MKL_INT *ldb, const MKL_Complex16 *beta, MKL_Complex16 *c, const MKL_INT *ldc);
#define zhemm zhemm_
#define ZHEMM zhemm_
void ssyrk_(const char *uplo, const char *trans, const MKL_INT *n, const MKL_INT *k, const float *alpha, const float *a, const MKL_INT *lda, const float *beta, float *c, const MKL_INT *ldc);
#define ssyrk ssyrk_
#define SSYRK ssyrk_
void dsyrk_(const char *uplo, const char *trans, const MKL_INT *n, const MKL_INT *k, const double *alpha, const double *a, const MKL_INT *lda, const double *beta, double *c, const MKL_INT *ldc);
#define dsyrk dsyrk_
#define DSYRK dsyrk_
void csyrk_(const char *uplo, const char *trans, const MKL_INT *n, const MKL_INT *k, const MKL_Complex8 *alpha, const MKL_Complex8 *a, const MKL_INT *lda, const MKL_Complex8 *beta, MKL_Complex8 *c, const MKL_INT *ldc);
#define csyrk csyrk_
#define CSYRK csyrk_
void zsyrk_(const char *uplo, const char *trans, const MKL_INT *n, const MKL_INT *k, const MKL_Complex16 *alpha, const MKL_Complex16 *a, const MKL_INT *lda, const MKL_Complex16 *beta, MKL_Complex16 *c, const MKL_INT *ldc);
#define zsyrk zsyrk_
#define ZSYRK zsyrk_
void cherk_(const char *uplo, const char *trans, const MKL_INT *n, const MKL_INT *k, const float *alpha, const MKL_Complex8 *a, const MKL_INT *lda, const float *beta, MKL_Complex8 *c, const MKL_INT *ldc);
#define cherk cherk_
#define CHERK cherk_
void zherk_(const char *uplo, const char *trans, const MKL_INT *n, const MKL_INT *k, const double *alpha, const MKL_Complex16 *a, const MKL_INT *lda, const double *beta, MKL_Complex16 *c, const MKL_INT *ldc);
#define zherk zherk_
#define ZHERK zherk_
void ssyr2k_(const char *uplo, const char *trans, const MKL_INT *n, const MKL_INT *k, const float *alpha, const float *a, const MKL_INT *lda, const float *b, const MKL_INT *ldb, const float *beta, float *c, const MKL_INT *ldc);
#define ssyr2k ssyr2k_
#define SSYR2K ssyr2k_
void dsyr2k_(const char *uplo, const char *trans, const MKL_INT *n, const MKL_INT *k, const double *alpha, const double *a, const MKL_INT *lda, const double *b, const MKL_INT *ldb, const double *beta, double *c, const MKL_INT *ldc);
#define dsyr2k dsyr2k_
#define DSYR2K dsyr2k_
void csyr2k_(const char *uplo, const char *trans, const MKL_INT *n, const MKL_INT *k, const MKL_Complex8 *alpha, const MKL_Complex8 *a, const MKL_INT *lda, const MKL_Complex8 *b, const MKL_INT *ldb, const MKL_Complex8 *beta, MKL_Complex8 *c, const MKL_INT *ldc);
#define csyr2k csyr2k_
#define CSYR2K csyr2k_
void zsyr2k_(const char *uplo, const char *trans, const MKL_INT *n, const MKL_INT *k, const MKL_Complex16 *alpha, const MKL_Complex16 *a, const MKL_INT *lda, const MKL_Complex16 *b, const MKL_INT *ldb, const MKL_Complex16 *beta, MKL_Complex16 *c, const MKL_INT *ldc);
#define zsyr2k zsyr2k_
#define ZSYR2K zsyr2k_
void cher2k_(const char *uplo, const char *trans, const MKL_INT *n, const MKL_INT *k, const MKL_Complex8 *alpha, const MKL_Complex8 *a, const MKL_INT *lda, const MKL_Complex8 *b, const MKL_INT *ldb, const float *beta, MKL_Complex8 *c, const MKL_INT *ldc);
#define cher2k cher2k_
#define CHER2K cher2k_
void zher2k_(const char *uplo, const char *trans, const MKL_INT *n, const MKL_INT *k, const MKL_Complex16 *alpha, const MKL_Complex16 *a, const MKL_INT *lda, const MKL_Complex16 *b, const MKL_INT *ldb, const double *beta, MKL_Complex16 *c, const MKL_INT *ldc);
#define zher2k zher2k_
#define ZHER2K zher2k_
void strmm_(const char *side, const char *uplo, const char *transa, const char *diag, const MKL_INT *m, const MKL_INT *n, const float *alpha, const float *a, const MKL_INT *lda, float *b, const MKL_INT *ldb);
#define strmm strmm_
#define STRMM strmm_
void dtrmm_(const char *side, const char *uplo, const char *transa, const char *diag, const MKL_INT *m, const MKL_INT *n, const double *alpha, const double *a, const MKL_INT *lda, double *b, const MKL_INT *ldb);
#define dtrmm dtrmm_
#define DTRMM dtrmm_
void ctrmm_(const char *side, const char *uplo, const char *transa, const char *diag, const MKL_INT *m, const MKL_INT *n, const MKL_Complex8 *alpha, const MKL_Complex8 *a, const MKL_INT *lda, MKL_Complex8 *b, const MKL_INT *ldb);
#define ctrmm ctrmm_
#define CTRMM ctrmm_
void ztrmm_(const char *side, const char *uplo, const char *transa, const char *diag, const MKL_INT *m, const MKL_INT *n, const MKL_Complex16 *alpha, const MKL_Complex16 *a, const MKL_INT *lda, MKL_Complex16 *b, const MKL_INT *ldb);
#define ztrmm ztrmm_
#define ZTRMM ztrmm_
void strsm_(const char *side, const char *uplo, const char *transa, const char *diag, const MKL_INT *m, const MKL_INT *n, const float *alpha, const float *a, const MKL_INT *lda, float *b, const MKL_INT *ldb);
#define strsm strsm_
#define STRSM strsm_
void dtrsm_(const char *side, const char *uplo, const char *transa, const char *diag, const MKL_INT *m, const MKL_INT *n, const double *alpha, const double *a, const MKL_INT *lda, double *b, const MKL_INT *ldb);
#define dtrsm dtrsm_
#define DTRSM dtrsm_
void ctrsm_(const char *side, const char *uplo, const char *transa, const char *diag, const MKL_INT *m, const MKL_INT *n, const MKL_Complex8 *alpha, const MKL_Complex8 *a, const MKL_INT *lda, MKL_Complex8 *b, const MKL_INT *ldb);
#define ctrsm ctrsm_
#define CTRSM ctrsm_
void ztrsm_(const char *side, const char *uplo, const char *transa, const char *diag, const MKL_INT *m, const MKL_INT *n, const MKL_Complex16 *alpha, const MKL_Complex16 *a, const MKL_INT *lda, MKL_Complex16 *b, const MKL_INT *ldb);
#define ztrsm ztrsm_
#define ZTRSM ztrsm_
void sgemmt_(const char *uplo, const char *transa, const char *transb, const MKL_INT *n, const MKL_INT *k, const float *alpha, const float *a, const MKL_INT *lda, const float *b, const MKL_INT *ldb, const float *beta, float *c, const MKL_INT *ldc);
#define sgemmt sgemmt_
#define SGEMMT sgemmt_
void dgemmt_(const char *uplo, const char *transa, const char *transb, const MKL_INT *n, const MKL_INT *k, const double *alpha, const double *a, const MKL_INT *lda, const double *b, const MKL_INT *ldb, const double *beta, double *c, const MKL_INT *ldc);
#define dgemmt dgemmt_
#define DGEMMT dgemmt_
void cgemmt_(const char *uplo, const char *transa, const char *transb, const MKL_INT *n, const MKL_INT *k, const MKL_Complex8 *alpha, const MKL_Complex8 *a, const MKL_INT *lda, const MKL_Complex8 *b, const MKL_INT *ldb, const MKL_Complex8 *beta, MKL_Complex8 *c, const MKL_INT *ldc);
#define cgemmt cgemmt_
#define CGEMMT cgemmt_
void zgemmt_(const char *uplo, const char *transa, const char *transb, const MKL_INT *n, const MKL_INT *k, const MKL_Complex16 *alpha, const MKL_Complex16 *a, const MKL_INT *lda, const MKL_Complex16 *b, const MKL_INT *ldb, const MKL_Complex16 *beta, MKL_Complex16 *c, const MKL_INT *ldc);
#define zgemmt zgemmt_
#define ZGEMMT zgemmt_
void sgemm_batch_strided_(const char *transa, const char *transb, const MKL_INT *m, const MKL_INT *n, const MKL_INT *k, const float *alpha, const float *a, const MKL_INT *lda, const MKL_INT *stridea, const float *b, const MKL_INT *ldb, const MKL_INT *strideb, const float *beta, float *c, const MKL_INT *ldc, const MKL_INT *stridec, const MKL_INT *batch);
#define sgemm_batch_strided sgemm_batch_strided_
#define SGEMM_BATCH_STRIDED sgemm_batch_strided_
void dgemm_batch_strided_(const char *transa, const char *transb, const MKL_INT *m, const MKL_INT *n, const MKL_INT *k, const double *alpha, const double *a, const MKL_INT *lda, const MKL_INT *stridea, const double *b, const MKL_INT *ldb, const MKL_INT *strideb, const double *beta, double *c, const MKL_INT *ldc, const MKL_INT *stridec, const MKL_INT *batch);
#define dgemm_batch_strided dgemm_batch_strided_
#define DGEMM_BATCH_STRIDED dgemm_batch_strided_
void cgemm_batch_strided_(const char *transa, const char *transb, const MKL_INT *m, const MKL_INT *n, const MKL_INT *k, const MKL_Complex8 *alpha, const MKL_Complex8 *a, const MKL_INT *lda, const MKL_INT *stridea, const MKL_Complex8 *b, const MKL_INT *ldb, const MKL_INT *strideb, const MKL_Complex8 *beta, MKL_Complex8 *c, const MKL_INT *ldc, const MKL_INT *stridec, const MKL_INT *batch);
#define cgemm_batch_strided cgemm_batch_strided_
#define CGEMM_BATCH_STRIDED cgemm_batch_strided_
void zgemm_batch_strided_(const char *transa, const char *transb, const MKL_INT *m, const MKL_INT *n, const MKL_INT *k, const MKL_Complex16 *alpha, const MKL_Complex16 *a, const MKL_INT *lda, const MKL_INT *stridea, const MKL_Complex16 *b, const MKL_INT *ldb, const MKL_INT *strideb, const MKL_Complex16 *beta, MKL_Complex16 *c, const MKL_INT *ldc, const MKL_INT *stridec, const MKL_INT *batch);
#define zgemm_batch_strided zgemm_batch_strided_
#define ZGEMM_BATCH_STRIDED zgemm_batch_strided_
void cgecon_(const char *norm, const MKL_INT *n, const MKL_Complex8 *a, const MKL_INT *lda, const float *anorm, float *rcond, MKL_Complex8 *work, float *rwork, MKL_INT *info);
#define cgecon cgecon_
#define CGECON cgecon_
void zgecon_(const char *norm, const MKL_INT *n, const MKL_Complex16 *a, const MKL_INT *lda, const double *anorm, double *rcond, MKL_Complex16 *work, double *rwork, MKL_INT *info);
#define zgecon zgecon_
#define ZGECON zgecon_
void sgecon_(const char *norm, const MKL_INT *n, const float *a, const MKL_INT *lda, const float *anorm, float *rcond, float *work, MKL_INT *iwork, MKL_INT *info);
#define sgecon sgecon_
#define SGECON sgecon_
void dgecon_(const char *norm, const MKL_INT *n, const double *a, const MKL_INT *lda, const double *anorm, double *rcond, double *work, MKL_INT *iwork, MKL_INT *info);
#define dgecon dgecon_
#define DGECON dgecon_
void cgees_(const char *jobvs, const char *sort, LAPACK_C_SELECT1 select, const MKL_INT *n, MKL_Complex8 *a, const MKL_INT *lda, MKL_INT *sdim, MKL_Complex8 *w, MKL_Complex8 *vs, const MKL_INT *ldvs, MKL_Complex8 *work, const MKL_INT *lwork, float *rwork, MKL_INT *bwork, MKL_INT *info);
#define cgees cgees_
#define CGEES cgees_
void zgees_(const char *jobvs, const char *sort, LAPACK_Z_SELECT1 select, const MKL_INT *n, MKL_Complex16 *a, const MKL_INT *lda, MKL_INT *sdim, MKL_Complex16 *w, MKL_Complex16 *vs, const MKL_INT *ldvs, MKL_Complex16 *work, const MKL_INT *lwork, double *rwork, MKL_INT *bwork, MKL_INT *info);
#define zgees zgees_
#define ZGEES zgees_
void sgees_(const char *jobvs, const char *sort, LAPACK_S_SELECT2 select, const MKL_INT *n, float *a, const MKL_INT *lda, MKL_INT *sdim, float *wr, float *wi, float *vs, const MKL_INT *ldvs, float *work, const MKL_INT *lwork, MKL_INT *bwork, MKL_INT *info);
#define sgees sgees_
#define SGEES sgees_
void dgees_(const char *jobvs, const char *sort, LAPACK_D_SELECT2 select, const MKL_INT *n, double *a, const MKL_INT *lda, MKL_INT *sdim, double *wr, double *wi, double *vs, const MKL_INT *ldvs, double *work, const MKL_INT *lwork, MKL_INT *bwork, MKL_INT *info);
#define dgees dgees_
#define DGEES dgees_
void cgeesx_(const char *jobvs, const char *sort, LAPACK_C_SELECT1 select, const char *sense, const MKL_INT *n, MKL_Complex8 *a, const MKL_INT *lda, MKL_INT *sdim, MKL_Complex8 *w, MKL_Complex8 *vs, const MKL_INT *ldvs, float *rconde, float *rcondv, MKL_Complex8 *work, const MKL_INT *lwork, float *rwork, MKL_INT *bwork, MKL_INT *info);
#define cgeesx cgeesx_
#define CGEESX cgeesx_
void zgeesx_(const char *jobvs, const char *sort, LAPACK_Z_SELECT1 select, const char *sense, const MKL_INT *n, MKL_Complex16 *a, const MKL_INT *lda, MKL_INT *sdim, MKL_Complex16 *w, MKL_Complex16 *vs, const MKL_INT *ldvs, double *rconde, double *rcondv, MKL_Complex16 *work, const MKL_INT *lwork, double *rwork, MKL_INT *bwork, MKL_INT *info);
#define zgeesx zgeesx_
#define ZGEESX zgeesx_
void sgeesx_(const char *jobvs, const char *sort, LAPACK_S_SELECT2 select, const char *sense, const MKL_INT *n, float *a, const MKL_INT *lda, MKL_INT *sdim, float *wr, float *wi, float *vs, const MKL_INT *ldvs, float *rconde, float *rcondv, float *work, const MKL_INT *lwork, MKL_INT *iwork, const MKL_INT *liwork, MKL_INT *bwork, MKL_INT *info);
#define sgeesx sgeesx_
#define SGEESX sgeesx_
void dgeesx_(const char *jobvs, const char *sort, LAPACK_D_SELECT2 select, const char *sense, const MKL_INT *n, double *a, const MKL_INT *lda, MKL_INT *sdim, double *wr, double *wi, double *vs, const MKL_INT *ldvs, double *rconde, double *rcondv, double *work, const MKL_INT *lwork, MKL_INT *iwork, const MKL_INT *liwork, MKL_INT *bwork, MKL_INT *info);
#define dgeesx dgeesx_
#define DGEESX dgeesx_
void cgeev_(const char *jobvl, const char *jobvr, const MKL_INT *n, MKL_Complex8 *a, const MKL_INT *lda, MKL_Complex8 *w, MKL_Complex8 *vl, const MKL_INT *ldvl, MKL_Complex8 *vr, const MKL_INT *ldvr, MKL_Complex8 *work, const MKL_INT *lwork, float *rwork, MKL_INT *info);
#define cgeev cgeev_
#define CGEEV cgeev_
void zgeev_(const char *jobvl, const char *jobvr, const MKL_INT *n, MKL_Complex16 *a, const MKL_INT *lda, MKL_Complex16 *w, MKL_Complex16 *vl, const MKL_INT *ldvl, MKL_Complex16 *vr, const MKL_INT *ldvr, MKL_Complex16 *work, const MKL_INT *lwork, double *rwork, MKL_INT *info);
#define zgeev zgeev_
#define ZGEEV zgeev_
void sgeev_(const char *jobvl, const char *jobvr, const MKL_INT *n, float *a, const MKL_INT *lda, float *wr, float *wi, float *vl, const MKL_INT *ldvl, float *vr, const MKL_INT *ldvr, float *work, const MKL_INT *lwork, MKL_INT *info);
#define sgeev sgeev_
#define SGEEV sgeev_
void dgeev_(const char *jobvl, const char *jobvr, const MKL_INT *n, double *a, const MKL_INT *lda, double *wr, double *wi, double *vl, const MKL_INT *ldvl, double *vr, const MKL_INT *ldvr, double *work, const MKL_INT *lwork, MKL_INT *info);
#define dgeev dgeev_
#define DGEEV dgeev_
void cgeevx_(const char *balanc, const char *jobvl, const char *jobvr, const char *sense, const MKL_INT *n, MKL_Complex8 *a, const MKL_INT *lda, MKL_Complex8 *w, MKL_Complex8 *vl, const MKL_INT *ldvl, MKL_Complex8 *vr, const MKL_INT *ldvr, MKL_INT *ilo, MKL_INT *ihi, float *scale, float *abnrm, float *rconde, float *rcondv, MKL_Complex8 *work, const MKL_INT *lwork, float *rwork, MKL_INT *info);
#define cgeevx cgeevx_
#define CGEEVX cgeevx_
void zgeevx_(const char *balanc, const char *jobvl, const char *jobvr, const char *sense, const MKL_INT *n, MKL_Complex16 *a, const MKL_INT *lda, MKL_Complex16 *w, MKL_Complex16 *vl, const MKL_INT *ldvl, MKL_Complex16 *vr, const MKL_INT *ldvr, MKL_INT *ilo, MKL_INT *ihi, double *scale, double *abnrm, double *rconde, double *rcondv, MKL_Complex16 *work, const MKL_INT *lwork, double *rwork, MKL_INT *info);
#define zgeevx zgeevx_
#define ZGEEVX zgeevx_
void sgeevx_(const char *balanc, const char *jobvl, const char *jobvr, const char *sense, const MKL_INT *n, float *a, const MKL_INT *lda, float *wr, float *wi, float *vl, const MKL_INT *ldvl, float *vr, const MKL_INT *ldvr, MKL_INT *ilo, MKL_INT *ihi, float *scale, float *abnrm, float *rconde, float *rcondv, float *work, const MKL_INT *lwork, MKL_INT *iwork, MKL_INT *info);
#define sgeevx sgeevx_
#define SGEEVX sgeevx_
void dgeevx_(const char *balanc, const char *jobvl, const char *jobvr, const char *sense, const MKL_INT *n, double *a, const MKL_INT *lda, double *wr, double *wi, double *vl, const MKL_INT *ldvl, double *vr, const MKL_INT *ldvr, MKL_INT *ilo, MKL_INT *ihi, double *scale, double *abnrm, double *rconde, double *rcondv, double *work, const MKL_INT *lwork, MKL_INT *iwork, MKL_INT *info);
#define dgeevx dgeevx_
#define DGEEVX dgeevx_
void sgelqf_(const MKL_INT *m, const MKL_INT *n, float *a, const MKL_INT *lda, float *tau, float *work, const MKL_INT *lwork, MKL_INT *info);
#define sgelqf sgelqf_
#define SGELQF sgelqf_
void dgelqf_(const MKL_INT *m, const MKL_INT *n, double *a, const MKL_INT *lda, double *tau, double *work, const MKL_INT *lwork, MKL_INT *info);
#define dgelqf dgelqf_
#define DGELQF dgelqf_
void cgelqf_(const MKL_INT *m, const MKL_INT *n, MKL_Complex8 *a, const MKL_INT *lda, MKL_Complex8 *tau, MKL_Complex8 *work, const MKL_INT *lwork, MKL_INT *info);
#define cgelqf cgelqf_
#define CGELQF cgelqf_
void zgelqf_(const MKL_INT *m, const MKL_INT *n, MKL_Complex16 *a, const MKL_INT *lda, MKL_Complex16 *tau, MKL_Complex16 *work, const MKL_INT *lwork, MKL_INT *info);
#define zgelqf zgelqf_
#define ZGELQF zgelqf_
void sgels_(const char *trans, const MKL_INT *m, const MKL_INT *n, const MKL_INT *nrhs, float *a, const MKL_INT *lda, float *b, const MKL_INT *ldb, float *work, const MKL_INT *lwork, MKL_INT *info);
#define sgels sgels_
#define SGELS sgels_
void dgels_(const char *trans, const MKL_INT *m, const MKL_INT *n, const MKL_INT *nrhs, double *a, const MKL_INT *lda, double *b, const MKL_INT *ldb, double *work, const MKL_INT *lwork, MKL_INT *info);
#define dgels dgels_
#define DGELS dgels_
void cgels_(const char *trans, const MKL_INT *m, const MKL_INT *n, const MKL_INT *nrhs, MKL_Complex8 *a, const MKL_INT *lda, MKL_Complex8 *b, const MKL_INT *ldb, MKL_Complex8 *work, const MKL_INT *lwork, MKL_INT *info);
#define cgels cgels_
#define CGELS cgels_
void zgels_(const char *trans, const MKL_INT *m, const MKL_INT *n, const MKL_INT *nrhs, MKL_Complex16 *a, const MKL_INT *lda, MKL_Complex16 *b, const MKL_INT *ldb, MKL_Complex16 *work, const MKL_INT *lwork, MKL_INT *info);
#define zgels zgels_
#define ZGELS zgels_
void cgelsd_(const MKL_INT *m, const MKL_INT *n, const MKL_INT *nrhs, MKL_Complex8 *a, const MKL_INT *lda, MKL_Complex8 *b, const MKL_INT *ldb, float *s, const float *rcond, MKL_INT *rank, MKL_Complex8 *work, const MKL_INT *lwork, float *rwork, MKL_INT *iwork, MKL_INT *info);
#define cgelsd cgelsd_
#define CGELSD cgelsd_
void zgelsd_(const MKL_INT *m, const MKL_INT *n, const MKL_INT *nrhs, MKL_Complex16 *a, const MKL_INT *lda, MKL_Complex16 *b, const MKL_INT *ldb, double *s, const double *rcond, MKL_INT *rank, MKL_Complex16 *work, const MKL_INT *lwork, double *rwork, MKL_INT *iwork, MKL_INT *info);
#define zgelsd zgelsd_
#define ZGELSD zgelsd_
void sgelsd_(const MKL_INT *m, const MKL_INT *n, const MKL_INT *nrhs, float *a, const MKL_INT *lda, float *b, const MKL_INT *ldb, float *s, const float *rcond, MKL_INT *rank, float *work, const MKL_INT *lwork, MKL_INT *iwork, MKL_INT *info);
#define sgelsd sgelsd_
#define SGELSD sgelsd_
void dgelsd_(const MKL_INT *m, const MKL_INT *n, const MKL_INT *nrhs, double *a, const MKL_INT *lda, double *b, const MKL_INT *ldb, double *s, const double *rcond, MKL_INT *rank, double *work, const MKL_INT *lwork, MKL_INT *iwork, MKL_INT *info);
#define dgelsd dgelsd_
#define DGELSD dgelsd_
void cgelss_(const MKL_INT *m, const MKL_INT *n, const MKL_INT *nrhs, MKL_Complex8 *a, const MKL_INT *lda, MKL_Complex8 *b, const MKL_INT *ldb, float *s, const float *rcond, MKL_INT *rank, MKL_Complex8 *work, const MKL_INT *lwork, float *rwork, MKL_INT *info);
#define cgelss cgelss_
#define CGELSS cgelss_
void zgelss_(const MKL_INT *m, const MKL_INT *n, const MKL_INT *nrhs, MKL_Complex16 *a, const MKL_INT *lda, MKL_Complex16 *b, const MKL_INT *ldb, double *s, const double *rcond, MKL_INT *rank, MKL_Complex16 *work, const MKL_INT *lwork, double *rwork, MKL_INT *info);
#define zgelss zgelss_
#define ZGELSS zgelss_
void sgelss_(const MKL_INT *m, const MKL_INT *n, const MKL_INT *nrhs, float *a, const MKL_INT *lda, float *b, const MKL_INT *ldb, float *s, const float *rcond, MKL_INT *rank, float *work, const MKL_INT *lwork, MKL_INT *info);
#define sgelss sgelss_
#define SGELSS sgelss_
void dgelss_(const MKL_INT *m, const MKL_INT *n, const MKL_INT *nrhs, double *a, const MKL_INT *lda, double *b, const MKL_INT *ldb, double *s, const double *rcond, MKL_INT *rank, double *work, const MKL_INT *lwork, MKL_INT *info);
#define dgelss dgelss_
#define DGELSS dgelss_
void cgelsy_(const MKL_INT *m, const MKL_INT *n, const MKL_INT *nrhs, MKL_Complex8 *a, const MKL_INT *lda, MKL_Complex8 *b, const MKL_INT *ldb, MKL_INT *jpvt, const float *rcond, MKL_INT *rank, MKL_Complex8 *work, const MKL_INT *lwork, float *rwork, MKL_INT *info);
#define cgelsy cgelsy_
#define CGELSY cgelsy_
void zgelsy_(const MKL_INT *m, const MKL_INT *n, const MKL_INT *nrhs, MKL_Complex16 *a, const MKL_INT *lda, MKL_Complex16 *b, const MKL_INT *ldb, MKL_INT *jpvt, const double *rcond, MKL_INT *rank, MKL_Complex16 *work, const MKL_INT *lwork, double *rwork, MKL_INT *info);
#define zgelsy zgelsy_
#define ZGELSY zgelsy_
void sgelsy_(const MKL_INT *m, const MKL_INT *n, const MKL_INT *nrhs, float *a, const MKL_INT *lda, float *b, const MKL_INT *ldb, MKL_INT *jpvt, const float *rcond, MKL_INT *rank, float *work, const MKL_INT *lwork, MKL_INT *info);
#define sgelsy sgelsy_
#define SGELSY sgelsy_
void dgelsy_(const MKL_INT *m, const MKL_INT *n, const MKL_INT *nrhs, double *a, const MKL_INT *lda, double *b, const MKL_INT *ldb, MKL_INT *jpvt, const double *rcond, MKL_INT *rank, double *work, const MKL_INT *lwork, MKL_INT *info);
#define dgelsy dgelsy_
#define DGELSY dgelsy_
void sgeqp3_(const MKL_INT *m, const MKL_INT *n, float *a, const MKL_INT *lda, MKL_INT *jpvt, float *tau, float *work, const MKL_INT *lwork, MKL_INT *info);
#define sgeqp3 sgeqp3_
#define SGEQP3 sgeqp3_
void dgeqp3_(const MKL_INT *m, const MKL_INT *n, double *a, const MKL_INT *lda, MKL_INT *jpvt, double *tau, double *work, const MKL_INT *lwork, MKL_INT *info);
#define dgeqp3 dgeqp3_
#define DGEQP3 dgeqp3_
void cgeqp3_(const MKL_INT *m, const MKL_INT *n, MKL_Complex8 *a, const MKL_INT *lda, MKL_INT *jpvt, MKL_Complex8 *tau, MKL_Complex8 *work, const MKL_INT *lwork, float *rwork, MKL_INT *info);
#define cgeqp3 cgeqp3_
#define CGEQP3 cgeqp3_
void zgeqp3_(const MKL_INT *m, const MKL_INT *n, MKL_Complex16 *a, const MKL_INT *lda, MKL_INT *jpvt, MKL_Complex16 *tau, MKL_Complex16 *work, const MKL_INT *lwork, double *rwork, MKL_INT *info);
#define zgeqp3 zgeqp3_
#define ZGEQP3 zgeqp3_
void sgeqrf_(const MKL_INT *m, const MKL_INT *n, float *a, const MKL_INT *lda, float *tau, float *work, const MKL_INT *lwork, MKL_INT *info);
#define sgeqrf sgeqrf_
#define SGEQRF sgeqrf_
void dgeqrf_(const MKL_INT *m, const MKL_INT *n, double *a, const MKL_INT *lda, double *tau, double *work, const MKL_INT *lwork, MKL_INT *info);
#define dgeqrf dgeqrf_
#define DGEQRF dgeqrf_
void cgeqrf_(const MKL_INT *m, const MKL_INT *n, MKL_Complex8 *a, const MKL_INT *lda, MKL_Complex8 *tau, MKL_Complex8 *work, const MKL_INT *lwork, MKL_INT *info);
#define cgeqrf cgeqrf_
#define CGEQRF cgeqrf_
void zgeqrf_(const MKL_INT *m, const MKL_INT *n, MKL_Complex16 *a, const MKL_INT *lda, MKL_Complex16 *tau, MKL_Complex16 *work, const MKL_INT *lwork, MKL_INT *info);
#define zgeqrf zgeqrf_
#define ZGEQRF zgeqrf_
void sgesdd_(const char *jobz, const MKL_INT *m, const MKL_INT *n, float *a, const MKL_INT *lda, float *s, float *u, const MKL_INT *ldu, float *vt, const MKL_INT *ldvt, float *work, const MKL_INT *lwork, MKL_INT *iwork, MKL_INT *info);
#define sgesdd sgesdd_
#define SGESDD sgesdd_
void dgesdd_(const char *jobz, const MKL_INT *m, const MKL_INT *n, double *a, const MKL_INT *lda, double *s, double *u, const MKL_INT *ldu, double *vt, const MKL_INT *ldvt, double *work, const MKL_INT *lwork, MKL_INT *iwork, MKL_INT *info);
#define dgesdd dgesdd_
#define DGESDD dgesdd_
void cgesdd_(const char *jobz, const MKL_INT *m, const MKL_INT *n, MKL_Complex8 *a, const MKL_INT *lda, float *s, MKL_Complex8 *u, const MKL_INT *ldu, MKL_Complex8 *vt, const MKL_INT *ldvt, MKL_Complex8 *work, const MKL_INT *lwork, float *rwork, MKL_INT *iwork, MKL_INT *info);
#define cgesdd cgesdd_
#define CGESDD cgesdd_
void zgesdd_(const char *jobz, const MKL_INT *m, const MKL_INT *n, MKL_Complex16 *a, const MKL_INT *lda, double *s, MKL_Complex16 *u, const MKL_INT *ldu, MKL_Complex16 *vt, const MKL_INT *ldvt, MKL_Complex16 *work, const MKL_INT *lwork, double *rwork, MKL_INT *iwork, MKL_INT *info);
#define zgesdd zgesdd_
#define ZGESDD zgesdd_
void sgesv_(const MKL_INT *n, const MKL_INT *nrhs, float *a, const MKL_INT *lda, MKL_INT *ipiv, float *b, const MKL_INT *ldb, MKL_INT *info);
#define sgesv sgesv_
#define SGESV sgesv_
void dgesv_(const MKL_INT *n, const MKL_INT *nrhs, double *a, const MKL_INT *lda, MKL_INT *ipiv, double *b, const MKL_INT *ldb, MKL_INT *info);
#define dgesv dgesv_
#define DGESV dgesv_
void cgesv_(const MKL_INT *n, const MKL_INT *nrhs, MKL_Complex8 *a, const MKL_INT *lda, MKL_INT *ipiv, MKL_Complex8 *b, const MKL_INT *ldb, MKL_INT *info);
#define cgesv cgesv_
#define CGESV cgesv_
void zgesv_(const MKL_INT *n, const MKL_INT *nrhs, MKL_Complex16 *a, const MKL_INT *lda, MKL_INT *ipiv, MKL_Complex16 *b, const MKL_INT *ldb, MKL_INT *info);
#define zgesv zgesv_
#define ZGESV zgesv_
void sgesvd_(const char *jobu, const char *jobvt, const MKL_INT *m, const MKL_INT *n, float *a, const MKL_INT *lda, float *s, float *u, const MKL_INT *ldu, float *vt, const MKL_INT *ldvt, float *work, const MKL_INT *lwork, MKL_INT *info);
#define sgesvd sgesvd_
#define SGESVD sgesvd_
void dgesvd_(const char *jobu, const char *jobvt, const MKL_INT *m, const MKL_INT *n, double *a, const MKL_INT *lda, double *s, double *u, const MKL_INT *ldu, double *vt, const MKL_INT *ldvt, double *work, const MKL_INT *lwork, MKL_INT *info);
#define dgesvd dgesvd_
#define DGESVD dgesvd_
void cgesvd_(const char *jobu, const char *jobvt, const MKL_INT *m, const MKL_INT *n, MKL_Complex8 *a, const MKL_INT *lda, float *s, MKL_Complex8 *u, const MKL_INT *ldu, MKL_Complex8 *vt, const MKL_INT *ldvt, MKL_Complex8 *work, const MKL_INT *lwork, float *rwork, MKL_INT *info);
#define cgesvd cgesvd_
#define CGESVD cgesvd_
void zgesvd_(const char *jobu, const char *jobvt, const MKL_INT *m, const MKL_INT *n, MKL_Complex16 *a, const MKL_INT *lda, double *s, MKL_Complex16 *u, const MKL_INT *ldu, MKL_Complex16 *vt, const MKL_INT *ldvt, MKL_Complex16 *work, const MKL_INT *lwork, double *rwork, MKL_INT *info);
#define zgesvd zgesvd_
#define ZGESVD zgesvd_
void sgetrf_(const MKL_INT *m, const MKL_INT *n, float *a, const MKL_INT *lda, MKL_INT *ipiv, MKL_INT *info);
#define sgetrf sgetrf_
#define SGETRF sgetrf_
void dgetrf_(const MKL_INT *m, const MKL_INT *n, double *a, const MKL_INT *lda, MKL_INT *ipiv, MKL_INT *info);
#define dgetrf dgetrf_
#define DGETRF dgetrf_
void cgetrf_(const MKL_INT *m, const MKL_INT *n, MKL_Complex8 *a, const MKL_INT *lda, MKL_INT *ipiv, MKL_INT *info);
#define cgetrf cgetrf_
#define CGETRF cgetrf_
void zgetrf_(const MKL_INT *m, const MKL_INT *n, MKL_Complex16 *a, const MKL_INT *lda, MKL_INT *ipiv, MKL_INT *info);
#define zgetrf zgetrf_
#define ZGETRF zgetrf_
void sgetri_(const MKL_INT *n, float *a, const MKL_INT *lda, const MKL_INT *ipiv, float *work, const MKL_INT *lwork, MKL_INT *info);
#define sgetri sgetri_
#define SGETRI sgetri_
void dgetri_(const MKL_INT *n, double *a, const MKL_INT *lda, const MKL_INT *ipiv, double *work, const MKL_INT *lwork, MKL_INT *info);
#define dgetri dgetri_
#define DGETRI dgetri_
void cgetri_(const MKL_INT *n, MKL_Complex8 *a, const MKL_INT *lda, const MKL_INT *ipiv, MKL_Complex8 *work, const MKL_INT *lwork, MKL_INT *info);
#define cgetri cgetri_
#define CGETRI cgetri_
void zgetri_(const MKL_INT *n, MKL_Complex16 *a, const MKL_INT *lda, const MKL_INT *ipiv, MKL_Complex16 *work, const MKL_INT *lwork, MKL_INT *info);
#define zgetri zgetri_
#define ZGETRI zgetri_
void sgetrs_(const char *trans, const MKL_INT *n, const MKL_INT *nrhs, const float *a, const MKL_INT *lda, const MKL_INT *ipiv, float *b, const MKL_INT *ldb, MKL_INT *info);
#define sgetrs sgetrs_
#define SGETRS sgetrs_
void dgetrs_(const char *trans, const MKL_INT *n, const MKL_INT *nrhs, const double *a, const MKL_INT *lda, const MKL_INT *ipiv, double *b, const MKL_INT *ldb, MKL_INT *info);
#define dgetrs dgetrs_
#define DGETRS dgetrs_
void cgetrs_(const char *trans, const MKL_INT *n, const MKL_INT *nrhs, const MKL_Complex8 *a, const MKL_INT *lda, const MKL_INT *ipiv, MKL_Complex8 *b, const MKL_INT *ldb, MKL_INT *info);
#define cgetrs cgetrs_
#define CGETRS cgetrs_
void zgetrs_(const char *trans, const MKL_INT *n, const MKL_INT *nrhs, const MKL_Complex16 *a, const MKL_INT *lda, const MKL_INT *ipiv, MKL_Complex16 *b, const MKL_INT *ldb, MKL_INT *info);
#define zgetrs zgetrs_
#define ZGETRS zgetrs_
void checon_(const char *uplo, const MKL_INT *n, const MKL_Complex8 *a, const MKL_INT *lda, const MKL_INT *ipiv, const float *anorm, float *rcond, MKL_Complex8 *work, MKL_INT *info);
#define checon checon_
#define CHECON checon_
void zhecon_(const char *uplo, const MKL_INT *n, const MKL_Complex16 *a, const MKL_INT *lda, const MKL_INT *ipiv, const double *anorm, double *rcond, MKL_Complex16 *work, MKL_INT *info);
#define zhecon zhecon_
#define ZHECON zhecon_
void cheev_(const char *jobz, const char *uplo, const MKL_INT *n, MKL_Complex8 *a, const MKL_INT *lda, float *w, MKL_Complex8 *work, const MKL_INT *lwork, float *rwork, MKL_INT *info);
#define cheev cheev_
#define CHEEV cheev_
void zheev_(const char *jobz, const char *uplo, const MKL_INT *n, MKL_Complex16 *a, const MKL_INT *lda, double *w, MKL_Complex16 *work, const MKL_INT *lwork, double *rwork, MKL_INT *info);
#define zheev zheev_
#define ZHEEV zheev_
void cheevd_(const char *jobz, const char *uplo, const MKL_INT *n, MKL_Complex8 *a, const MKL_INT *lda, float *w, MKL_Complex8 *work, const MKL_INT *lwork, float *rwork, const MKL_INT *lrwork, MKL_INT *iwork, const MKL_INT *liwork, MKL_INT *info);
#define cheevd cheevd_
#define CHEEVD cheevd_
void zheevd_(const char *jobz, const char *uplo, const MKL_INT *n, MKL_Complex16 *a, const MKL_INT *lda, double *w, MKL_Complex16 *work, const MKL_INT *lwork, double *rwork, const MKL_INT *lrwork, MKL_INT *iwork, const MKL_INT *liwork, MKL_INT *info);
#define zheevd zheevd_
#define ZHEEVD zheevd_
void cheevr_(const char *jobz, const char *range, const char *uplo, const MKL_INT *n, MKL_Complex8 *a, const MKL_INT *lda, const float *vl, const float *vu, const MKL_INT *il, const MKL_INT *iu, const float *abstol, MKL_INT *m, float *w, MKL_Complex8 *z, const MKL_INT *ldz, MKL_INT *isuppz, MKL_Complex8 *work, const MKL_INT *lwork, float *rwork, const MKL_INT *lrwork, MKL_INT *iwork, const MKL_INT *liwork, MKL_INT *info);
#define cheevr cheevr_
#define CHEEVR cheevr_
void zheevr_(const char *jobz, const char *range, const char *uplo, const MKL_INT *n, MKL_Complex16 *a, const MKL_INT *lda, const double *vl, const double *vu, const MKL_INT *il, const MKL_INT *iu, const double *abstol, MKL_INT *m, double *w, MKL_Complex16 *z, const MKL_INT *ldz, MKL_INT *isuppz, MKL_Complex16 *work, const MKL_INT *lwork, double *rwork, const MKL_INT *lrwork, MKL_INT *iwork, const MKL_INT *liwork, MKL_INT *info);
#define zheevr zheevr_
#define ZHEEVR zheevr_
void cheevx_(const char *jobz, const char *range, const char *uplo, const MKL_INT *n, MKL_Complex8 *a, const MKL_INT *lda, const float *vl, const float *vu, const MKL_INT *il, const MKL_INT *iu, const float *abstol, MKL_INT *m, float *w, MKL_Complex8 *z, const MKL_INT *ldz, MKL_Complex8 *work, const MKL_INT *lwork, float *rwork, MKL_INT *iwork, MKL_INT *ifail, MKL_INT *info);
#define cheevx cheevx_
#define CHEEVX cheevx_
void zheevx_(const char *jobz, const char *range, const char *uplo, const MKL_INT *n, MKL_Complex16 *a, const MKL_INT *lda, const double *vl, const double *vu, const MKL_INT *il, const MKL_INT *iu, const double *abstol, MKL_INT *m, double *w, MKL_Complex16 *z, const MKL_INT *ldz, MKL_Complex16 *work, const MKL_INT *lwork, double *rwork, MKL_INT *iwork, MKL_INT *ifail, MKL_INT *info);
#define zheevx zheevx_
#define ZHEEVX zheevx_
void chegv_(const MKL_INT *itype, const char *jobz, const char *uplo, const MKL_INT *n, MKL_Complex8 *a, const MKL_INT *lda, MKL_Complex8 *b, const MKL_INT *ldb, float *w, MKL_Complex8 *work, const MKL_INT *lwork, float *rwork, MKL_INT *info);
#define chegv chegv_
#define CHEGV chegv_
void zhegv_(const MKL_INT *itype, const char *jobz, const char *uplo, const MKL_INT *n, MKL_Complex16 *a, const MKL_INT *lda, MKL_Complex16 *b, const MKL_INT *ldb, double *w, MKL_Complex16 *work, const MKL_INT *lwork, double *rwork, MKL_INT *info);
#define zhegv zhegv_
#define ZHEGV zhegv_
void chegvd_(const MKL_INT *itype, const char *jobz, const char *uplo, const MKL_INT *n, MKL_Complex8 *a, const MKL_INT *lda, MKL_Complex8 *b, const MKL_INT *ldb, float *w, MKL_Complex8 *work, const MKL_INT *lwork, float *rwork, const MKL_INT *lrwork, MKL_INT *iwork, const MKL_INT *liwork, MKL_INT *info);
#define chegvd chegvd_
#define CHEGVD chegvd_
void zhegvd_(const MKL_INT *itype, const char *jobz, const char *uplo, const MKL_INT *n, MKL_Complex16 *a, const MKL_INT *lda, MKL_Complex16 *b, const MKL_INT *ldb, double *w, MKL_Complex16 *work, const MKL_INT *lwork, double *rwork, const MKL_INT *lrwork, MKL_INT *iwork, const MKL_INT *liwork, MKL_INT *info);
#define zhegvd zhegvd_
#define ZHEGVD zhegvd_
void chegvx_(const MKL_INT *itype, const char *jobz, const char *range, const char *uplo, const MKL_INT *n, MKL_Complex8 *a, const MKL_INT *lda, MKL_Complex8 *b, const MKL_INT *ldb, const float *vl, const float *vu, const MKL_INT *il, const MKL_INT *iu, const float *abstol, MKL_INT *m, float *w, MKL_Complex8 *z, const MKL_INT *ldz, MKL_Complex8 *work, const MKL_INT *lwork, float *rwork, MKL_INT *iwork, MKL_INT *ifail, MKL_INT *info);
#define chegvx chegvx_
#define CHEGVX chegvx_
void zhegvx_(const MKL_INT *itype, const char *jobz, const char *range, const char *uplo, const MKL_INT *n, MKL_Complex16 *a, const MKL_INT *lda, MKL_Complex16 *b, const MKL_INT *ldb, const double *vl, const double *vu, const MKL_INT *il, const MKL_INT *iu, const double *abstol, MKL_INT *m, double *w, MKL_Complex16 *z, const MKL_INT *ldz, MKL_Complex16 *work, const MKL_INT *lwork, double *rwork, MKL_INT *iwork, MKL_INT *ifail, MKL_INT *info);
#define zhegvx zhegvx_
#define ZHEGVX zhegvx_
void chesv_(const char *uplo, const MKL_INT *n, const MKL_INT *nrhs, MKL_Complex8 *a, const MKL_INT *lda, MKL_INT *ipiv, MKL_Complex8 *b, const MKL_INT *ldb, MKL_Complex8 *work, const MKL_INT *lwork, MKL_INT *info);
#define chesv chesv_
#define CHESV chesv_
void zhesv_(const char *uplo, const MKL_INT *n, const MKL_INT *nrhs, MKL_Complex16 *a, const MKL_INT *lda, MKL_INT *ipiv, MKL_Complex16 *b, const MKL_INT *ldb, MKL_Complex16 *work, const MKL_INT *lwork, MKL_INT *info);
#define zhesv zhesv_
#define ZHESV zhesv_
void chetrf_(const char *uplo, const MKL_INT *n, MKL_Complex8 *a, const MKL_INT *lda, MKL_INT *ipiv, MKL_Complex8 *work, const MKL_INT *lwork, MKL_INT *info);
#define chetrf chetrf_
#define CHETRF chetrf_
void zhetrf_(const char *uplo, const MKL_INT *n, MKL_Complex16 *a, const MKL_INT *lda, MKL_INT *ipiv, MKL_Complex16 *work, const MKL_INT *lwork, MKL_INT *info);
#define zhetrf zhetrf_
#define ZHETRF zhetrf_
void chetri_(const char *uplo, const MKL_INT *n, MKL_Complex8 *a, const MKL_INT *lda, const MKL_INT *ipiv, MKL_Complex8 *work, MKL_INT *info);
#define chetri chetri_
#define CHETRI chetri_
void zhetri_(const char *uplo, const MKL_INT *n, MKL_Complex16 *a, const MKL_INT *lda, const MKL_INT *ipiv, MKL_Complex16 *work, MKL_INT *info);
#define zhetri zhetri_
#define ZHETRI zhetri_
void chetrs_(const char *uplo, const MKL_INT *n, const MKL_INT *nrhs, const MKL_Complex8 *a, const MKL_INT *lda, const MKL_INT *ipiv, MKL_Complex8 *b, const MKL_INT *ldb, MKL_INT *info);
#define chetrs chetrs_
#define CHETRS chetrs_
void zhetrs_(const char *uplo, const MKL_INT *n, const MKL_INT *nrhs, const MKL_Complex16 *a, const MKL_INT *lda, const MKL_INT *ipiv, MKL_Complex16 *b, const MKL_INT *ldb, MKL_INT *info);
#define zhetrs zhetrs_
#define ZHETRS zhetrs_
void slacpy_(const char *uplo, const MKL_INT *m, const MKL_INT *n, const float *a, const MKL_INT *lda, float *b, const MKL_INT *ldb);
#define slacpy slacpy_
#define SLACPY slacpy_
void dlacpy_(const char *uplo, const MKL_INT *m, const MKL_INT *n, const double *a, const MKL_INT *lda, double *b, const MKL_INT *ldb);
#define dlacpy dlacpy_
#define DLACPY dlacpy_
void clacpy_(const char *uplo, const MKL_INT *m, const MKL_INT *n, const MKL_Complex8 *a, const MKL_INT *lda, MKL_Complex8 *b, const MKL_INT *ldb);
#define clacpy clacpy_
#define CLACPY clacpy_
void zlacpy_(const char *uplo, const MKL_INT *m, const MKL_INT *n, const MKL_Complex16 *a, const MKL_INT *lda, MKL_Complex16 *b, const MKL_INT *ldb);
#define zlacpy zlacpy_
#define ZLACPY zlacpy_
float slange_(const char *norm, const MKL_INT *m, const MKL_INT *n, const float *a, const MKL_INT *lda, float *work);
#define slange slange_
#define SLANGE slange_
double dlange_(const char *norm, const MKL_INT *m, const MKL_INT *n, const double *a, const MKL_INT *lda, double *work);
#define dlange dlange_
#define DLANGE dlange_
float clange_(const char *norm, const MKL_INT *m, const MKL_INT *n, const MKL_Complex8 *a, const MKL_INT *lda, float *work);
#define clange clange_
#define CLANGE clange_
double zlange_(const char *norm, const MKL_INT *m, const MKL_INT *n, const MKL_Complex16 *a, const MKL_INT *lda, double *work);
#define zlange zlange_
#define ZLANGE zlange_
float clanhe_(const char *norm, const char *uplo, const MKL_INT *n, const MKL_Complex8 *a, const MKL_INT *lda, float *work);
#define clanhe clanhe_
#define CLANHE clanhe_
double zlanhe_(const char *norm, const char *uplo, const MKL_INT *n, const MKL_Complex16 *a, const MKL_INT *lda, double *work);
#define zlanhe zlanhe_
#define ZLANHE zlanhe_
float slansy_(const char *norm, const char *uplo, const MKL_INT *n, const float *a, const MKL_INT *lda, float *work);
#define slansy slansy_
#define SLANSY slansy_
double dlansy_(const char *norm, const char *uplo, const MKL_INT *n, const double *a, const MKL_INT *lda, double *work);
#define dlansy dlansy_
#define DLANSY dlansy_
float clansy_(const char *norm, const char *uplo, const MKL_INT *n, const MKL_Complex8 *a, const MKL_INT *lda, float *work);
#define clansy clansy_
#define CLANSY clansy_
double zlansy_(const char *norm, const char *uplo, const MKL_INT *n, const MKL_Complex16 *a, const MKL_INT *lda, double *work);
#define zlansy zlansy_
#define ZLANSY zlansy_
float slantr_(const char *norm, const char *uplo, const char *diag, const MKL_INT *m, const MKL_INT *n, const float *a, const MKL_INT *lda, float *work);
#define slantr slantr_
#define SLANTR slantr_
double dlantr_(const char *norm, const char *uplo, const char *diag, const MKL_INT *m, const MKL_INT *n, const double *a, const MKL_INT *lda, double *work);
#define dlantr dlantr_
#define DLANTR dlantr_
float clantr_(const char *norm, const char *uplo, const char *diag, const MKL_INT *m, const MKL_INT *n, const MKL_Complex8 *a, const MKL_INT *lda, float *work);
#define clantr clantr_
#define CLANTR clantr_
double zlantr_(const char *norm, const char *uplo, const char *diag, const MKL_INT *m, const MKL_INT *n, const MKL_Complex16 *a, const MKL_INT *lda, double *work);
#define zlantr zlantr_
#define ZLANTR zlantr_
void slaswp_(const MKL_INT *n, float *a, const MKL_INT *lda, const MKL_INT *k1, const MKL_INT *k2, const MKL_INT *ipiv, const MKL_INT *incx);
#define slaswp slaswp_
#define SLASWP slaswp_
void dlaswp_(const MKL_INT *n, double *a, const MKL_INT *lda, const MKL_INT *k1, const MKL_INT *k2, const MKL_INT *ipiv, const MKL_INT *incx);
#define dlaswp dlaswp_
#define DLASWP dlaswp_
void claswp_(const MKL_INT *n, MKL_Complex8 *a, const MKL_INT *lda, const MKL_INT *k1, const MKL_INT *k2, const MKL_INT *ipiv, const MKL_INT *incx);
#define claswp claswp_
#define CLASWP claswp_
void zlaswp_(const MKL_INT *n, MKL_Complex16 *a, const MKL_INT *lda, const MKL_INT *k1, const MKL_INT *k2, const MKL_INT *ipiv, const MKL_INT *incx);
#define zlaswp zlaswp_
#define ZLASWP zlaswp_
void slauum_(const char *uplo, const MKL_INT *n, float *a, const MKL_INT *lda, MKL_INT *info);
#define slauum slauum_
#define SLAUUM slauum_
void dlauum_(const char *uplo, const MKL_INT *n, double *a, const MKL_INT *lda, MKL_INT *info);
#define dlauum dlauum_
#define DLAUUM dlauum_
void clauum_(const char *uplo, const MKL_INT *n, MKL_Complex8 *a, const MKL_INT *lda, MKL_INT *info);
#define clauum clauum_
#define CLAUUM clauum_
void zlauum_(const char *uplo, const MKL_INT *n, MKL_Complex16 *a, const MKL_INT *lda, MKL_INT *info);
#define zlauum zlauum_
#define ZLAUUM zlauum_
void sorglq_(const MKL_INT *m, const MKL_INT *n, const MKL_INT *k, float *a, const MKL_INT *lda, const float *tau, float *work, const MKL_INT *lwork, MKL_INT *info);
#define sorglq sorglq_
#define SORGLQ sorglq_
void dorglq_(const MKL_INT *m, const MKL_INT *n, const MKL_INT *k, double *a, const MKL_INT *lda, const double *tau, double *work, const MKL_INT *lwork, MKL_INT *info);
#define dorglq dorglq_
#define DORGLQ dorglq_
void sorgqr_(const MKL_INT *m, const MKL_INT *n, const MKL_INT *k, float *a, const MKL_INT *lda, const float *tau, float *work, const MKL_INT *lwork, MKL_INT *info);
#define sorgqr sorgqr_
#define SORGQR sorgqr_
void dorgqr_(const MKL_INT *m, const MKL_INT *n, const MKL_INT *k, double *a, const MKL_INT *lda, const double *tau, double *work, const MKL_INT *lwork, MKL_INT *info);
#define dorgqr dorgqr_
#define DORGQR dorgqr_
void sormlq_(const char *side, const char *trans, const MKL_INT *m, const MKL_INT *n, const MKL_INT *k, const float *a, const MKL_INT *lda, const float *tau, float *c, const MKL_INT *ldc, float *work, const MKL_INT *lwork, MKL_INT *info);
#define sormlq sormlq_
#define SORMLQ sormlq_
void dormlq_(const char *side, const char *trans, const MKL_INT *m, const MKL_INT *n, const MKL_INT *k, const double *a, const MKL_INT *lda, const double *tau, double *c, const MKL_INT *ldc, double *work, const MKL_INT *lwork, MKL_INT *info);
#define dormlq dormlq_
#define DORMLQ dormlq_
void sormqr_(const char *side, const char *trans, const MKL_INT *m, const MKL_INT *n, const MKL_INT *k, const float *a, const MKL_INT *lda, const float *tau, float *c, const MKL_INT *ldc, float *work, const MKL_INT *lwork, MKL_INT *info);
#define sormqr sormqr_
#define SORMQR sormqr_
void dormqr_(const char *side, const char *trans, const MKL_INT *m, const MKL_INT *n, const MKL_INT *k, const double *a, const MKL_INT *lda, const double *tau, double *c, const MKL_INT *ldc, double *work, const MKL_INT *lwork, MKL_INT *info);
#define dormqr dormqr_
#define DORMQR dormqr_
void cpocon_(const char *uplo, const MKL_INT *n, const MKL_Complex8 *a, const MKL_INT *lda, const float *anorm, float *rcond, MKL_Complex8 *work, float *rwork, MKL_INT *info);
#define cpocon cpocon_
#define CPOCON cpocon_
void zpocon_(const char *uplo, const MKL_INT *n, const MKL_Complex16 *a, const MKL_INT *lda, const double *anorm, double *rcond, MKL_Complex16 *work, double *rwork, MKL_INT *info);
#define zpocon zpocon_
#define ZPOCON zpocon_
void spocon_(const char *uplo, const MKL_INT *n, const float *a, const MKL_INT *lda, const float *anorm, float *rcond, float *work, MKL_INT *iwork, MKL_INT *info);
#define spocon spocon_
#define SPOCON spocon_
void dpocon_(const char *uplo, const MKL_INT *n, const double *a, const MKL_INT *lda, const double *anorm, double *rcond, double *work, MKL_INT *iwork, MKL_INT *info);
#define dpocon dpocon_
#define DPOCON dpocon_
void sposv_(const char *uplo, const MKL_INT *n, const MKL_INT *nrhs, float *a, const MKL_INT *lda, float *b, const MKL_INT *ldb, MKL_INT *info);
#define sposv sposv_
#define SPOSV sposv_
void dposv_(const char *uplo, const MKL_INT *n, const MKL_INT *nrhs, double *a, const MKL_INT *lda, double *b, const MKL_INT *ldb, MKL_INT *info);
#define dposv dposv_
#define DPOSV dposv_
void cposv_(const char *uplo, const MKL_INT *n, const MKL_INT *nrhs, MKL_Complex8 *a, const MKL_INT *lda, MKL_Complex8 *b, const MKL_INT *ldb, MKL_INT *info);
#define cposv cposv_
#define CPOSV cposv_
void zposv_(const char *uplo, const MKL_INT *n, const MKL_INT *nrhs, MKL_Complex16 *a, const MKL_INT *lda, MKL_Complex16 *b, const MKL_INT *ldb, MKL_INT *info);
#define zposv zposv_
#define ZPOSV zposv_
void spotrf_(const char *uplo, const MKL_INT *n, float *a, const MKL_INT *lda, MKL_INT *info);
#define spotrf spotrf_
#define SPOTRF spotrf_
void dpotrf_(const char *uplo, const MKL_INT *n, double *a, const MKL_INT *lda, MKL_INT *info);
#define dpotrf dpotrf_
#define DPOTRF dpotrf_
void cpotrf_(const char *uplo, const MKL_INT *n, MKL_Complex8 *a, const MKL_INT *lda, MKL_INT *info);
#define cpotrf cpotrf_
#define CPOTRF cpotrf_
void zpotrf_(const char *uplo, const MKL_INT *n, MKL_Complex16 *a, const MKL_INT *lda, MKL_INT *info);
#define zpotrf zpotrf_
#define ZPOTRF zpotrf_
void spotri_(const char *uplo, const MKL_INT *n, float *a, const MKL_INT *lda, MKL_INT *info);
#define spotri spotri_
#define SPOTRI spotri_
void dpotri_(const char *uplo, const MKL_INT *n, double *a, const MKL_INT *lda, MKL_INT *info);
#define dpotri dpotri_
#define DPOTRI dpotri_
void cpotri_(const char *uplo, const MKL_INT *n, MKL_Complex8 *a, const MKL_INT *lda, MKL_INT *info);
#define cpotri cpotri_
#define CPOTRI cpotri_
void zpotri_(const char *uplo, const MKL_INT *n, MKL_Complex16 *a, const MKL_INT *lda, MKL_INT *info);
#define zpotri zpotri_
#define ZPOTRI zpotri_
void spotrs_(const char *uplo, const MKL_INT *n, const MKL_INT *nrhs, const float *a, const MKL_INT *lda, float *b, const MKL_INT *ldb, MKL_INT *info);
#define spotrs spotrs_
#define SPOTRS spotrs_
void dpotrs_(const char *uplo, const MKL_INT *n, const MKL_INT *nrhs, const double *a, const MKL_INT *lda, double *b, const MKL_INT *ldb, MKL_INT *info);
#define dpotrs dpotrs_
#define DPOTRS dpotrs_
void cpotrs_(const char *uplo, const MKL_INT *n, const MKL_INT *nrhs, const MKL_Complex8 *a, const MKL_INT *lda, MKL_Complex8 *b, const MKL_INT *ldb, MKL_INT *info);
#define cpotrs cpotrs_
#define CPOTRS cpotrs_
void zpotrs_(const char *uplo, const MKL_INT *n, const MKL_INT *nrhs, const MKL_Complex16 *a, const MKL_INT *lda, MKL_Complex16 *b, const MKL_INT *ldb, MKL_INT *info);
#define zpotrs zpotrs_
#define ZPOTRS zpotrs_
void csycon_(const char *uplo, const MKL_INT *n, const MKL_Complex8 *a, const MKL_INT *lda, const MKL_INT *ipiv, const float *anorm, float *rcond, MKL_Complex8 *work, MKL_INT *info);
#define csycon csycon_
#define CSYCON csycon_
void zsycon_(const char *uplo, const MKL_INT *n, const MKL_Complex16 *a, const MKL_INT *lda, const MKL_INT *ipiv, const double *anorm, double *rcond, MKL_Complex16 *work, MKL_INT *info);
#define zsycon zsycon_
#define ZSYCON zsycon_
void ssycon_(const char *uplo, const MKL_INT *n, const float *a, const MKL_INT *lda, const MKL_INT *ipiv, const float *anorm, float *rcond, float *work, MKL_INT *iwork, MKL_INT *info);
#define ssycon ssycon_
#define SSYCON ssycon_
void dsycon_(const char *uplo, const MKL_INT *n, const double *a, const MKL_INT *lda, const MKL_INT *ipiv, const double *anorm, double *rcond, double *work, MKL_INT *iwork, MKL_INT *info);
#define dsycon dsycon_
#define DSYCON dsycon_
void ssyev_(const char *jobz, const char *uplo, const MKL_INT *n, float *a, const MKL_INT *lda, float *w, float *work, const MKL_INT *lwork, MKL_INT *info);
#define ssyev ssyev_
#define SSYEV ssyev_
void dsyev_(const char *jobz, const char *uplo, const MKL_INT *n, double *a, const MKL_INT *lda, double *w, double *work, const MKL_INT *lwork, MKL_INT *info);
#define dsyev dsyev_
#define DSYEV dsyev_
void ssyevd_(const char *jobz, const char *uplo, const MKL_INT *n, float *a, const MKL_INT *lda, float *w, float *work, const MKL_INT *lwork, MKL_INT *iwork, const MKL_INT *liwork, MKL_INT *info);
#define ssyevd ssyevd_
#define SSYEVD ssyevd_
void dsyevd_(const char *jobz, const char *uplo, const MKL_INT *n, double *a, const MKL_INT *lda, double *w, double *work, const MKL_INT *lwork, MKL_INT *iwork, const MKL_INT *liwork, MKL_INT *info);
#define dsyevd dsyevd_
#define DSYEVD dsyevd_
void ssyevr_(const char *jobz, const char *range, const char *uplo, const MKL_INT *n, float *a, const MKL_INT *lda, const float *vl, const float *vu, const MKL_INT *il, const MKL_INT *iu, const float *abstol, MKL_INT *m, float *w, float *z, const MKL_INT *ldz, MKL_INT *isuppz, float *work, const MKL_INT *lwork, MKL_INT *iwork, const MKL_INT *liwork, MKL_INT *info);
#define ssyevr ssyevr_
#define SSYEVR ssyevr_
void dsyevr_(const char *jobz, const char *range, const char *uplo, const MKL_INT *n, double *a, const MKL_INT *lda, const double *vl, const double *vu, const MKL_INT *il, const MKL_INT *iu, const double *abstol, MKL_INT *m, double *w, double *z, const MKL_INT *ldz, MKL_INT *isuppz, double *work, const MKL_INT *lwork, MKL_INT *iwork, const MKL_INT *liwork, MKL_INT *info);
#define dsyevr dsyevr_
#define DSYEVR dsyevr_
void ssyevx_(const char *jobz, const char *range, const char *uplo, const MKL_INT *n, float *a, const MKL_INT *lda, const float *vl, const float *vu, const MKL_INT *il, const MKL_INT *iu, const float *abstol, MKL_INT *m, float *w, float *z, const MKL_INT *ldz, float *work, const MKL_INT *lwork, MKL_INT *iwork, MKL_INT *ifail, MKL_INT *info);
#define ssyevx ssyevx_
#define SSYEVX ssyevx_
void dsyevx_(const char *jobz, const char *range, const char *uplo, const MKL_INT *n, double *a, const MKL_INT *lda, const double *vl, const double *vu, const MKL_INT *il, const MKL_INT *iu, const double *abstol, MKL_INT *m, double *w, double *z, const MKL_INT *ldz, double *work, const MKL_INT *lwork, MKL_INT *iwork, MKL_INT *ifail, MKL_INT *info);
#define dsyevx dsyevx_
#define DSYEVX dsyevx_
void ssygv_(const MKL_INT *itype, const char *jobz, const char *uplo, const MKL_INT *n, float *a, const MKL_INT *lda, float *b, const MKL_INT *ldb, float *w, float *work, const MKL_INT *lwork, MKL_INT *info);
#define ssygv ssygv_
#define SSYGV ssygv_
void dsygv_(const MKL_INT *itype, const char *jobz, const char *uplo, const MKL_INT *n, double *a, const MKL_INT *lda, double *b, const MKL_INT *ldb, double *w, double *work, const MKL_INT *lwork, MKL_INT *info);
#define dsygv dsygv_
#define DSYGV dsygv_
void ssygvd_(const MKL_INT *itype, const char *jobz, const char *uplo, const MKL_INT *n, float *a, const MKL_INT *lda, float *b, const MKL_INT *ldb, float *w, float *work, const MKL_INT *lwork, MKL_INT *iwork, const MKL_INT *liwork, MKL_INT *info);
#define ssygvd ssygvd_
#define SSYGVD ssygvd_
void dsygvd_(const MKL_INT *itype, const char *jobz, const char *uplo, const MKL_INT *n, double *a, const MKL_INT *lda, double *b, const MKL_INT *ldb, double *w, double *work, const MKL_INT *lwork, MKL_INT *iwork, const MKL_INT *liwork, MKL_INT *info);
#define dsygvd dsygvd_
#define DSYGVD dsygvd_
void ssygvx_(const MKL_INT *itype, const char *jobz, const char *range, const char *uplo, const MKL_INT *n, float *a, const MKL_INT *lda, float *b, const MKL_INT *ldb, const float *vl, const float *vu, const MKL_INT *il, const MKL_INT *iu, const float *abstol, MKL_INT *m, float *w, float *z, const MKL_INT *ldz, float *work, const MKL_INT *lwork, MKL_INT *iwork, MKL_INT *ifail, MKL_INT *info);
#define ssygvx ssygvx_
#define SSYGVX ssygvx_
void dsygvx_(const MKL_INT *itype, const char *jobz, const char *range, const char *uplo, const MKL_INT *n, double *a, const MKL_INT *lda, double *b, const MKL_INT *ldb, const double *vl, const double *vu, const MKL_INT *il, const MKL_INT *iu, const double *abstol, MKL_INT *m, double *w, double *z, const MKL_INT *ldz, double *work, const MKL_INT *lwork, MKL_INT *iwork, MKL_INT *ifail, MKL_INT *info);
#define dsygvx dsygvx_
#define DSYGVX dsygvx_
void ssysv_(const char *uplo, const MKL_INT *n, const MKL_INT *nrhs, float *a, const MKL_INT *lda, MKL_INT *ipiv, float *b, const MKL_INT *ldb, float *work, const MKL_INT *lwork, MKL_INT *info);
#define ssysv ssysv_
#define SSYSV ssysv_
void dsysv_(const char *uplo, const MKL_INT *n, const MKL_INT *nrhs, double *a, const MKL_INT *lda, MKL_INT *ipiv, double *b, const MKL_INT *ldb, double *work, const MKL_INT *lwork, MKL_INT *info);
#define dsysv dsysv_
#define DSYSV dsysv_
void csysv_(const char *uplo, const MKL_INT *n, const MKL_INT *nrhs, MKL_Complex8 *a, const MKL_INT *lda, MKL_INT *ipiv, MKL_Complex8 *b, const MKL_INT *ldb, MKL_Complex8 *work, const MKL_INT *lwork, MKL_INT *info);
#define csysv csysv_
#define CSYSV csysv_
void zsysv_(const char *uplo, const MKL_INT *n, const MKL_INT *nrhs, MKL_Complex16 *a, const MKL_INT *lda, MKL_INT *ipiv, MKL_Complex16 *b, const MKL_INT *ldb, MKL_Complex16 *work, const MKL_INT *lwork, MKL_INT *info);
#define zsysv zsysv_
#define ZSYSV zsysv_
void ssytrf_(const char *uplo, const MKL_INT *n, float *a, const MKL_INT *lda, MKL_INT *ipiv, float *work, const MKL_INT *lwork, MKL_INT *info);
#define ssytrf ssytrf_
#define SSYTRF ssytrf_
void dsytrf_(const char *uplo, const MKL_INT *n, double *a, const MKL_INT *lda, MKL_INT *ipiv, double *work, const MKL_INT *lwork, MKL_INT *info);
#define dsytrf dsytrf_
#define DSYTRF dsytrf_
void csytrf_(const char *uplo, const MKL_INT *n, MKL_Complex8 *a, const MKL_INT *lda, MKL_INT *ipiv, MKL_Complex8 *work, const MKL_INT *lwork, MKL_INT *info);
#define csytrf csytrf_
#define CSYTRF csytrf_
void zsytrf_(const char *uplo, const MKL_INT *n, MKL_Complex16 *a, const MKL_INT *lda, MKL_INT *ipiv, MKL_Complex16 *work, const MKL_INT *lwork, MKL_INT *info);
#define zsytrf zsytrf_
#define ZSYTRF zsytrf_
void ssytri_(const char *uplo, const MKL_INT *n, float *a, const MKL_INT *lda, const MKL_INT *ipiv, float *work, MKL_INT *info);
#define ssytri ssytri_
#define SSYTRI ssytri_
void dsytri_(const char *uplo, const MKL_INT *n, double *a, const MKL_INT *lda, const MKL_INT *ipiv, double *work, MKL_INT *info);
#define dsytri dsytri_
#define DSYTRI dsytri_
void csytri_(const char *uplo, const MKL_INT *n, MKL_Complex8 *a, const MKL_INT *lda, const MKL_INT *ipiv, MKL_Complex8 *work, MKL_INT *info);
#define csytri csytri_
#define CSYTRI csytri_
void zsytri_(const char *uplo, const MKL_INT *n, MKL_Complex16 *a, const MKL_INT *lda, const MKL_INT *ipiv, MKL_Complex16 *work, MKL_INT *info);
#define zsytri zsytri_
#define ZSYTRI zsytri_
void ssytrs_(const char *uplo, const MKL_INT *n, const MKL_INT *nrhs, const float *a, const MKL_INT *lda, const MKL_INT *ipiv, float *b, const MKL_INT *ldb, MKL_INT *info);
#define ssytrs ssytrs_
#define SSYTRS ssytrs_
void dsytrs_(const char *uplo, const MKL_INT *n, const MKL_INT *nrhs, const double *a, const MKL_INT *lda, const MKL_INT *ipiv, double *b, const MKL_INT *ldb, MKL_INT *info);
#define dsytrs dsytrs_
#define DSYTRS dsytrs_
void csytrs_(const char *uplo, const MKL_INT *n, const MKL_INT *nrhs, const MKL_Complex8 *a, const MKL_INT *lda, const MKL_INT *ipiv, MKL_Complex8 *b, const MKL_INT *ldb, MKL_INT *info);
#define csytrs csytrs_
#define CSYTRS csytrs_
void zsytrs_(const char *uplo, const MKL_INT *n, const MKL_INT *nrhs, const MKL_Complex16 *a, const MKL_INT *lda, const MKL_INT *ipiv, MKL_Complex16 *b, const MKL_INT *ldb, MKL_INT *info);
#define zsytrs zsytrs_
#define ZSYTRS zsytrs_
void strcon_(const char *norm, const char *uplo, const char *diag, const MKL_INT *n, const float *a, const MKL_INT *lda, float *rcond, float *work, MKL_INT *iwork, MKL_INT *info);
#define strcon strcon_
#define STRCON strcon_
void dtrcon_(const char *norm, const char *uplo, const char *diag, const MKL_INT *n, const double *a, const MKL_INT *lda, double *rcond, double *work, MKL_INT *iwork, MKL_INT *info);
#define dtrcon dtrcon_
#define DTRCON dtrcon_
void ctrcon_(const char *norm, const char *uplo, const char *diag, const MKL_INT *n, const MKL_Complex8 *a, const MKL_INT *lda, float *rcond, MKL_Complex8 *work, float *rwork, MKL_INT *info);
#define ctrcon ctrcon_
#define CTRCON ctrcon_
void ztrcon_(const char *norm, const char *uplo, const char *diag, const MKL_INT *n, const MKL_Complex16 *a, const MKL_INT *lda, double *rcond, MKL_Complex16 *work, double *rwork, MKL_INT *info);
#define ztrcon ztrcon_
#define ZTRCON ztrcon_
void strsyl_(const char *trana, const char *tranb, const MKL_INT *isgn, const MKL_INT *m, const MKL_INT *n, const float *a, const MKL_INT *lda, const float *b, const MKL_INT *ldb, float *c, const MKL_INT *ldc, float *scale, MKL_INT *info);
#define strsyl strsyl_
#define STRSYL strsyl_
void dtrsyl_(const char *trana, const char *tranb, const MKL_INT *isgn, const MKL_INT *m, const MKL_INT *n, const double *a, const MKL_INT *lda, const double *b, const MKL_INT *ldb, double *c, const MKL_INT *ldc, double *scale, MKL_INT *info);
#define dtrsyl dtrsyl_
#define DTRSYL dtrsyl_
void ctrsyl_(const char *trana, const char *tranb, const MKL_INT *isgn, const MKL_INT *m, const MKL_INT *n, const MKL_Complex8 *a, const MKL_INT *lda, const MKL_Complex8 *b, const MKL_INT *ldb, MKL_Complex8 *c, const MKL_INT *ldc, float *scale, MKL_INT *info);
#define ctrsyl ctrsyl_
#define CTRSYL ctrsyl_
void ztrsyl_(const char *trana, const char *tranb, const MKL_INT *isgn, const MKL_INT *m, const MKL_INT *n, const MKL_Complex16 *a, const MKL_INT *lda, const MKL_Complex16 *b, const MKL_INT *ldb, MKL_Complex16 *c, const MKL_INT *ldc, double *scale, MKL_INT *info);
#define ztrsyl ztrsyl_
#define ZTRSYL ztrsyl_
void strtri_(const char *uplo, const char *diag, const MKL_INT *n, float *a, const MKL_INT *lda, MKL_INT *info);
#define strtri strtri_
#define STRTRI strtri_
void dtrtri_(const char *uplo, const char *diag, const MKL_INT *n, double *a, const MKL_INT *lda, MKL_INT *info);
#define dtrtri dtrtri_
#define DTRTRI dtrtri_
void ctrtri_(const char *uplo, const char *diag, const MKL_INT *n, MKL_Complex8 *a, const MKL_INT *lda, MKL_INT *info);
#define ctrtri ctrtri_
#define CTRTRI ctrtri_
void ztrtri_(const char *uplo, const char *diag, const MKL_INT *n, MKL_Complex16 *a, const MKL_INT *lda, MKL_INT *info);
#define ztrtri ztrtri_
#define ZTRTRI ztrtri_
void strtrs_(const char *uplo, const char *trans, const char *diag, const MKL_INT *n, const MKL_INT *nrhs, const float *a, const MKL_INT *lda, float *b, const MKL_INT *ldb, MKL_INT *info);
#define strtrs strtrs_
#define STRTRS strtrs_
void dtrtrs_(const char *uplo, const char *trans, const char *diag, const MKL_INT *n, const MKL_INT *nrhs, const double *a, const MKL_INT *lda, double *b, const MKL_INT *ldb, MKL_INT *info);
#define dtrtrs dtrtrs_
#define DTRTRS dtrtrs_
void ctrtrs_(const char *uplo, const char *trans, const char *diag, const MKL_INT *n, const MKL_INT *nrhs, const MKL_Complex8 *a, const MKL_INT *lda, MKL_Complex8 *b, const MKL_INT *ldb, MKL_INT *info);
#define ctrtrs ctrtrs_
#define CTRTRS ctrtrs_
void ztrtrs_(const char *uplo, const char *trans, const char *diag, const MKL_INT *n, const MKL_INT *nrhs, const MKL_Complex16 *a, const MKL_INT *lda, MKL_Complex16 *b, const MKL_INT *ldb, MKL_INT *info);
#define ztrtrs ztrtrs_
#define ZTRTRS ztrtrs_
void cunglq_(const MKL_INT *m, const MKL_INT *n, const MKL_INT *k, MKL_Complex8 *a, const MKL_INT *lda, const MKL_Complex8 *tau, MKL_Complex8 *work, const MKL_INT *lwork, MKL_INT *info);
#define cunglq cunglq_
#define CUNGLQ cunglq_
void zunglq_(const MKL_INT *m, const MKL_INT *n, const MKL_INT *k, MKL_Complex16 *a, const MKL_INT *lda, const MKL_Complex16 *tau, MKL_Complex16 *work, const MKL_INT *lwork, MKL_INT *info);
#define zunglq zunglq_
#define ZUNGLQ zunglq_
void cungqr_(const MKL_INT *m, const MKL_INT *n, const MKL_INT *k, MKL_Complex8 *a, const MKL_INT *lda, const MKL_Complex8 *tau, MKL_Complex8 *work, const MKL_INT *lwork, MKL_INT *info);
#define cungqr cungqr_
#define CUNGQR cungqr_
void zungqr_(const MKL_INT *m, const MKL_INT *n, const MKL_INT *k, MKL_Complex16 *a, const MKL_INT *lda, const MKL_Complex16 *tau, MKL_Complex16 *work, const MKL_INT *lwork, MKL_INT *info);
#define zungqr zungqr_
#define ZUNGQR zungqr_
void cunmlq_(const char *side, const char *trans, const MKL_INT *m, const MKL_INT *n, const MKL_INT *k, const MKL_Complex8 *a, const MKL_INT *lda, const MKL_Complex8 *tau, MKL_Complex8 *c, const MKL_INT *ldc, MKL_Complex8 *work, const MKL_INT *lwork, MKL_INT *info);
#define cunmlq cunmlq_
#define CUNMLQ cunmlq_
void zunmlq_(const char *side, const char *trans, const MKL_INT *m, const MKL_INT *n, const MKL_INT *k, const MKL_Complex16 *a, const MKL_INT *lda, const MKL_Complex16 *tau, MKL_Complex16 *c, const MKL_INT *ldc, MKL_Complex16 *work, const MKL_INT *lwork, MKL_INT *info);
#define zunmlq zunmlq_
#define ZUNMLQ zunmlq_
void cunmqr_(const char *side, const char *trans, const MKL_INT *m, const MKL_INT *n, const MKL_INT *k, const MKL_Complex8 *a, const MKL_INT *lda, const MKL_Complex8 *tau, MKL_Complex8 *c, const MKL_INT *ldc, MKL_Complex8 *work, const MKL_INT *lwork, MKL_INT *info);
#define cunmqr cunmqr_
#define CUNMQR cunmqr_
void zunmqr_(const char *side, const char *trans, const MKL_INT *m, const MKL_INT *n, const MKL_INT *k, const MKL_Complex16 *a, const MKL_INT *lda, const MKL_Complex16 *tau, MKL_Complex16 *c, const MKL_INT *ldc, MKL_Complex16 *work, const MKL_INT *lwork, MKL_INT *info);
#define zunmqr zunmqr_
#define ZUNMQR zunmqr_

#ifdef __cplusplus
}
#endif

#endif
