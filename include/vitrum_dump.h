/* Dumps registers and shared memory from inside a CUDA C++ or OpenCL C kernel. See docs/dumps.md.
 *
 *   dump_fragment(frag, N = 0, M = 0, S = 1)
 *       The first N threads of each block (0: all) dump the first M elements (0: all) of their
 *       fragment, at stride S.
 *   dump_shmem(ptr, size, S = 1)
 *       Each block dumps `size` elements in rows of 128 bytes, at stride S within each row.
 *
 * Both hold barriers, so every thread of a block must call them, with the same limits.
 *
 * CUDA C++: they are in vitrum::debug and cutlass::debug. This file needs no other. In a kernel
 * that vitrum compiled they write records for the host to order, and elsewhere they call printf.
 *
 * OpenCL C: they are macros, for kernels that vitrum compiled. The kernel must have VITRUM_DUMP
 * among its parameters. So must a function that dumps, whose caller passes `vitrum_dump`.
 */
#ifndef VITRUM_DUMP_H
#define VITRUM_DUMP_H

/* ---- What differs between the languages. Names that start with vd_ or VD_ are not stable. */

#ifdef __OPENCL_VERSION__
typedef long vd_long;
typedef ulong vd_bits;
#define VD_FUNCTION static inline
#define VD_GLOBAL global
#define VD_ADD atomic_add
#define VD_MIN atomic_min
#define VD_BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define VD_FLAT(id, size) (id(0) + size(0) * (id(1) + size(1) * (vd_long)id(2)))
#define VD_THREAD VD_FLAT(get_local_id, get_local_size)
#define VD_BLOCK VD_FLAT(get_group_id, get_num_groups)
#define VD_THREADS (get_local_size(0) * get_local_size(1) * get_local_size(2))
#else
#ifndef __CUDACC_RTC__
#include <stddef.h>
#include <stdio.h>
#endif
typedef long long vd_long;
typedef unsigned long long vd_bits;
#define VD_FUNCTION __device__ inline
#define VD_GLOBAL
#define VD_ADD atomicAdd
#define VD_MIN atomicMin
#define VD_BARRIER() __syncthreads()
#define VD_FLAT(id, size) (id.x + size.x * (id.y + size.y * (vd_long)id.z))
#define VD_THREAD VD_FLAT(threadIdx, blockDim)
#define VD_BLOCK VD_FLAT(blockIdx, gridDim)
#define VD_THREADS (blockDim.x * blockDim.y * blockDim.z)
#endif

/* ---- What a call dumps, and how it is recorded. The host's decoder has the same numbers. */

enum { VD_END, VD_FRAGMENT, VD_SHMEM, VD_BAD_N, VD_BAD_M, VD_BAD_S, VD_BAD_POINTER, VD_BAD_SIZE };
enum { VD_SIGNED, VD_UNSIGNED, VD_FLOAT, VD_DOUBLE };
/* The sink starts with these words. Records follow: VD_HEAD words, then two for each value. */
enum { VD_CURSOR, VD_CAPACITY, VD_LOST, VD_RECORDS = 4, VD_HEAD = 8 };

typedef struct {
    int what;
    int threads;   /* how many take part */
    vd_long count; /* values for each of them; for a bad argument, its value */
    vd_long row;   /* elements in a row; for a bad argument, the most that it may be */
    int stride;
} vd_plan;

VD_FUNCTION vd_plan vd_plan_of(int what, int threads, vd_long count, vd_long row, int stride) {
    vd_plan plan = {what, threads, count, row, stride};
    return plan;
}

VD_FUNCTION vd_long vd_steps(vd_long length, int stride) { return (length + stride - 1) / stride; }

