// A client of vitrum_gpu.h. It needs two OpenCL devices for the case `work`.
#include <dirent.h>

#include "client.h"
#include "vitrum_gpu.h"

#define OK(call) ((call) == vitrum_success ? (void)0 : (puts(vitrum_last_error()), fflush(stdout), CHECK(!#call)))
#define FAILS(call, status, words) CHECK((call) == (status) && strstr(vitrum_last_error(), words))

static vitrum_gpu_queue_t *queue;

static vitrum_gpu_buffer_t *buffer(vitrum_gpu_type_t type, size_t count, const void *values) {
    vitrum_gpu_buffer_t *made;
    OK(vitrum_gpu_buffer_create(&made, queue, type, count, values));
    return made;
}

static int holds(vitrum_gpu_buffer_t *from, size_t count, const float *expected) {
    float got[8];
    OK(vitrum_gpu_read(queue, from, 0, count, got));
    for (size_t i = 0; i < count; i++)
        if (!(fabsf(got[i] - expected[i]) < 1e-5f)) return 0;
    return 1;
}

static void loading(void) {
    CHECK(symbol("vitrum_gpu_gemm") && vitrum_version());
    CHECK(!dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_NOLOAD) && !dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD));
    int entries = 0;
    for (DIR *threads = opendir("/proc/self/task"); readdir(threads);) entries++;
    // ".", "..", this thread, and one of qemu's.
    CHECK(entries == 3 + !!getenv("TESTKIT_EMULATED"));
}

static void algebra(void) {
    vitrum_gpu_buffer_t *x = buffer(vitrum_gpu_f32, 4, (float[]){2, 1, 0, 3}), *y = buffer(vitrum_gpu_f32, 4, 0);
    vitrum_gpu_buffer_t *v = buffer(vitrum_gpu_f32, 2, 0), *ones = buffer(vitrum_gpu_f32, 2, (float[]){1, 1});
    vitrum_gpu_buffer_t *pivots = buffer(vitrum_gpu_s32, 2, 0), *info = buffer(vitrum_gpu_s32, 1, 0);
    vitrum_gpu_matrix_t a = {.buffer = x, .rows = 2, .cols = 2}, c = a, transposed = a;
    vitrum_gpu_matrix_t b = {.buffer = v, .rows = 2, .cols = 1}, solution = b;
    c.buffer = y, transposed.row_major = 1, solution.buffer = ones;

    OK(vitrum_gpu_gemm(queue, 1, &a, &transposed, 0, &c));
    CHECK(holds(y, 4, (float[]){4, 2, 2, 10}));
    OK(vitrum_gpu_gemv(queue, 1, &c, &solution, 0, &b));
    OK(vitrum_gpu_cholesky(queue, 'L', &c, info));
    OK(vitrum_gpu_cholesky_solve(queue, 'L', &c, &b));
    CHECK(holds(y, 4, (float[]){2, 1, 2, 3}) && holds(v, 2, (float[]){1, 1}));
    OK(vitrum_gpu_write(queue, v, 1, 1, (float[]){2}));
    OK(vitrum_gpu_lu(queue, &a, pivots, info));
    OK(vitrum_gpu_lu_solve(queue, &a, pivots, &b));
    CHECK(holds(v, 2, (float[]){0.5f, 0.5f}));
    vitrum_gpu_buffer_t *spectrum = buffer(vitrum_gpu_c32, 3, 0);
    OK(vitrum_gpu_fft(queue, -1, 1, (size_t[]){4}, 1, y, spectrum));
    float bins[6];
    OK(vitrum_gpu_read(queue, spectrum, 0, 3, bins));
    CHECK(bins[0] == 8 && bins[3] == 2);

    FAILS(vitrum_gpu_cholesky(queue, 'x', &c, info), vitrum_invalid_arguments, "uplo is 'x'");
    FAILS(vitrum_gpu_gemm(queue, 1, &a, 0, 0, &c), vitrum_invalid_arguments, "b is null");
    FAILS(vitrum_gpu_read(queue, x, 0, -1, bins), vitrum_invalid_arguments, "address space");
    FAILS(vitrum_gpu_buffer_create(&x, queue, 0, 1, 0), vitrum_invalid_arguments, "type is 0");
    FAILS(vitrum_gpu_buffer_create(&x, queue, vitrum_gpu_u8, 1ull << 50, 0), vitrum_out_of_memory, "cannot hold");
    OK(vitrum_gpu_buffer_destroy(x));
}

static void kernels(int device) {
    char log[2000];
    vitrum_gpu_kernel_t *kernel;
    vitrum_gpu_source_t source = {.name = "k", .text = "#include <vitrum_dump.h>\n"
        "kernel void k(global float *x, float by, int2 pair, local float *spare, VITRUM_DUMP) {\n"
        "    float own[] = {x[0] = by * SEVEN + pair.y};\n"
        "    dump_fragment(own);\n"
        "}"};
    FAILS(vitrum_gpu_kernel_create(&kernel, device, &source, log, sizeof log), vitrum_invalid_arguments, "not compile");
    CHECK(strstr(log, "k:3:") && strstr(log, "SEVEN"));
    source.options = (const char *[]){"-DSEVEN=7"}, source.option_count = 1;
    OK(vitrum_gpu_kernel_create(&kernel, device, &source, 0, 0));
    vitrum_gpu_buffer_t *x = buffer(vitrum_gpu_f32, 1, 0);
    vitrum_gpu_arg_t args[] = {
        {.buffer = x}, {.value = &(float){0.5f}, .data_type = vitrum_gpu_f32}, {.value = (int[]){0, 10}, .size = 8}, {.size = 16}};
    uint32_t one[] = {1, 1, 1};
    OK(vitrum_gpu_launch(queue, kernel, one, one, args, 4));
    fflush(stdout);
    CHECK(holds(x, 1, (float[]){13.5f}));
    OK(vitrum_gpu_kernel_destroy(kernel));
}

static void work(void) {
    int count, first, second;
    const vitrum_gpu_device_t *device;
    OK(vitrum_gpu_device_count(&count));
    if (vitrum_gpu_device_find("opencl:1", &second)) _exit(SKIPPED);
    OK(vitrum_gpu_device_find("opencl:0", &first));
    OK(vitrum_gpu_device_describe(second, &device));
    CHECK(device->device_id == 1 && device->client_id == second && strstr(device->user_string, device->kind));
    CHECK(!strcmp(device->attributes[0].name, "memory_bytes") && device->attributes[0].number > 0);
    FAILS(vitrum_gpu_device_describe(count, &device), vitrum_invalid_arguments, "client_id");

    OK(vitrum_gpu_queue_create(&queue, first, 0, 0));
    vitrum_gpu_buffer_t *foreign = buffer(vitrum_gpu_f32, 1, (float[]){5});
    OK(vitrum_gpu_queue_destroy(queue));
    OK(vitrum_gpu_queue_create(&queue, second, 1, &(vitrum_fpmath_mode_t){vitrum_fpmath_mode_tf32}));
    vitrum_gpu_buffer_t *own = buffer(vitrum_gpu_f32, 1, 0);
    FAILS(vitrum_gpu_write(queue, foreign, 0, 0, 0), vitrum_invalid_arguments, "is on opencl:0");
    OK(vitrum_gpu_copy(queue, foreign, own));
    CHECK(holds(own, 1, (float[]){5}));
    algebra();
    kernels(second);
    OK(vitrum_gpu_queue_finish(queue));
}

int main(int argc, char **argv) {
    CHECK(argc == 3);
    path = argv[1];
    CASE(loading);
    CASE(work);
    return 2;
}
