// Plans and runs transforms through each of FFTW's interfaces, and writes their results as bytes.
#include <fftw3.h>
#include <pthread.h>
#include <stdlib.h>

static _Alignas(64) double in[4096], out[4096];
static _Alignas(64) float single[4096];
#define IN ((fftw_complex *)in)
#define OUT ((fftw_complex *)out)

void dfftw_plan_dft_1d_(fftw_plan *, int *, void *, void *, int *, int *), dfftw_execute_(fftw_plan *);

static void *execute(void *plan) { return fftw_execute(plan), NULL; }

static void run(fftw_plan plan) {
    pthread_t thread;
    pthread_create(&thread, NULL, execute, plan);
    pthread_join(thread, NULL);
    fwrite(out, 1, sizeof out, stdout);
    fftw_destroy_plan(plan);
}

int main(void) {
    for (int i = 0; i < 4096; i++) single[i] = in[i] = drand48();
    run(fftw_plan_dft_1d(64, IN, OUT, FFTW_FORWARD, FFTW_ESTIMATE));
    run(fftw_plan_dft_r2c_2d(4, 16, in, OUT, FFTW_ESTIMATE));
    run(fftw_plan_many_dft(1, (int[]){32}, 5, IN, NULL, 1, 32, OUT, NULL, 1, 32, FFTW_BACKWARD, FFTW_ESTIMATE));
    run(fftw_plan_guru64_dft(1, &(fftw_iodim64){8, 1, 1}, 1, &(fftw_iodim64){3, 8, 8}, IN, OUT, -1, FFTW_ESTIMATE));
    run(fftw_plan_r2r_1d(128, in, out, FFTW_REDFT10, FFTW_ESTIMATE));

    fftwf_plan plan = fftwf_plan_dft_c2r_3d(2, 4, 8, (fftwf_complex *)single, single, FFTW_ESTIMATE);
    fftwf_execute_dft_c2r(plan, (fftwf_complex *)single, single);
    fwrite(single, 1, sizeof single, stdout);

#ifndef WITHOUT_FORTRAN
    fftw_plan fortran;
    dfftw_plan_dft_1d_(&fortran, &(int){16}, in, out, &(int){FFTW_FORWARD}, &(int){FFTW_ESTIMATE});
    dfftw_execute_(&fortran);
    fwrite(out, 1, sizeof out, stdout);
#endif
}
