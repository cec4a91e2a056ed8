// Calls the tests' BLAS in the way that its argument names.
#define _GNU_SOURCE
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "blas.h"

static void registers(void) {
    float a = 2, x = 3, y = 4;
    errno = 0;
    cblas_sgemv(101, 112, 1, 1, 0.5f, &a, 1, &x, 1, 0.25f, &y, 7);
    int error = errno;
    double complex z = 1 + 2 * I, product;
#ifdef RESULT_FIRST
    zdotu_(&product, I_(1), &z, I_(1), &z, I_(1));
#else
    product = zdotu_(I_(1), &z, I_(1), &z, I_(1));
#endif
    INT info;
    zuncsd_(TEN(NULL), TEN(NULL), TEN(NULL), NULL, &info, 1, 2, 3, 4, 5, 6);
    printf("%g %d %g %g %ld %ld\n", y, error == EDOM, creal(product), cimag(product), (long)info, dswap(5, 2.0));
}

static void factor(void) {
    double a[] = {1, 4, 2, 2};
    INT pivots[] = {-1, -1}, info = -1;
    dgetrf_(I_(2), I_(2), a, I_(2), pivots, &info);
    printf("%ld %ld %ld %g\n", (long)pivots[0], (long)pivots[1], (long)info, cblas_ddot(2, a, 1, a, 1));
}

static void nest(void) {
    call_dsyev(NULL, -1);
    call_dsyev(NULL, 1);
    cblas_ddot(1, D_(1), 1, D_(1), 1);
}

static void crash(void) { raise(SIGSEGV); }
static void die(void) { raise(SIGKILL); }
static void interrupt(void) { signal(SIGINT, SIG_DFL), kill(getppid(), SIGINT), sleep(60); }
static void call_back(void) { dot_of_length(7); }

static jmp_buf escape;
static void jump(void) { longjmp(escape, 1); }
static void end_thread(void) { pthread_exit(NULL); }
static void clean_up(void *unused) { dot_of_length(3 + !!unused); }

// With -fexceptions the handler runs only if the unwinder gets through the tap.
static void *in_thread(void *unused) {
    pthread_cleanup_push(clean_up, unused);
    call_dsyev(end_thread, 1);
    pthread_cleanup_pop(0);
    return unused;
}

// Leaves the stack as the abandoned call had it, and calls from below that.
__attribute__((noinline)) static void from_deeper(void) {
    volatile char untouched[16384];
    untouched[0] = 0;
    dot_of_length(2 + untouched[0]);
}

static void leave(void) {
    if (!setjmp(escape)) call_dsyev(jump, 1);
    dot_of_length(1);
    if (!setjmp(escape)) call_dsyev(jump, 1);
    from_deeper();
    call_dsyev(call_back, 1);
    pthread_t thread;
    pthread_create(&thread, NULL, in_thread, NULL);
    pthread_join(thread, NULL);
}

static void *count(void *calls) {
    for (long n = 0; n < (long)calls; n++) dot_of_length(n);
    return NULL;
}

static void count_on_threads(int threads, long calls) {
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN > 65536 ? PTHREAD_STACK_MIN : 65536);
    pthread_t ids[threads];
    for (int i = 0; i < threads; i++) pthread_create(&ids[i], &small, count, (void *)calls);
    for (int i = 0; i < threads; i++) pthread_join(ids[i], NULL);
}

// Four processes, the last made without fork's handlers, each with two waves of threads.
static void crowd(int forks) {
    count((void *)1);
    for (int child = 0; child < 4; child++) {
        if ((child < forks ? fork() : syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0)) == 0) {
            count((void *)10);
            // 4,000 calls are more than a lane holds.
            if (child < 3) count_on_threads(1, 4000), count_on_threads(40, 10);
            _exit(0);
        }
    }
    for (int status; wait(&status) > 0;)
        if (status) exit(1);
}

// Children are killed at arbitrary points, some in the middle of a record.
static void massacre(void) {
    for (int round = 0; round < 20; round++) {
        int ready[2];
        if (pipe(ready)) exit(1);
        pid_t child = fork();
        for (long n = 0; child == 0; n++)
            if (dot_of_length(n), n == 0 && write(ready[1], "", 1) != 1) exit(1);
        if (read(ready[0], &(char){0}, 1) != 1) exit(1);
        usleep(50 * round);
        kill(child, SIGKILL);
        waitpid(child, NULL, 0);
    }
}

static void orphan(void) {
    count((void *)1);
    kill(getppid(), SIGKILL);
    count((void *)100000);
    puts("done");
}

static void at_exit(void) { dot_of_length(3); }

static void daemon_like(void) {
    clearenv();
    closefrom(3);
    if (chdir("/") || (getuid() == 0 && setuid(65534))) exit(1);
    atexit(at_exit);
    count_on_threads(1, 2);
}

static void starved(void) {
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, files.rlim_max});
    printf("%g\n", dot_of_length(1));
    setrlimit(RLIMIT_NOFILE, &files);
    dot_of_length(2);
}

static void spoil(void) {
    ddot_(I_(2), (double[]){1, NAN, 1}, I_(2), (double[]){1, 1}, I_(1));
    ddot_(I_(1), D_(1e300), I_(1), D_(1e300), I_(1));
    ddot_(I_(1), D_(1), I_(1), D_(NAN), I_(1));
}

// Shapes in turn, a scalar that is sometimes zero, and a factorization that sometimes fails.
static void mixture(void) {
    for (int i = 0; i < 7000; i++) {
        float one = 1, y = 0;
        cblas_ddot(i % 5, D_(0), 0, D_(0), 0);
        cblas_sgemv(101, 111 + i % 2, 1, 1, i % 3, &one, 1, &one, 1, 0, &y, 1);
        dgetrf_(I_(1), I_(1), D_(i % 7), I_(1), I_(0), I_(0));
    }
}

static void variety(void) {
    for (int round = 0; round < 2; round++)
        for (int n = 0; n < 70000; n++) ddot_(I_(-n), NULL, I_(0), NULL, I_(0));
}

static void die_late(void) {
    for (int i = 0;; i++) call_dsyev(i < 50000 ? NULL : die, 1);
}

int main(int count, char **arguments) {
#define CASE(name, ...) if (count > 1 && !strcmp(arguments[1], #name)) return __VA_ARGS__, 0
    CASE(registers, registers());
    CASE(factor, factor());
    CASE(nest, nest());
    CASE(crash, setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}), dot_of_length(1), call_dsyev(crash, 1));
    CASE(die, dot_of_length(1), call_dsyev(die, 1));
    CASE(interrupt, dot_of_length(1), call_dsyev(interrupt, 1));
    CASE(leave, leave());
    CASE(crowd, crowd(4));
    CASE(crowd_of_forks, crowd(4));
    CASE(massacre, massacre());
    CASE(orphan, orphan());
    CASE(daemon, daemon_like());
    CASE(starved, starved());
    CASE(spoil, spoil());
    CASE(mixture, mixture());
    CASE(variety, variety());
    CASE(die_late, die_late());
    return 2;
}
