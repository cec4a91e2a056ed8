// A kernel as it is written for CUTLASS, with the headers that such kernels commonly include.
#include <cooperative_groups.h>
#include <cuda_fp16.h>

#include <cuda/std/array>

#include "cutlass/array.h"
#include "cutlass/numeric_types.h"
#include "cutlass/util/device_dump.h"

template <class T> __device__ void dump() {
    cutlass::Array<T, 8> fragment;
    for (int i = 0; i < 8; i++) fragment[i] = T(i - 3);
    cutlass::debug::dump_fragment(fragment, 1);
}

__global__ void k() {
    dump<float>(), dump<double>(), dump<int8_t>();
    dump<cutlass::half_t>(), dump<cutlass::bfloat16_t>(), dump<cutlass::tfloat32_t>(), dump<cutlass::int4b_t>();
    __shared__ cutlass::half_t tile[4];
    for (int i = 0; i < 4; i++) tile[i] = cutlass::half_t(i / 2.f);
    cooperative_groups::this_thread_block().sync();
    cutlass::debug::dump_shmem(tile, 4);
}
