// Every form of fragment and element that the CUDA header takes.
#include <cuda_bf16.h>
#include <mma.h>

#include "vitrum_dump.h"

using namespace vitrum::debug;

// Shaped like CUTLASS's Array of a narrow type, whose [] returns a stand-in for a reference.
struct Packed {
    using value_type = __half;
    struct Reference {
        __half value;
        __device__ operator __half() const { return value; }
    };
    __half storage[4];
    __device__ size_t size() const { return 4; }
    __device__ Reference operator[](size_t i) const { return {storage[i]}; }
};

template <typename T> __device__ void both() {
    __shared__ T memory[4];
    T fragment[3] = {};
    dump_fragment(fragment, 1);
    dump_shmem(memory, 4, 2);
}

__global__ void forms() {
    using namespace nvcuda::wmma;
    fragment<accumulator, 16, 16, 16, float> sums;
    fragment<matrix_a, 16, 16, 16, __half, row_major> operand;
    fill_fragment(sums, 1.0f);
    fill_fragment(operand, __half(1.0f));
    dump_fragment(sums);
    dump_fragment(operand, 4, 8, 2);
    dump_fragment(Packed{});
    both<__nv_bfloat16>();
    both<double>();
    both<char>();
    both<unsigned long long>();
}
