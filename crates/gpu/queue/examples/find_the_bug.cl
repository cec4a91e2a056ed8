// C = A B for row-major N x N matrices, in tiles. It has a bug unless FIXED is defined.
#include "vitrum_dump.h"

#define N 16
#define TILE 8

#ifndef __OPENCL_VERSION__ // The same text is CUDA C++.
using namespace vitrum::debug;
#define KERNEL(...) __global__ void tiled_gemm(__VA_ARGS__)
#define GLOBAL
#define SHARED __shared__
#define barrier(fence) __syncthreads()
#define get_local_id(axis) (axis ? threadIdx.y : threadIdx.x)
#define get_group_id(axis) (axis ? blockIdx.y : blockIdx.x)
#else
#define KERNEL(...) kernel void tiled_gemm(__VA_ARGS__, VITRUM_DUMP)
#define GLOBAL global
#define SHARED local
#endif

KERNEL(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *c) {
    SHARED float a_tile[TILE * TILE], b_tile[TILE * TILE];
    int x = get_local_id(0), row = get_group_id(1) * TILE + get_local_id(1);
    int y = get_local_id(1), col = get_group_id(0) * TILE + get_local_id(0);
    float sum = 0, column[TILE];

    for (int done = 0; done < N; done += TILE) {
        a_tile[y * TILE + x] = a[row * N + done + x];
#ifdef FIXED
        b_tile[y * TILE + x] = b[(done + y) * N + col];
#else
        b_tile[y * TILE + x] = b[(done + y) * TILE + col];
#endif
        barrier(CLK_LOCAL_MEM_FENCE);
        dump_shmem(b_tile, TILE * TILE);

        for (int k = 0; k < TILE; k++) column[k] = b_tile[k * TILE + x];
        dump_fragment(column, 2);

        for (int k = 0; k < TILE; k++) sum += a_tile[y * TILE + k] * column[k];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * N + col] = sum;
}
