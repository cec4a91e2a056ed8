// The self-test's own kernels, as both OpenCL C and CUDA C++.
#ifdef DUMPING
#include "vitrum_dump.h"
#endif

#ifdef __OPENCL_VERSION__
#define KERNEL kernel void
#define GLOBAL global
#define SHARED local
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)
#define THREAD (int)(get_local_id(0) + get_local_size(0) * get_local_id(1))
#define BLOCK (int)(get_group_id(0) + get_num_groups(0) * get_group_id(1))
#define THREADS (int)get_local_size(0)
#define AND_DUMP , VITRUM_DUMP
#define AND_DYNAMIC , local float *dynamic
#else
#define KERNEL __global__ void
#define GLOBAL
#define SHARED __shared__
#define SYNC() __syncthreads()
#define THREAD (int)(threadIdx.x + blockDim.x * threadIdx.y)
#define BLOCK (int)(blockIdx.x + gridDim.x * blockIdx.y)
#define THREADS (int)blockDim.x
#define AND_DUMP
#define AND_DYNAMIC
extern __shared__ float dynamic[];
#endif

#ifndef DUMPING

// Reverses and scales each block's part of x, through shared memory.
KERNEL reverse(GLOBAL float *x, float scale AND_DYNAMIC) {
    dynamic[THREAD] = x[BLOCK * THREADS + THREAD];
    SYNC();
    x[BLOCK * THREADS + THREAD] = scale * dynamic[THREADS - 1 - THREAD];
}

// Takes a time in proportion to `steps` to add 1 to x[0], so two that overlap lose a count.
KERNEL spin(volatile GLOBAL float *x, int steps) {
    float count = x[0], value = x[1];
    for (int step = 0; step < steps; step++) value = value * 0.5f + 1;
    x[1] = value;
    x[0] = count + 1;
}

#else

#ifndef __OPENCL_VERSION__
using namespace vitrum::debug;
#endif

// Blocks have 40 threads. Element i of a fragment or of shared memory tells its own place.
KERNEL dumping(int n, int m, int s, int size, int shmem_s AND_DUMP) {
    SHARED float memory[80];
    float fragment[7];
    for (int i = 0; i < 7; i++) fragment[i] = 1000 * BLOCK + 10 * THREAD + i + 0.25f;
    for (int i = THREAD; i < 80; i += 40) memory[i] = 1000 * BLOCK + i + 0.5f;
    dump_fragment(fragment, n, m, s);
    dump_shmem(size < 0 ? 0 : memory, size, shmem_s);
}

// Values that a float would spoil.
KERNEL dumping_types(double_if_any third AND_DUMP) {
    signed char small[] = {-128, 127};
    long wide[] = {-9007199254740993L};
    unsigned long top[] = {~0UL};
    double_if_any real[] = {third};
    dump_fragment(small);
    dump_fragment(wide);
    dump_fragment(top);
    dump_fragment(real);
}

#endif
