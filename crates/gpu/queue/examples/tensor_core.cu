// One warp multiplies a 16x16 A by a 16x8 B on the tensor cores, and dumps its accumulators.
#include "vitrum_dump.h"

// A is row-major and B column-major. Each word holds two halves.
__global__ void tensor_core(const unsigned *a, const unsigned *b) {
    int row = threadIdx.x / 4, pair = threadIdx.x % 4;
    a += 8 * row + pair;
    b += 8 * row + pair;
    float c[4] = {};
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
        : "r"(a[0]), "r"(a[64]), "r"(a[4]), "r"(a[68]), "r"(b[0]), "r"(b[4]));
    vitrum::debug::dump_fragment(c);
}
