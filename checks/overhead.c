// Prints the nanoseconds that a tiny dgemm takes: overhead CALLS THREADS SHAPES.
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void dgemm_();

static long calls, shapes;

static void *multiply(void *count) {
    unsigned short seed[3] = {1, 2, 3};
    double a[64], b[64], c[64], alpha = 1, beta = 0, sum = 0;
    for (int i = 0; i < 64; i++) a[i] = erand48(seed), b[i] = erand48(seed);
    int eight = 8, four = 4;
    for (long i = 0; i < (long)count; i++)
        dgemm_("N", "N", &four, &(int){4 + i % shapes}, &four, &alpha, a, &eight, b, &eight, &beta, c, &eight);
    for (int k = 0; k < 4; k++) sum += a[8 * k] * b[k];
    if (!(fabs(sum - c[0]) < 1e-12)) exit(1);
    return NULL;
}

int main(int count, char **arguments) {
    if (count != 4) return 2;
    int threads = atoi(arguments[2]);
    calls = atol(arguments[1]), shapes = atol(arguments[3]);
    multiply((void *)100);
    struct timespec start, end;
    pthread_t ids[threads];
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int i = 0; i < threads; i++) pthread_create(&ids[i], NULL, multiply, (void *)(calls / threads));
    for (int i = 0; i < threads; i++) pthread_join(ids[i], NULL);
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("ns %f\n", ((end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec)) / calls);
}
