/* Calls each kind of ScaLAPACK routine that oneMKL's verbose mode covers, on a grid of two by two. */
#include <mkl_blacs.h>
#include <mkl_scalapack.h>
#include <stdio.h>

enum { N = 32, BLOCK = 8, LOCAL = N / 2, ROOM = 1 << 15 };
static double a[LOCAL * LOCAL], vectors[LOCAL * LOCAL], values[N], work[ROOM];
static MKL_INT indices[ROOM], row, column;

static int global(int local, int place) { return (local / BLOCK * 2 + place) * BLOCK + local % BLOCK; }

static void fill(void) {
    for (int at = 0; at < LOCAL * LOCAL; at++) {
        int i = global(at % LOCAL, row), j = global(at / LOCAL, column);
        a[at] = 1. / (1 + i + j) + (i == j) * (1 + i);
    }
}

static int show(const double *x, MKL_INT info) {
    if (row == 0 && column == 0) printf("result %.17g\n", x[LOCAL - 1]);
    fill();
    return info != 0;
}

int main(void) {
    MKL_INT n = N, block = BLOCK, local = LOCAL, room = ROOM, zero = 0, one = 1, two = 2, none = -1;
    MKL_INT grid, rows, columns, layout[9], info, failures = 0;
    blacs_get(&none, &zero, &grid);
    blacs_gridinit(&grid, "R", &two, &two);
    blacs_gridinfo(&grid, &rows, &columns, &row, &column);
    descinit(layout, &n, &n, &block, &block, &zero, &zero, &grid, &local, &info);
    fill();
    pdpotrf("L", &n, a, &one, &one, layout, &info), failures += show(a, info);
    pdtrtri("L", "N", &n, a, &one, &one, layout, &info), failures += show(a, info);
    pdsyevd("V", "L", &n, a, &one, &one, layout, values, vectors, &one, &one, layout, work, &room, indices, &room, &info);
    failures += show(values, info);
    blacs_exit(&zero);
    return failures;
}
