/* Discrete Fourier transforms: complex and real, of any length, in one to three dimensions.
 *
 * A forward transform takes a signal to its spectrum, with exp(-2 pi i jk / n), and an inverse one
 * goes back. Neither scales, so a round trip multiplies by the product of the lengths. */
#ifndef VITRUM_FFT_H
#define VITRUM_FFT_H

#include "vitrum.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The signal's elements. A complex number is its real part, then its imaginary part.
 * A spectrum is complex, in the same precision. That of a real signal is symmetric, so of the last
 * dimension's n bins only the first n / 2 + 1 are stored. */
typedef enum {
    vitrum_fft_real_f32 = 1,
    vitrum_fft_real_f64 = 2,
    vitrum_fft_complex_f32 = 3,
    vitrum_fft_complex_f64 = 4
} vitrum_fft_type_t;

/* Steps through an array, in its own elements, real or complex. None may be negative. Taken in
 * ascending order, each must pass all the elements that the smaller ones reach. */
typedef struct {
    int64_t strides[3]; /* one for each length; the rest are ignored */
    int64_t distance;   /* from one transform of the batch to the next */
} vitrum_fft_layout_t;

/* A plan never changes, so any number of threads may use it at once. */
typedef struct vitrum_fft_plan *vitrum_fft_plan_t;

/* Plans `batch` transforms, in both directions, of signals with `rank` lengths, outermost first.
 * A null layout means row-major arrays with no gaps. On failure *plan is untouched. */
vitrum_status_t vitrum_fft_create(vitrum_fft_plan_t *plan, vitrum_fft_type_t type, int rank,
                                  const int64_t *lengths, int64_t batch,
                                  const vitrum_fft_layout_t *signal,
                                  const vitrum_fft_layout_t *spectrum);

/* The arrays need only the alignment of float or double. They must not overlap, and the input is
 * preserved; but a complex plan with equal layouts may be given one array as both.
 * A bad argument leaves the output untouched. After vitrum_out_of_memory it is unspecified. */
vitrum_status_t vitrum_fft_forward(vitrum_fft_plan_t plan, const void *signal, void *spectrum);
vitrum_status_t vitrum_fft_inverse(vitrum_fft_plan_t plan, const void *spectrum, void *signal);

/* Frees a plan that no thread is using. Null is allowed. */
vitrum_status_t vitrum_fft_destroy(vitrum_fft_plan_t plan);

#ifdef __cplusplus
}
#endif

#endif
