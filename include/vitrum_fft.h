/* Discrete Fourier transforms: complex and real, of any length; and cosine and sine transforms.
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

/* A general plan has one direction, any rank, any loops around it, and strides of either sign. */
typedef struct vitrum_fft_general *vitrum_fft_general_t;

/* What is done along an axis. Cosine and sine transforms are scaled as FFTW's and SciPy's are. */
typedef enum {
    vitrum_fft_loop = 0,
    vitrum_fft_dft, vitrum_fft_idft,
    vitrum_fft_dct1, vitrum_fft_dct2, vitrum_fft_dct3, vitrum_fft_dct4,
    vitrum_fft_dst1, vitrum_fft_dst2, vitrum_fft_dst3, vitrum_fft_dst4
} vitrum_fft_kind_t;

/* The length is the signal's. Each stride is in its own array's elements, real or complex. */
typedef struct {
    int64_t length, input_stride, output_stride;
    int64_t kind; /* a vitrum_fft_kind_t */
} vitrum_fft_axis_t;

/* The axes that are no loops must be all dft, all idft, or cosines and sines of a real type. A real
 * signal's spectrum is halved in the last of them. The output's steps follow the rule of a layout,
 * but for their signs, and the input's are free. Every result is multiplied by `scale`. If
 * `orthogonal` is not 0, cosines and sines weigh their ends so as to be orthogonal. */
vitrum_status_t vitrum_fft_general_create(vitrum_fft_general_t *plan, vitrum_fft_type_t type, int count,
                                          const vitrum_fft_axis_t *axes, double scale, int orthogonal);

/* The arrays may overlap in any way, as for a real transform in place. Otherwise the input is preserved. */
vitrum_status_t vitrum_fft_general_execute(vitrum_fft_general_t plan, const void *input, void *output);
vitrum_status_t vitrum_fft_general_destroy(vitrum_fft_general_t plan);

#ifdef __cplusplus
}
#endif

#endif