VD_FUNCTION vd_plan vd_plan_fragment(int length, int N, int M, int S) {
    int threads = (int)VD_THREADS;
    if (N < 0 || N > threads) return vd_plan_of(VD_BAD_N, 1, N, threads, 1);
    if (M < 0 || M > length) return vd_plan_of(VD_BAD_M, 1, M, length, 1);
    if (M == 0) M = length;
    if (S < 1 || S > M) return vd_plan_of(VD_BAD_S, 1, S, M, 1);
    return vd_plan_of(VD_FRAGMENT, N == 0 ? threads : N, vd_steps(M, S), M, S);
}

VD_FUNCTION vd_plan vd_plan_shmem(int is_null, vd_long size, int element_bytes, int S) {
    int row = element_bytes < 128 ? 128 / element_bytes : 1;
    if (is_null) return vd_plan_of(VD_BAD_POINTER, 1, 0, 0, 1);
    if (size < 1) return vd_plan_of(VD_BAD_SIZE, 1, size, 0, 1);
    if (S < 1 || S > row) return vd_plan_of(VD_BAD_S, 1, S, row, 1);
    return vd_plan_of(VD_SHMEM, 1, size / row * vd_steps(row, S) + vd_steps(size % row, S), row, S);
}

/* The element that a thread's i-th value comes from. */
VD_FUNCTION vd_long vd_index(vd_plan plan, vd_long i) {
    vd_long shown = vd_steps(plan.row, plan.stride);
    return i / shown * plan.row + i % shown * plan.stride;
}

VD_FUNCTION void vd_put(VD_GLOBAL unsigned *words, vd_long i, vd_bits bits) {
    words[2 * i] = (unsigned)bits;
    words[2 * i + 1] = (unsigned)(bits >> 32);
}

/* Begins this thread's record. Returns where its values go, or null if it is to write none. */
VD_FUNCTION VD_GLOBAL unsigned *vd_record(VD_GLOBAL unsigned *sink, vd_plan plan, int type) {
    if (!sink || VD_THREAD >= plan.threads) return 0;
    int bad = plan.what >= VD_BAD_N;
    unsigned capacity = sink[VD_CAPACITY];
    vd_long count = bad ? 2 : plan.count;
    if (count > ((vd_long)capacity - VD_HEAD) / 2) {
        VD_ADD(sink + VD_LOST, 1u);
        return 0;
    }
    unsigned words = VD_HEAD + 2 * (unsigned)count, at = VD_ADD(sink + VD_CURSOR, words);
    if (at > capacity - words) {
        /* The sink stays full, and its cursor cannot wrap around. */
        VD_MIN(sink + VD_CURSOR, capacity);
        VD_ADD(sink + VD_LOST, 1u);
        if (at < capacity) sink[VD_RECORDS + at] = VD_END;
        return 0;
    }
    VD_GLOBAL unsigned *record = sink + VD_RECORDS + at, *values = record + VD_HEAD;
    record[0] = plan.what;
    record[1] = type;
    vd_put(record, 1, VD_BLOCK);
    record[4] = (unsigned)VD_THREAD;
    record[5] = plan.threads;
    record[6] = (unsigned)vd_steps(plan.row, plan.stride);
    record[7] = (unsigned)count;
    if (!bad) return values;
    vd_put(values, 0, plan.count);
    vd_put(values, 1, plan.row);
    return 0;
}

#ifdef __OPENCL_VERSION__ /* ---- OpenCL C */

#define VITRUM_DUMP global uint *vitrum_dump

/* Without barriers of their own, which some compilers mishandle in a function that branches. */
#define VD_WRITER(space, T, type, bits)                                                        \
    __attribute__((overloadable)) VD_FUNCTION void vd_write(VITRUM_DUMP, vd_plan plan,         \
                                                            space const T *from) {             \
        global uint *values = vd_record(vitrum_dump, plan, type);                              \
        for (long i = 0; values && i < plan.count; i++) {                                      \
            long at = vd_index(plan, i);                                                       \
            vd_put(values, i, bits);                                                           \
        }                                                                                      \
    }
