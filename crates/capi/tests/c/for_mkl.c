// A program for oneMKL, which builds against the real headers too.
#include <mkl.h>
#include <stdint.h>
#include <stdio.h>

int main(void) {
    const MKL_INT n = 2;
    double a[] = {1, 2}, b[] = {3, 4, 5, 6}, *c = mkl_malloc(n * sizeof *c, 256);
    mkl_set_num_threads(1);
    if (mkl_verbose(1) != 1 || mkl_get_max_threads() != 1 || (uintptr_t)c % 256) return 1;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, 1, n, n, 1, a, n, b, n, 0, c, n);
    mkl_verbose(0);
    printf("sum %g\n", cblas_dasum(n, c, 1));
    mkl_free(c);
}
