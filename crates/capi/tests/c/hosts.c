// The library as a guest in difficult processes.
#include "hosts.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>

static pthread_t spawn(void *(*body)(void *), size_t stack) {
    pthread_t thread;
    pthread_attr_t attributes;
    CHECK(!pthread_attr_init(&attributes) && !pthread_attr_setguardsize(&attributes, 4 << 20));
    size_t least = sysconf(_SC_THREAD_STACK_MIN);
    CHECK(!pthread_attr_setstacksize(&attributes, stack < least ? least : stack));
    CHECK(!pthread_create(&thread, &attributes, body, 0));
    return thread;
}

static long status_field(const char *name) {
    char line[256];
    long value = -1;
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status))
        if (!strncmp(line, name, strlen(name))) value = atol(line + strlen(name));
    fclose(status);
    return value;
}

// The other thread is generating kernels and using the pool when the forks come.
static void forks(void) {
    load();
    pthread_t busy = spawn(assorted, 1 << 20);
    for (int round = 0, status; round < 20; round++) {
        pid_t child = fork();
        if (!child) alarm(60), multiply(150 + round, round % 4), _exit(0);
        CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
    pthread_join(busy, 0);
}

static void many_small_stacks(void) {
    int count = atoi(getenv("CALLERS"));
    pthread_t threads[count];
    load();
    for (int i = 0; i < count; i++) threads[i] = spawn(assorted, 64 << 10);
    for (int i = 0; i < count; i++) pthread_join(threads[i], 0);
}

static void threads_start_late_and_sleep(void) {
    struct timespec before, after;
    // An emulator has threads of its own.
    long alone = status_field("Threads:");
    load(), multiply(8, 0);
    CHECK(status_field("Threads:") == alone);
    multiply(400, 0);
    CHECK(status_field("Threads:") == alone + 1 && !dlclose(library));
    usleep(200000), clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &before);
    usleep(300000), clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &after);
    CHECK(after.tv_sec - before.tv_sec + 1e-9 * (after.tv_nsec - before.tv_nsec) < 0.03);
    load(), multiply(400, 0);
    CHECK(status_field("Threads:") == alone + 1);
}

static void mappings_are_few_and_never_writable_code(void) {
    char line[512];
    int count = 0;
    load(), assorted(0);
    for (FILE *maps = fopen("/proc/self/maps", "r"); fgets(line, sizeof line, maps); count++)
        CHECK(!strstr(line, " rwx"));
    CHECK(count < 100);
}

static void short_of_memory(void) {
    static double c[400 * 400];
    void (*zgemm)() = symbol("cblas_zgemm");
    load();
    rlim_t limit = (status_field("VmSize:") + 768) << 10;
    CHECK(!setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}));
    for (int transposed = 0; transposed < 4; transposed++) multiply_into(c, 400, transposed);
    // (1 + i)^2 = 2i
    double one[2] = {1, 0}, zero[2] = {0, 0};
    zgemm(COL, NO, TRANS, 200, 200, 400, one, ones, 200, ones, 200, zero, c, 200);
    for (int i = 0; i < 2 * 200 * 200; i++) CHECK(c[i] == i % 2 * 800);
}

static void no_executable_memory(void) {
    enum { SET_MDWE = 65, REFUSE_EXEC_GAIN = 1 };
    if (prctl(SET_MDWE, (long)REFUSE_EXEC_GAIN, 0L, 0L, 0L)) _exit(SKIPPED);
    load(), assorted(0);
}

// Only the touched pages are real.
static void offsets_beyond_32_bits(void) {
    double *far = mmap(0, FAR_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON | MAP_NORESERVE, -1, 0);
    CHECK(far != MAP_FAILED);
    multiply_far_apart(far);
}

// Each side in turn is ten times as long, in every layout and in complex too.
static void working_memory_does_not_grow(void) {
    enum { SIDE = 600, ELEMENTS = 2 * 10 * SIDE * SIDE };
    double *a = malloc(3 * ELEMENTS * sizeof *a), *b = a + ELEMENTS, *c = b + ELEMENTS, one[2] = {1, 0};
    for (int i = 0; i < 3 * ELEMENTS; i++) a[i] = 1;
    void (*zgemm)() = symbol("cblas_zgemm");
    load();
    long before = status_field("VmRSS:");
    for (int longest = 0; longest < 4; longest++)
        for (int t = NO; t <= TRANS; t++) {
            int m = longest == 1 ? 10 * SIDE : SIDE, n = longest == 2 ? 10 * SIDE : SIDE;
            int k = longest == 3 ? 10 * SIDE : SIDE, lda = t == NO ? m : k, ldb = t == NO ? k : n;
            gemm(COL, t, t, m, n, k, 1, a, lda, b, ldb, 0, c, m);
            zgemm(COL, t, t, m / 2, n, k, one, a, lda, b, ldb, one, c, m);
        }
    // Products keep 12 MiB in each of two threads, and code. One long operand alone takes more.
    CHECK(status_field("VmHWM:") - before < 26 << 10);
}

static void full_file(void) {
    CHECK(!setrlimit(RLIMIT_FSIZE, &(struct rlimit){2000, 2000}));
    load();
    for (int i = 0; i < 50; i++) multiply(4, 0);
}

static void closed_pipe(void) {
    int ends[2];
    CHECK(!pipe(ends) && dup2(ends[1], 1) == 1 && !close(ends[0]));
    load(), multiply(4, 0), multiply(4, 0);
}

// The log's descriptor is closed, and its number goes to a file of the program's.
static void closed_descriptors(void) {
    struct stat own;
    // Nor may the log take the place of standard output.
    load(), close(1), multiply(4, 0);
    CHECK(dup(2) == 1);
    for (int descriptor = 3; descriptor < 64; descriptor++) close(descriptor);
    int file = fileno(tmpfile());
    multiply(4, 0);
    CHECK(!fstat(file, &own) && own.st_size == 0);
}

int main(int argc, char **argv) {
    CHECK(argc == 3);
    path = argv[1];
    CASE(forks);
    CASE(many_small_stacks);
    CASE(threads_start_late_and_sleep);
    CASE(mappings_are_few_and_never_writable_code);
    CASE(short_of_memory);
    CASE(no_executable_memory);
    CASE(offsets_beyond_32_bits);
    CASE(rounding_mode);
    CASE(working_memory_does_not_grow);
    CASE(full_file);
    CASE(closed_pipe);
    CASE(closed_descriptors);
    return 2;
}
