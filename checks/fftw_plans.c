/* Runs seeded plans from each of FFTW's planners, and writes each whole output array. */
#include <fftw3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef SINGLE
#define X(name) fftwf_##name
typedef float real;
#else
#define X(name) fftw_##name
typedef double real;
#endif

enum { C2C, R2C, C2R, R2R, ROOM = 1 << 14 };

static unsigned below(unsigned bound) {
    static unsigned long long state = 1;
    state = state * 6364136223846793005ull + 1442695040888963407ull;
    return (unsigned)(state >> 33) % bound;
}

#define C(array) ((X(complex) *)(array))
/* Calls a planner of this kind. ARGS takes the input and the output. */
#define PLAN(prefix, suffix, ARGS, ...)                                                       \
    (kind == C2C   ? X(plan_##prefix##dft##suffix)(ARGS(C(in), C(out)), sign, flags)          \
     : kind == R2C ? X(plan_##prefix##dft_r2c##suffix)(ARGS(in, C(out)), flags)               \
     : kind == C2R ? X(plan_##prefix##dft_c2r##suffix)(ARGS(C(in), out), flags)               \
                   : X(plan_##prefix##r2r##suffix)(ARGS(in, out), __VA_ARGS__, flags))
#define ONE(i, o) n[0], i, o
#define TWO(i, o) n[0], n[1], i, o
#define THREE(i, o) n[0], n[1], n[2], i, o
#define ANY(i, o) rank, n, i, o
#define MANY(i, o) rank, n, 3, i, embeds[0], stride, dist[0], o, embeds[1], stride, dist[1]
#define GURU(i, o) rank, dims, 2, dims + rank, i, o
#define GURU64(i, o) rank, wide, 2, wide + rank, i, o

static void one_plan(real *first, real *second) {
    int kind = below(4), planner = below(5), rank = 1 + below(4), sign = below(2) ? 1 : -1, in_place = below(2);
    int n[4], padded[2][4], stride = 1, dist[2] = {1, 1}, *embeds[2] = {NULL, NULL};
    unsigned flags = FFTW_ESTIMATE | FFTW_UNALIGNED;
    X(r2r_kind) kinds[4];
    X(iodim) dims[6];
    X(iodim64) wide[6];
    for (int at = 0; at < rank; at++) {
        n[at] = 2 + below(rank == 1 ? 150 : rank == 2 ? 12 : 3);
        kinds[at] = (X(r2r_kind))(FFTW_REDFT00 + below(8));
        padded[0][at] = padded[1][at] = n[at];
    }
    int last = rank - 1, is_real = kind == R2C || kind == C2R, spectrum = kind == R2C;
    if (is_real) padded[spectrum][last] = n[last] / 2 + 1;
    if (is_real && in_place) padded[!spectrum][last] = 2 * (n[last] / 2 + 1);
    if (planner == 2 && !in_place && below(2)) {
        stride = 2, embeds[0] = padded[0], embeds[1] = padded[1];
        padded[0][last] += 1, padded[1][last] += 2;
    }
    int steps[2] = {stride, stride};
    for (int at = last; at >= 0; at--) {
        dims[at].n = n[at], dims[at].is = steps[0], dims[at].os = steps[1];
        dist[0] = steps[0] *= padded[0][at], dist[1] = steps[1] *= padded[1][at];
    }
    /* One loop of a guru plan runs backwards. */
    dims[rank].n = 2, dims[rank].is = -dist[0], dims[rank].os = -dist[1];
    dims[rank + 1].n = 2, dims[rank + 1].is = 2 * dist[0], dims[rank + 1].os = 2 * dist[1];
    for (int at = 0; at < rank + 2; at++) wide[at].n = dims[at].n, wide[at].is = dims[at].is, wide[at].os = dims[at].os;

    real *in = first + ROOM / 4, *out = in_place ? in : second + ROOM / 4;
    X(plan) plan = planner == 0 && rank == 1   ? PLAN(, _1d, ONE, kinds[0])
                   : planner == 0 && rank == 2 ? PLAN(, _2d, TWO, kinds[0], kinds[1])
                   : planner == 0 && rank == 3 ? PLAN(, _3d, THREE, kinds[0], kinds[1], kinds[2])
                   : planner < 2               ? PLAN(, , ANY, kinds)
                   : planner == 2              ? PLAN(many_, , MANY, kinds)
                   : planner == 3              ? PLAN(guru_, , GURU, kinds)
                                               : PLAN(guru64_, , GURU64, kinds);
    if (!plan) exit(1);
    for (int at = 0; at < ROOM; at++) first[at] = (real)below(2001) / 1000 - 1, second[at] = 0;
    if (below(2)) {
        X(execute)(plan);
    } else {
        in += 2, out += 2;
        if (kind == C2C) X(execute_dft)(plan, C(in), C(out));
        if (kind == R2C) X(execute_dft_r2c)(plan, in, C(out));
        if (kind == C2R) X(execute_dft_c2r)(plan, C(in), out);
        if (kind == R2R) X(execute_r2r)(plan, in, out);
    }
    /* What is left in the padding of a real row is not defined. */
    for (int row = -ROOM / 4 / padded[1][last]; kind == C2R && in_place && row < ROOM / 2 / padded[1][last]; row++)
        for (int at = n[last]; at < padded[1][last]; at++) out[row * padded[1][last] + at] = 0;
    fwrite(in_place ? first : second, sizeof(real), ROOM, stdout);
#ifndef VITRUM_COMPAT_FFTW3_H
    /* Whatever else takes a plan must go on working. */
    if (X(estimate_cost)(plan) < 0) exit(2);
#endif
    X(destroy_plan)(plan);
}

int main(int argc, char **argv) {
    real *first = X(alloc_real)(ROOM), *second = X(alloc_real)(ROOM);
    for (int left = atoi(argv[argc - 1]); left; left--) one_plan(first, second);
#ifndef VITRUM_COMPAT_FFTW3_H
    X(plan) hartley = X(plan_r2r_1d)(8, first, second, FFTW_DHT, FFTW_ESTIMATE);
    X(execute)(hartley);
    X(destroy_plan)(hartley);
#endif
    X(free)(first), X(free)(second);
    X(cleanup)();
}
