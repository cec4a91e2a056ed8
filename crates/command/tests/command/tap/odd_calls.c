// Calls odd_blas.c in the way that its argument names.
#define _GNU_SOURCE
#include <complex.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#ifdef F2C
double sdot_();
#else
float sdot_();
#endif
#ifndef INT
#define INT int
#endif
#define I_(value) (&(INT){value})
#define D_(value) (&(double){value})
void dscal_(), dgemv_(), dgemm_(), flexiblas_set_num_threads(int);
long dcopy_();
extern int dasum_;
__attribute__((weak)) extern int strange_calls;
__attribute__((weak)) _Complex double zdotc_();
__attribute__((weak)) void zgemm3m_();

static void numbers(void) {
    float x[] = {1, 2, 3};
    double y[] = {1, 2, 3};
    dscal_(I_(3), D_(2), y, I_(1));
    printf("%g %g %g\n", sdot_(I_(3), x, I_(1), x, I_(1)), y[0], y[2]);
}

// Enough of each to reach the quickest path.
static void lenient(void) {
    double y[] = {1, 1}, a[] = {1, 1};
    for (int i = 0; i < 900; i++) {
        int *lda = (int *[]){&(int){2}, &(int){0}, NULL}[i / 300];
        dgemv_("N", I_(2), I_(i < 600), D_(1), a, lda, a, I_(1), D_(1), y, I_(1));
    }
    printf("%g %g\n", y[0], y[1]);
}

static void names(void) {
    Dl_info info;
    dladdr(dlsym(RTLD_DEFAULT, "dscal_"), &info);
    long far = 1L << 40, sum = 0;
    for (int i = 0; i < 100; i++) sum += dcopy_(far, far, far, far, far, 6L, 7L, 8L, 9L) - 5 * far;
    printf("%d %d %d %ld %s %s\n", !zgemm3m_, !dlsym(RTLD_DEFAULT, "dgesv_"), dasum_, sum,
           strrchr(info.dli_fname, '/'), info.dli_sname);
}

static void say(int signal) { printf("signal %d\n", signal); }
static void farewell(void) { puts("farewell"); }

static void touchy(void) {
    signal(SIGCHLD, say), signal(SIGABRT, say), atexit(farewell);
    _Complex double z = 1 + 2 * I;
    printf("%g ", creal(zdotc_(I_(1), &z, I_(1), &z, I_(1))));
    numbers();
    printf("%d %d\n", strange_calls, wait(NULL));
}

// Three stretches of calls. On a busy machine a second thread does not get to take part in each.
static void limits(void) {
    int n = 300;
    double *a = calloc(2 * n * n, sizeof *a);
    for (int call = 0; call < 90; call++) {
        flexiblas_set_num_threads(call / 30 == 1 ? 2 : 1);
        dgemm_("N", "N", &n, &n, &n, D_(1), a, &n, a, &n, D_(0), a + n * n, &n);
    }
    free(a);
}

int main(int count, char **arguments) {
#define CASE(name) if (count > 1 && !strcmp(arguments[1], #name)) return name(), 0
    CASE(numbers);
    CASE(lenient);
    CASE(names);
    CASE(touchy);
    CASE(limits);
    return 2;
}
