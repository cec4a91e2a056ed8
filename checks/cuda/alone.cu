// The dump header with no vitrum behind it, where it calls printf.
#include "vitrum_dump.h"

__global__ void alone() {
    using namespace vitrum::debug;
    __shared__ double memory[18];
    float fragment[] = {threadIdx.x + 0.5f, 9, 16777216, 9};
    long long wide[] = {-9007199254740993};
    if (threadIdx.x < 18) memory[threadIdx.x] = threadIdx.x / 4.0;
    dump_fragment(fragment, 33, 3, 2);
    cutlass::debug::dump_fragment(wide, 1);
    dump_shmem(memory, 18, 5);
    dump_fragment(fragment, 35);
    dump_shmem((int *)nullptr, 1);
}

#ifndef __CUDACC__
int main() { launch({1, 1, 1}, {34, 1, 1}, alone); }
#endif
