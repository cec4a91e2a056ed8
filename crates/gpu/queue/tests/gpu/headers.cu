// The headers that kernels commonly include, and a dump as it is written for CUTLASS.
#include <cooperative_groups.h>
#include <cuda_fp16.h>

#include <cuda/std/array>

#include "cutlass/util/device_dump.h"

// CUTLASS has functions with no execution space too.
constexpr int twice(int value) { return 2 * value; }

__global__ void headers(int *out) {
    cuda::std::array<float, 2> fragment{};
    cooperative_groups::this_thread_block().sync();
    cutlass::debug::dump_fragment(fragment, twice(*out));
}
