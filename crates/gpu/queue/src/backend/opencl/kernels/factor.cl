// LU and Cholesky, with LAPACK's conventions. A panel is the columns from `first` up to `end`, and
// one work-group factorizes it, so that barriers are all the ordering that it needs.

#define ME ((int)get_local_id(0))
#define SHARE(i, from, to) for (long i = (from) + ME; i < (to); i += GROUP)
#define MEET() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

// Also swaps whole rows, and solves for the rows of U to the panel's right.
KERNEL lu_panel(int m, int n, int first, int end, MATRIX(real, a), global int *info,
                global int *pivots) {
    local real sizes[GROUP];
    local int rows[GROUP];
    local int chosen;
    if (ME == 0 && first == 0) *info = 0;

    for (int j = first; j < end; j++) {
        real largest = -1;
        int row = j;
        SHARE(i, j, m) {
            real size = fabs(AT(a, i, j));
            if (size > largest) largest = size, row = i;
        }
        sizes[ME] = largest, rows[ME] = row;
        MEET();
        if (ME == 0) {
            // Among equals the first row wins.
            for (int other = 1; other < GROUP; other++)
                if (sizes[other] > largest || (sizes[other] == largest && rows[other] < row))
                    largest = sizes[other], row = rows[other];
            chosen = row, pivots[j] = row + 1;
            if (AT(a, row, j) == 0 && *info == 0) *info = j + 1;
        }
        MEET();
        SHARE(col, 0, n) {
            real upper = AT(a, j, col);
            AT(a, j, col) = AT(a, chosen, col);
            AT(a, chosen, col) = upper;
        }
        MEET();
        SHARE(i, j + 1, m) {
            real pivot = AT(a, j, j), factor = pivot == 0 ? AT(a, i, j) : AT(a, i, j) / pivot;
            AT(a, i, j) = factor;
            for (int col = j + 1; col < end; col++) AT(a, i, col) -= factor * AT(a, j, col);
        }
        MEET();
    }

    SHARE(col, end, n)
        for (int i = first + 1; i < end; i++) {
            real x = AT(a, i, col);
            for (int p = first; p < i; p++) x -= AT(a, i, p) * AT(a, p, col);
            AT(a, i, col) = x;
        }
}

// After a failure the work goes on, on values that mean nothing, and `info` keeps the first.
KERNEL cholesky_panel(int m, int n, int first, int end, MATRIX(real, a), global int *info) {
    local real diagonal;
    if (ME == 0 && first == 0) *info = 0;

    for (int j = first; j < end; j++) {
        SHARE(i, j, n) {
            real x = AT(a, i, j);
            for (int p = first; p < j; p++) x -= AT(a, i, p) * AT(a, j, p);
            if (i == j) {
                if (!(x > 0) && *info == 0) *info = j + 1;
                diagonal = x = sqrt(x);
            }
            AT(a, i, j) = x;
        }
        MEET();
        SHARE(i, j + 1, n) AT(a, i, j) /= diagonal;
        MEET();
    }
}

enum { CHOLESKY, LU, LU_TRANSPOSED };

// Pivots come from the caller's buffer, so one that is out of range must not be followed.
void swap_rows(global real *x, int n, global const int *pivots, int backwards) {
    for (int step = 0; step < n; step++) {
        int i = backwards ? n - 1 - step : step, other = pivots[i];
        if (other < 1 || other > n) continue;
        real kept = x[i];
        x[i] = x[other - 1];
        x[other - 1] = kept;
    }
}

// A work-group solves for one column of B: down the lower triangle, then up the upper one.
KERNEL solve(int n, int form, global const int *pivots, MATRIX(const real, a), MATRIX(real, b)) {
    global real *x = &AT(b, 0, (long)get_group_id(0));
    if (ME == 0 && form == LU) swap_rows(x, n, pivots, 0);
    MEET();
    for (int j = 0; j < n; j++) {
        if (ME == 0 && form != LU) x[j] /= AT(a, j, j);
        MEET();
        SHARE(i, j + 1, n) x[i] -= AT(a, i, j) * x[j];
        MEET();
    }
    for (int j = n - 1; j >= 0; j--) {
        if (ME == 0 && form != LU_TRANSPOSED) x[j] /= AT(a, j, j);
        MEET();
        SHARE(i, 0, j) x[i] -= (form == CHOLESKY ? AT(a, j, i) : AT(a, i, j)) * x[j];
        MEET();
    }
    if (ME == 0 && form == LU_TRANSPOSED) swap_rows(x, n, pivots, 1);
}
