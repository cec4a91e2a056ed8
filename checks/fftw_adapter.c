// FFTW's one-dimensional complex interface over vitrum_fft_*, for benchmarks written against FFTW.
// docs/performance.md says how to build it.
#include <stdio.h>
#include <stdlib.h>

#include "vitrum_fft.h"

struct bound_plan {
    vitrum_fft_plan_t plan;
    vitrum_status_t (*transform)(vitrum_fft_plan_t, const void *, void *);
    void *in, *out;
};

struct bound_plan *fftw_plan_dft_1d(int n, void *in, void *out, int sign, unsigned flags) {
    (void)flags;
    int64_t length = n;
    struct bound_plan *bound = malloc(sizeof *bound);
    if (!bound) return NULL;
    *bound = (struct bound_plan){NULL, sign < 0 ? vitrum_fft_forward : vitrum_fft_inverse, in, out};
    if (vitrum_fft_create(&bound->plan, vitrum_fft_complex_f64, 1, &length, 1, NULL, NULL)) {
        free(bound);
        return NULL;
    }
    return bound;
}

void fftw_execute(const struct bound_plan *bound) {
    if (bound->transform(bound->plan, bound->in, bound->out))
        fprintf(stderr, "fftw_execute: %s\n", vitrum_last_error());
}

void fftw_destroy_plan(struct bound_plan *bound) {
    if (bound) vitrum_fft_destroy(bound->plan);
    free(bound);
}
