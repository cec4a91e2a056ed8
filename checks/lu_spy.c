// Preloaded into a ScaLAPACK program, writes a line for each LU: its size, its grid, and a digest of
// every bit of this rank's part of the factors. The tester itself prints only rounded residuals.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

typedef void Factor(int *, int *, double *, int *, int *, int *, int *, int *);

void pdgetrf_(int *m, int *n, double *a, int *ia, int *ja, int *desc, int *ipiv, int *info) {
    ((Factor *)dlsym(RTLD_NEXT, "pdgetrf_"))(m, n, a, ia, ja, desc, ipiv, info);
    void (*gridinfo)(int *, int *, int *, int *, int *) = dlsym(RTLD_DEFAULT, "blacs_gridinfo_");
    int (*numroc)(int *, int *, int *, int *, int *) = dlsym(RTLD_DEFAULT, "numroc_");
    int rows, cols, row, col;
    gridinfo(&desc[1], &rows, &cols, &row, &col);
    int height = numroc(m, &desc[4], &row, &desc[6], &rows), width = numroc(n, &desc[5], &col, &desc[7], &cols);
    unsigned long digest = 0;
    for (int j = 0; j < width; j++)
        for (int i = 0; i < 8 * height; i++) digest = digest * 1099511628211 + ((unsigned char *)(a + j * desc[8]))[i];

    static FILE *file;
    char name[32];
    snprintf(name, sizeof name, "factors%s", getenv("OMPI_COMM_WORLD_RANK"));
    file = file ? file : fopen(name, "w");
    fprintf(file, "%d %d %d %d %d %d: %lx\n", *m, *n, rows, cols, row, col, digest);
    fflush(file);
}
