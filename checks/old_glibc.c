// As many products as the argument says, on a BLAS that is linked, or with PLUGIN on one that is loaded later.
#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <stdio.h>
#include <stdlib.h>

typedef void Gemm(char *, char *, int *, int *, int *, double *, double *, int *, double *, int *, double *,
                  double *, int *);
Gemm dgemm_;

enum { N = 300 };
static double a[N * N], c[N * N];

int main(int count, char **words) {
#ifdef PLUGIN
    Gemm *gemm = dlsym(dlopen("./blas.so", RTLD_NOW), "dgemm_");
#else
    Gemm *gemm = dgemm_;
#endif
    int n = N;
    double one = 1, zero = 0;
    for (int i = 0; i < N * N; i++) a[i] = 1;
    for (int left = atoi(words[count - 1]); left > 0; left--)
        gemm("N", "N", &n, &n, &n, &one, a, &n, a, &n, &zero, c, &n);
    printf("%g on glibc %s\n", c[N * N - 1], gnu_get_libc_version());
}
