// Prints 3 x 4, as its BLAS computes it.
#include <stdio.h>

void dgemm_(char *, char *, int *, int *, int *, double *, double *, int *, double *, int *, double *, double *, int *);

int main(void) {
    int one = 1;
    double alpha = 1, a = 3, b = 4, beta = 0, c = 0;
    dgemm_("N", "T", &one, &one, &one, &alpha, &a, &one, &b, &one, &beta, &c, &one);
    printf("%g\n", c);
}
