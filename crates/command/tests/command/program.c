// Prints 3 x 4, as its BLAS computes it, once or as often as its argument says.
#include <stdio.h>
#include <stdlib.h>

void dgemm_(char *, char *, int *, int *, int *, double *, double *, int *, double *, int *, double *, double *, int *);

int main(int count, char **arguments) {
    int one = 1;
    double alpha = 1, a = 3, b = 4, beta = 0, c = 0;
    for (int left = count > 1 ? atoi(arguments[1]) : 1; left > 0; left--)
        dgemm_("N", "T", &one, &one, &one, &alpha, &a, &one, &b, &one, &beta, &c, &one);
    printf("%g\n", c);
}
