// Queues a kernel that ends and one that never does, and is killed a little later with no further call.
#include <assert.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "vitrum_gpu.h"

int main(void) {
    const char *text = "kernel void brief(global int *x) { for (volatile int i = 0; i < 1 << 22; i++) {} }\n"
                       "kernel void endless(volatile global int *x) { while (!*x) {} }";
    int device;
    vitrum_gpu_queue_t *queue;
    vitrum_gpu_buffer_t *x;
    vitrum_gpu_kernel_t *kernels[2];
    assert(!vitrum_gpu_device_find("opencl:0", &device) && !vitrum_gpu_queue_create(&queue, device, 0, 0));
    assert(!vitrum_gpu_buffer_create(&x, queue, vitrum_gpu_s32, 1, 0));
    for (int at = 0; at < 2; at++) {
        vitrum_gpu_source_t source = {.name = at ? "endless" : "brief", .text = text};
        assert(!vitrum_gpu_kernel_create(kernels + at, device, &source, 0, 0));
    }
    // The first launch compiles, so the second has no long wait before it.
    const uint32_t one[] = {1, 1, 1};
    for (int at = 0; at < 3; at++) {
        assert(!vitrum_gpu_launch(queue, kernels[at / 2], one, one, &(vitrum_gpu_arg_t){.buffer = x}, 1));
        if (!at) assert(!vitrum_gpu_queue_finish(queue));
    }
    sleep(3);
    raise(SIGKILL);
}
