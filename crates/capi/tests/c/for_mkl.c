// A program for oneMKL, which builds against the real headers too.
#include <math.h>
#include <mkl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
    const MKL_INT n = 2;
    double a[] = {1, 2}, b[] = {3, 4, 5, 6}, *c = mkl_malloc(n * sizeof *c, 256);
    mkl_set_num_threads(1);
    if (mkl_verbose(1) != 1 || mkl_get_max_threads() != 1 || (uintptr_t)c % 256) return 1;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, 1, n, n, 1, a, n, b, n, 0, c, n);
    mkl_verbose(0);
    const double start = dsecnd(), one = 1, zero = 0, *left = b, *right = b;
    double square[4], same[4], x[] = {7, 11}, *out = same;
    MKL_INT pivots[2], info, groups = 1;
    const CBLAS_TRANSPOSE plain = CblasNoTrans;
    dgemm("N", "N", &n, &n, &n, &one, b, &n, b, &n, &zero, square, &n);
    cblas_dgemm_batch(CblasColMajor, &plain, &plain, &n, &n, &n, &one, &left, &n, &right, &n, &zero, &out, &n, 1, &groups);
    cblas_dgemm_batch_strided(CblasColMajor, plain, plain, n, n, n, 1, b, n, 4, b, n, 4, 1, same, n, 4, 1);
    cblas_daxpby(4, 2, square, 1, -1, same, 1);
    if (square[0] != 29 || cblas_dasum(4, same, 1) != 0) return 2;
    DGETRF(&n, &n, square, &n, pivots, &info);
    if (info || pivots[0] != 2 || dsecnd() < start) return 3;

    char line[400] = "";
    /* More changes of file than a process usually has descriptors. */
    for (int i = 0; i < 2000; i++)
        if (mkl_verbose_output_file("/dev/null")) return 7;
    if (mkl_verbose_output_file("/dev/null/log") != 1 || mkl_verbose_output_file(argv[argc - 1]) || mkl_verbose(1) != 1) return 4;
    if (LAPACKE_dgesv(LAPACK_ROW_MAJOR, n, 1, b, n, pivots, x, 1) || fabs(x[0] - 1) + fabs(x[1] - 1) > 1e-14) return 5;
    mkl_verbose(0);
    FILE *log = fopen(argv[argc - 1], "r");
    while (fgets(line, sizeof line, log) && !strstr(line, "DGESV")) {}
    if (fclose(log) || !strstr(line, "DGESV")) return 6;
    printf("sum %g\n", cblas_dasum(n, c, 1));
    mkl_free(c);
}