#define VD_WRITERS(T, type, bits) VD_WRITER(private, T, type, bits) VD_WRITER(local, T, type, bits)
#define VD_INTEGERS(T) VD_WRITERS(T, VD_SIGNED, from[at]) VD_WRITERS(u##T, VD_UNSIGNED, from[at])
VD_INTEGERS(char)
VD_INTEGERS(short)
VD_INTEGERS(int)
VD_INTEGERS(long)
VD_WRITERS(signed char, VD_SIGNED, from[at])
VD_WRITERS(half, VD_FLOAT, as_uint(vload_half(at, from)))
VD_WRITERS(float, VD_FLOAT, as_uint(from[at]))
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
VD_WRITERS(double, VD_DOUBLE, as_ulong(from[at]))
#endif

#define VD_DUMP(from, plan) (VD_BARRIER(), vd_write(vitrum_dump, plan, from), VD_BARRIER())
#define VD_DUMP_FRAGMENT(frag, N, M, S) \
    VD_DUMP(frag, vd_plan_fragment(sizeof(frag) / sizeof((frag)[0]), N, M, S))
#define VD_DUMP_SHMEM(ptr, size, S) \
    VD_DUMP(ptr, vd_plan_shmem(vd_is_null(ptr), size, sizeof((ptr)[0]), S))
VD_FUNCTION int vd_is_null(local const void *pointer) { return !pointer; }

/* Default arguments, chosen by how many were given. */
#define VD_FIFTH(a, b, c, d, fifth, ...) fifth
#define VD_FRAGMENT_1(frag) VD_DUMP_FRAGMENT(frag, 0, 0, 1)
#define VD_FRAGMENT_2(frag, N) VD_DUMP_FRAGMENT(frag, N, 0, 1)
#define VD_FRAGMENT_3(frag, N, M) VD_DUMP_FRAGMENT(frag, N, M, 1)
#define VD_SHMEM_2(ptr, size) VD_DUMP_SHMEM(ptr, size, 1)
#define dump_fragment(...) \
    VD_FIFTH(__VA_ARGS__, VD_DUMP_FRAGMENT, VD_FRAGMENT_3, VD_FRAGMENT_2, VD_FRAGMENT_1, )(__VA_ARGS__)
#define dump_shmem(...) \
    VD_FIFTH(__VA_ARGS__, VD_DUMP_SHMEM, VD_DUMP_SHMEM, VD_SHMEM_2, VD_DUMP_SHMEM, )(__VA_ARGS__)

#else /* ---- CUDA C++ */

#ifdef VITRUM_DUMP_TO_BUFFER
__device__ unsigned *vitrum_dump; /* set by the host before each launch */
#endif

