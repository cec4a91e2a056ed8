// Uses a BLAS as programs do that were written for another one. The argument names the way.
#define _GNU_SOURCE
#include <complex.h>
#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef INT
#define INT int
#endif
#define I_(value) (&(INT){value})
#define D_(value) (&(double){value})
void dgemm_(), dgetrf_(), dgeqrf_(), dorgqr_(), dormqr_(), dgels_();
void cblas_zgemm(), cblas_ztrsm(), cblas_ztrmv(), cblas_zgbmv();
void cblas_dgemm(int, int, int, INT, INT, INT, double, double *, INT, double *, INT, double, double *, INT);
double ddot_();

static void multiply(INT n) {
    static double a[500 * 500], c[500 * 500];
    dgemm_("N", "N", &n, &n, &n, D_(1), a, &n, a, &n, D_(0), c, &n);
}

static void lenient(void) {
    double complex one = 1, zero = 0, a[] = {1 + 2 * I, 3 - I, 2, 4 * I}, b[] = {1, I, 2, -I}, c[4];
    for (int layout = 101; layout <= 102; layout++) {
        cblas_zgemm(layout, 114, 114, 2, 2, 2, &one, a, 2, b, 2, &zero, c, 2);
        cblas_ztrsm(layout, 141, 122, 114, 131, 2, 2, &one, a, 2, c, 2);
        cblas_ztrmv(layout, 121, 114, 131, 2, a, 2, c, 1);
        cblas_zgbmv(layout, 114, 2, 2, 1, 0, &one, a, 2, b, 1, &one, c + 2, 1);
        for (int i = 0; i < 4; i++) printf("%.0f %.0f ", 1e3 * creal(c[i]) + 0.1, 1e3 * cimag(c[i]) + 0.1);
    }
    double cleared[] = {7, 7, 7, 7};
    cblas_dgemm(101, 111, 111, 2, 2, 0, 1, D_(0), 0, D_(0), 2, 0, cleared, 2);
    printf("%g\n", cleared[3]);
}

static void workspaces(void) {
    double size, *a = calloc(200 * 200, sizeof *a);
    INT m = 200, n = 90, info;
    dgeqrf_(&m, &n, a, &m, a, &size, I_(-1), &info), printf("%g ", size);
    dorgqr_(&m, &n, &n, a, &m, a, &size, I_(-1), &info), printf("%g ", size);
    dormqr_("L", "T", &m, &n, &n, a, &m, a, a, &m, &size, I_(-1), &info, 1, 1), printf("%g ", size);
    dormqr_("R", "N", &m, &n, &n, a, &m, a, a, &m, &size, I_(-1), &info, 1, 1), printf("%g ", size);
    dgels_("N", &m, &n, I_(120), a, &m, a, &m, &size, I_(-1), &info, 1), printf("%g ", size);
    size = 0;
    dgels_("N", &m, &n, I_(3), a, &m, a, &m, &size, I_(1), &info, 1), printf("%g\n", size);
}
void xerbla_(void) {}

static void pivots(void) {
    INT pivots[] = {-1, -1, -1}, info = -1;
    double a[] = {1, 3, 2, 4}, c[4];
    dgetrf_(I_(2), I_(2), a, I_(2), pivots, &info);
    cblas_dgemm(101, 111, 111, 2, 2, 2, 1, a, 2, a, 2, 0, c, 2);
    printf("%ld %ld %ld %ld %g\n", (long)pivots[0], (long)pivots[1], (long)pivots[2], (long)info, c[3]);
}

static void order(void) {
    puts("before"), ddot_(I_(1), D_(1), I_(1), D_(1), I_(1)), puts("after");
}

static void *work(void *size) {
    if ((long)size == 499) pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    for (;; pthread_testcancel()) multiply((long)size);
}

static void cancel(void) {
    for (int round = 0; round < 60; round++) {
        pthread_t thread;
        pthread_create(&thread, NULL, work, (void *)(long[]){4, 500, 499}[round % 3]);
        usleep(3000), pthread_cancel(thread), pthread_join(thread, NULL);
    }
    multiply(500), puts("done");
}

static void last_thread(void) { multiply(500), puts("done"), pthread_exit(NULL); }

// Prints how many processors the caller and vitrum's workers may use between them.
static void processors(void) {
    cpu_set_t all, one;
    multiply(500);
    sched_getaffinity(0, sizeof all, &all);
    DIR *tasks = opendir("/proc/self/task");
    for (struct dirent *task; (task = readdir(tasks));)
        if (atoi(task->d_name) && !sched_getaffinity(atoi(task->d_name), sizeof one, &one)) CPU_OR(&all, &all, &one);
    printf("%d\n", CPU_COUNT(&all));
}

static void after_a_rest(void) { multiply(500), sleep(3), processors(); }

int main(int count, char **arguments) {
#define CASE(name) if (count > 1 && !strcmp(arguments[1], #name)) return name(), 0
    CASE(lenient);
    CASE(workspaces);
    CASE(pivots);
    CASE(order);
    CASE(cancel);
    CASE(last_thread);
    CASE(processors);
    CASE(after_a_rest);
    return 2;
}
