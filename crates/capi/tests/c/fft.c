// A client of vitrum_fft.h, run as `client LIBRARY CASE`.
#include "client.h"
#include "../../../../include/vitrum_fft.h"

#define API(name) ((__typeof__(&vitrum_##name))symbol("vitrum_" #name))
#define FAILS(name, args, status, text) \
    CHECK(API(name) args == vitrum_##status && strstr(API(last_error)(), text))

static void round_trip(void) {
    vitrum_fft_plan_t plan;
    double x[8] = {1, 2, 3, 4, 5, 6, 7, 8}, y[12];
    CHECK(!API(fft_create)(&plan, vitrum_fft_real_f64, 2, (int64_t[]){2, 4}, 1, 0, 0));
    CHECK(!API(fft_forward)(plan, x, y) && y[0] == 36 && y[6] == -16);
    CHECK(!API(fft_inverse)(plan, y, x) && y[0] == 36);
    for (int i = 0; i < 8; i++) CHECK(fabs(x[i] - 8 * (i + 1)) < 1e-12);
    CHECK(!API(fft_destroy)(plan));
}

static void bad_arguments(void) {
    vitrum_fft_plan_t plan = 0;
    int64_t four = 4, negative = -4, huge = 1LL << 55;
    vitrum_fft_layout_t overlapping = {{1}, 3};
    double x[16] = {7};
    FAILS(fft_create, (0, 2, 1, &four, 1, 0, 0), invalid_arguments, "plan is null");
    FAILS(fft_create, (&plan, 9, 1, &four, 1, 0, 0), invalid_arguments, "type is 9");
    FAILS(fft_create, (&plan, 2, 4, &four, 1, 0, 0), invalid_arguments, "rank is 4");
    FAILS(fft_create, (&plan, 2, 1, &negative, 1, 0, 0), invalid_arguments, "lengths[0] is -4");
    FAILS(fft_create, (&plan, 2, 1, &four, 2, &overlapping, 0), invalid_arguments, "distance 3");
    FAILS(fft_create, (&plan, 2, 1, &huge, 1, 0, 0), out_of_memory, "no memory");
    FAILS(fft_forward, (plan, x, x + 8), invalid_arguments, "plan is null");
    CHECK(!API(fft_create)(&plan, vitrum_fft_real_f64, 1, &four, 1, 0, 0));
    FAILS(fft_forward, (plan, 0, x), invalid_arguments, "signal is null");
    FAILS(fft_forward, (plan, x + 1, x), invalid_arguments, "overlap");
    FAILS(fft_forward, (plan, x, x), unimplemented, "one array");
    CHECK(x[0] == 7 && x[2] == 0 && !API(fft_destroy)(plan) && !API(fft_destroy)(0));
}

// With the log off, such a plan has a way of its own past the checks.
static void short_line(void) {
    vitrum_fft_plan_t plan;
    double x[64] = {0, 0, 1}, *y = x + 32;
    CHECK(!API(fft_create)(&plan, vitrum_fft_complex_f64, 1, (int64_t[]){16}, 1, 0, 0));
    FAILS(fft_forward, (plan, 0, y), invalid_arguments, "signal is null");
    FAILS(fft_forward, (plan, x, 0), invalid_arguments, "spectrum is null");
    FAILS(fft_forward, (plan, x, y - 1), invalid_arguments, "overlap");
    FAILS(fft_inverse, (plan, y - 1, x), invalid_arguments, "overlap");
    FAILS(fft_forward, (plan, x, (char *)y + 4), invalid_arguments, "aligned to 8");
    CHECK(x[0] == 0 && y[0] == 0);
    CHECK(!API(fft_forward)(plan, x, y) && y[0] == 1 && y[9] == -1);
    CHECK(!API(fft_inverse)(plan, y, y) && fabs(y[2] - 16) < 1e-12);
    CHECK(!API(fft_destroy)(plan));
}

int main(int argc, char **argv) {
    CHECK(argc == 3);
    path = argv[1];
    CASE(round_trip);
    CASE(bad_arguments);
    CASE(short_line);
    return 1;
}