namespace vitrum {
namespace debug {
namespace detail {

struct Value {
    int type;
    vd_bits bits;
};

/* Every other type is a narrow one, such as a half or a 4-bit integer, that a float holds exactly. */
template <typename T> VD_FUNCTION Value value(T const &x) { return {VD_FLOAT, __float_as_uint(float(x))}; }
VD_FUNCTION Value value(double x) { return {VD_DOUBLE, (vd_bits)__double_as_longlong(x)}; }
#define VD_INTEGERS(T)                                                         \
    VD_FUNCTION Value value(signed T x) { return {VD_SIGNED, (vd_bits)x}; }    \
    VD_FUNCTION Value value(unsigned T x) { return {VD_UNSIGNED, (vd_bits)x}; }
VD_INTEGERS(char)
VD_INTEGERS(short)
VD_INTEGERS(int)
VD_INTEGERS(long)
VD_INTEGERS(long long)

#ifdef VITRUM_DUMP_TO_BUFFER

template <typename Element, typename Source> VD_FUNCTION void dump(vd_plan plan, Source const &from) {
    VD_BARRIER();
    bool reads = plan.what < VD_BAD_N && VD_THREAD < plan.threads;
    unsigned *values = vd_record(vitrum_dump, plan, reads ? value(Element(from[0])).type : 0);
    for (vd_long i = 0; values && i < plan.count; i++)
        vd_put(values, i, value(Element(from[(int)vd_index(plan, i)])).bits);
    VD_BARRIER();
}

#else

/* With enough digits to tell any two values apart. */
VD_FUNCTION void print(Value value) {
    if (value.type == VD_SIGNED) printf("%lld ", (vd_long)value.bits);
    if (value.type == VD_UNSIGNED) printf("%llu ", value.bits);
    if (value.type == VD_FLOAT) printf("%.9g ", __uint_as_float((unsigned)value.bits));
    if (value.type == VD_DOUBLE) printf("%.17g ", __longlong_as_double((vd_long)value.bits));
}

VD_FUNCTION void complain(vd_plan plan) {
    vd_long value = plan.count, most = plan.row;
    if (plan.what == VD_BAD_N) printf("dump: N is %lld, but must be from 0 to %lld\n", value, most);
    if (plan.what == VD_BAD_M) printf("dump: M is %lld, but must be from 0 to %lld\n", value, most);
    if (plan.what == VD_BAD_S) printf("dump: S is %lld, but must be from 1 to %lld\n", value, most);
    if (plan.what == VD_BAD_SIZE) printf("dump: size is %lld, but must be at least 1\n", value);
    if (plan.what == VD_BAD_POINTER) printf("dump: ptr is null\n");
}

template <typename Element, typename Source> VD_FUNCTION void dump(vd_plan plan, Source const &from) {
    bool shmem = plan.what == VD_SHMEM, speaks = VD_THREAD == 0 && (shmem || VD_BLOCK == 0);
    VD_BARRIER();
    if (plan.what >= VD_BAD_N) {
        if (speaks) complain(plan);
        return;
    }
    if (speaks && shmem) printf("\n********Dumping the shared memory of TB %lld*******\n\n", VD_BLOCK);
    if (speaks && !shmem) printf("\n*******************Dumping the fragments*******************\n\n");
    for (int turn = 0; turn < plan.threads; turn++) {
        if (turn == VD_THREAD) {
            if (!shmem) printf("TB%lld W%d T%d: ", VD_BLOCK, turn / 32, turn % 32);
            for (vd_long i = 0; i < plan.count; i++) {
                print(value(Element(from[(int)vd_index(plan, i)])));
                if (i + 1 == plan.count || (i + 1) % vd_steps(plan.row, plan.stride) == 0) printf("\n");
            }
        }
        VD_BARRIER();
    }
    if (speaks) printf("\n***********************************************************\n\n");
    VD_BARRIER();
}

#endif

/* Chooses the form of a fragment: with size() and value_type, as CUTLASS's are, or wmma's. */
template <typename F, typename Element = typename F::value_type>
VD_FUNCTION void fragment(F const &frag, int N, int M, int S, int) {
    dump<Element>(vd_plan_fragment((int)frag.size(), N, M, S), frag);
}
template <typename F, typename Element = typename F::storage_element_type>
VD_FUNCTION void fragment(F const &frag, int N, int M, int S, long) {
    dump<Element>(vd_plan_fragment((int)(sizeof frag.x / sizeof frag.x[0]), N, M, S), frag.x);
}
template <typename Element, size_t length>
VD_FUNCTION void fragment(Element const (&frag)[length], int N, int M, int S, int) {
    dump<Element>(vd_plan_fragment((int)length, N, M, S), frag);
}

}  // namespace detail

template <typename Fragment>
VD_FUNCTION void dump_fragment(Fragment const &frag, int N = 0, int M = 0, int S = 1) {
    detail::fragment(frag, N, M, S, 0);
}

template <typename Element> VD_FUNCTION void dump_shmem(Element const *ptr, size_t size, int S = 1) {
    detail::dump<Element>(vd_plan_shmem(ptr == nullptr, (vd_long)size, sizeof(Element), S), ptr);
}

}  // namespace debug
}  // namespace vitrum

/* Beside CUTLASS's own header, its own functions are found first. */
namespace cutlass {
namespace debug {
using namespace ::vitrum::debug;
}
}

#endif
#endif
