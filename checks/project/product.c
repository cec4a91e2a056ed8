#include <stdio.h>
#include <vitrum_cblas.h>

int main(void) {
    double a[] = {1, 2}, b[] = {3, 4, 5, 6}, c[2];
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, 1, 2, 2, 1, a, 2, b, 2, 0, c, 2);
    printf("%g %g\n", c[0], c[1]);
}
