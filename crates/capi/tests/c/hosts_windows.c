// The library as a guest in difficult processes on Windows.
#include "hosts.h"

#include <fcntl.h>
#include <io.h>
#include <tlhelp32.h>

static DWORD WINAPI run_assorted(void *unused) { return assorted(unused) != 0; }

static void many_small_stacks(void) {
    int count = atoi(getenv("CALLERS"));
    HANDLE threads[count];
    load();
    for (int i = 0; i < count; i++)
        CHECK((threads[i] = CreateThread(0, 64 << 10, run_assorted, 0, STACK_SIZE_PARAM_IS_A_RESERVATION, 0)));
    for (int i = 0; i < count; i++) CHECK(WaitForSingleObject(threads[i], INFINITE) == WAIT_OBJECT_0);
}

static int thread_count(void) {
    int count = 0;
    THREADENTRY32 entry = {.dwSize = sizeof entry};
    HANDLE all = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
    for (BOOL more = Thread32First(all, &entry); more; more = Thread32Next(all, &entry))
        count += entry.th32OwnerProcessID == GetCurrentProcessId();
    CloseHandle(all);
    return count;
}

static double busy_seconds(void) {
    FILETIME began, ended, system, user;
    CHECK(GetProcessTimes(GetCurrentProcess(), &began, &ended, &system, &user));
    return 1e-7 * (system.dwLowDateTime + user.dwLowDateTime);
}

static void threads_start_late_and_sleep(void) {
    int alone = thread_count();
    library = LoadLibraryA(path);
    CHECK(FreeLibrary(library) && GetModuleHandleA(path) == library);
    load(), multiply(8, 0);
    CHECK(thread_count() == alone);
    multiply(400, 0);
    CHECK(thread_count() == alone + 1 && FreeLibrary(library));
    Sleep(200);
    double before = busy_seconds();
    Sleep(300);
    CHECK(busy_seconds() - before < 0.05);
    load(), multiply(400, 0);
    CHECK(thread_count() == alone + 1);
}

static void mappings_are_few_and_never_writable_code(void) {
    MEMORY_BASIC_INFORMATION region;
    int generated = 0;
    load(), assorted(0);
    for (char *at = 0; VirtualQuery(at, &region, sizeof region); at += region.RegionSize)
        if (region.Type == MEM_PRIVATE) {
            CHECK(region.Protect != PAGE_EXECUTE_READWRITE);
            generated += region.Protect == PAGE_EXECUTE_READ;
        }
    CHECK(generated < 10 && (generated > 0 || !__builtin_cpu_supports("avx2")));
}

static void offsets_beyond_32_bits(void) {
    double *far_apart = VirtualAlloc(0, FAR_BYTES, MEM_RESERVE, PAGE_NOACCESS);
    CHECK(far_apart);
    for (size_t column = 0; column < N; column++)
        CHECK(VirtualAlloc(far_apart + column * LD, sizeof *far_apart * 2 * N, MEM_COMMIT, PAGE_READWRITE));
    multiply_far_apart(far_apart);
}

// Windows keeps these across a call, and the convention of the generated kernels does not.
#define VECTORS(each) each(6) each(7) each(8) each(9) each(10) each(11) each(12) each(13) each(14) each(15)
#define FILL(number) register double x##number __asm__("xmm" #number) = number; __asm__ volatile("" : "+x"(x##number));
#define VERIFY(number) __asm__ volatile("" : "+x"(x##number)); CHECK(x##number == number);

static void registers_are_kept(void) {
    static double c[100 * 100];
    load();
    // A small shape gets an exact kernel once it has been repeated.
    for (int round = 0; round < 20000; round++) {
        int n = round < 4 ? 100 : 24;
        VECTORS(FILL)
        register long long source __asm__("rsi") = 1, destination __asm__("rdi") = 2;
        __asm__ volatile("" : "+r"(source), "+r"(destination));
        gemm(COL, NO, NO, n, n, n, 2, ones, n, ones, n, 0, c, n);
        __asm__ volatile("" : "+r"(source), "+r"(destination));
        VECTORS(VERIFY)
        CHECK(source == 1 && destination == 2 && c[0] == 2 * n);
    }
}

static void closed_pipe(void) {
    int ends[2];
    CHECK(!_pipe(ends, 4096, O_BINARY) && !_dup2(ends[1], 1) && !_close(ends[0]));
    load(), multiply(4, 0), multiply(4, 0);
}

static void printing(void) {
    static char buffer[4096];
    CHECK(!setvbuf(stdout, buffer, _IOFBF, sizeof buffer));
    load(), puts("before"), multiply(4, 0), puts("after");
}

__declspec(dllexport) void xerbla_(const char *name, const int *position, size_t length) {
    printf("[%.*s] %d\n", (int)length, name, *position);
}

static void handled(void) {
    int bad = -1, one = 1, info;
    void (*potrf)() = symbol("dpotrf_");
    potrf("L", &bad, (double[]){1}, &one, &info);
}

int main(int argc, char **argv) {
    CHECK(argc == 3);
    path = argv[1];
    CASE(many_small_stacks);
    CASE(threads_start_late_and_sleep);
    CASE(mappings_are_few_and_never_writable_code);
    CASE(offsets_beyond_32_bits);
    CASE(rounding_mode);
    CASE(registers_are_kept);
    CASE(closed_pipe);
    CASE(printing);
    CASE(handled);
    return 2;
}
