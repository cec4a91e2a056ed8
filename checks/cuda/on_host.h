// Lets a C++ compiler build a CUDA kernel for the host, with one POSIX thread for each of a block's.
#include <pthread.h>
#include <string.h>

#include <utility>

#define __global__
#define __device__
#define __shared__ static

struct dim3 { unsigned x, y, z; };
static thread_local dim3 threadIdx;
static dim3 blockIdx, blockDim, gridDim;
static pthread_barrier_t block_barrier;

inline void __syncthreads() { pthread_barrier_wait(&block_barrier); }
inline unsigned atomicAdd(unsigned *at, unsigned x) { return __atomic_fetch_add(at, x, __ATOMIC_RELAXED); }
inline unsigned atomicMin(unsigned *at, unsigned x) {
    unsigned old = atomicAdd(at, 0);
    while (old > x && !__atomic_compare_exchange_n(at, &old, x, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {}
    return old;
}
inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
inline long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
inline double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }

static dim3 unflatten(unsigned long id, dim3 size) {
    return {unsigned(id % size.x), unsigned(id / size.x % size.y), unsigned(id / size.x / size.y)};
}

// Blocks run one at a time, the last first, since a GPU promises no order.
template <typename Body> void launch(dim3 blocks, dim3 threads, Body body) {
    static Body *current;
    current = &body, gridDim = blocks, blockDim = threads;
    unsigned long count = threads.x * threads.y * threads.z;
    auto thread = [](void *id) -> void * { return threadIdx = unflatten((unsigned long)id, blockDim), (*current)(), nullptr; };
    pthread_barrier_init(&block_barrier, nullptr, count);
    for (unsigned block = blocks.x * blocks.y * blocks.z; block--;) {
        pthread_t started[1024];
        blockIdx = unflatten(block, blocks);
        for (unsigned long id = 1; id < count; id++) pthread_create(started + id, nullptr, thread, (void *)id);
        thread(nullptr);
        for (unsigned long id = 1; id < count; id++) pthread_join(started[id], nullptr);
    }
    pthread_barrier_destroy(&block_barrier);
}

// What the stand-in driver needs of a kernel.
template <typename... T> size_t parameter_size(void (*)(T...), size_t index) {
    size_t sizes[] = {sizeof(T)..., 0};
    return index < sizeof...(T) ? sizes[index] : 0;
}
template <typename... T, size_t... I> void call(void (*kernel)(T...), void **values, std::index_sequence<I...>) {
    kernel(*(T *)values[I]...);
}
template <typename... T> void launch_with(void (*kernel)(T...), dim3 blocks, dim3 threads, void **values) {
    launch(blocks, threads, [=] { call(kernel, values, std::index_sequence_for<T...>()); });
}
