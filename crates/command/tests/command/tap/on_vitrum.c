// A program that is linked to libvitrum.so, and uses its own interface beside the standard one.
#include "../../../../../include/vitrum_fft.h"
#include "blas.h"

int main(void) {
    vitrum_fft_plan_t plan;
    double x[4] = {1, 2, 3, 4}, y[6];
    if (vitrum_fft_create(&plan, vitrum_fft_real_f64, 1, (int64_t[]){4}, 1, 0, 0)) return 1;
    dot_of_length(5);
    dgetrf_(I_(2), I_(2), x, I_(1), I_(0), I_(0));
    return vitrum_fft_forward(plan, x, y);
}
