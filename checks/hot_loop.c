// Multiplies until it has used the given number of milliseconds, for the profilers to look at.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "vitrum.h"
#include "vitrum_cblas.h"

enum { N = 96 };
static float a[N * N], c[N * N];
static uint8_t bytes[N * N];
static int32_t sums[N * N];

int main(int argc, char **argv) {
    for (int i = 0; i < N * N; i++) a[i] = bytes[i] = 2;
    do cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, N, N, N, 1, a, N, a, N, 0, c, N);
    while (argc > 1 && clock() < atol(argv[1]) * (CLOCKS_PER_SEC / 1000));

    vitrum_tensor_t input = {vitrum_u8, 2, {N, N}, {0}}, output = {vitrum_s32, 2, {N, N}, {0}};
    vitrum_matmul_args_t args = {.src = bytes, .weights = bytes, .dst = sums};
    vitrum_matmul_desc_t *desc;
    vitrum_matmul_t *matmul;
    if (vitrum_matmul_desc_create(&desc, &input, &input, &output) || vitrum_matmul_create(&matmul, desc)
        || vitrum_matmul_execute(matmul, &args))
        return 1;
    printf("results %g %d\n", c[N * N - 1], sums[N * N - 1]);
}
