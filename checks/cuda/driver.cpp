// A stand-in for libcuda, built against the real cuda.h: two devices whose memory is the host's.
// Work is done at once. It aborts where a real driver would fault, or would need a current context,
// and where two kernels that share a buffer could overlap.
#include <cuda.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <map>
#include <vector>

#define MUST(ok) ((ok) ? (void)0 : (fprintf(stderr, "stand-in: %s: %s\n", __func__, #ok), abort()))
#define OK CUDA_SUCCESS

struct CUctx_st { std::map<CUdeviceptr, size_t> memory; };
// For each stream, the number of its last launch that is sure to end before some point.
typedef std::map<CUstream, int> Past;
struct CUstream_st { CUcontext context; Past past; };
struct CUevent_st { CUcontext context; bool timed; double ms; int waits; Past past; };
struct Size { unsigned x, y, z; };

static CUctx_st contexts[2];
static thread_local std::vector<CUcontext> stack;

static Past finished;
static std::map<CUdeviceptr, std::pair<CUstream, int>> last_launch;

static void learn(Past &past, const Past &more) {
    for (auto [stream, launch] : more)
        if (launch > past[stream]) past[stream] = launch;
}

static CUcontext current() {
    MUST(!stack.empty());
    return stack.back();
}

// The stand-in libraries use these too.
extern "C" void stand_in_uses(CUstream stream) { MUST(stream && stream->context == current()); }
extern "C" void *stand_in_touches(CUdeviceptr start, size_t bytes) {
    auto after = current()->memory.upper_bound(start);
    MUST(after-- != current()->memory.begin() && start + bytes <= after->first + after->second);
    return (void *)start;
}

CUresult cuInit(unsigned) { return getenv("STAND_IN_EMPTY") ? CUDA_ERROR_NO_DEVICE : OK; }
CUresult cuDriverGetVersion(int *version) { return *version = getenv("STAND_IN_12") ? 12020 : 13000, OK; }
CUresult cuGetErrorName(CUresult error, const char **name) {
    *name = error == CUDA_ERROR_NO_DEVICE ? "CUDA_ERROR_NO_DEVICE" : nullptr;
    return *name ? OK : CUDA_ERROR_INVALID_VALUE;
}
CUresult cuDeviceGetCount(int *count) { return *count = 2, OK; }
CUresult cuDeviceGet(CUdevice *device, int ordinal) { return *device = ordinal, OK; }
CUresult cuDeviceGetName(char *name, int size, CUdevice device) { return snprintf(name, size, "Stand-in %d", device), OK; }
CUresult cuDeviceTotalMem(size_t *bytes, CUdevice) { return *bytes = 8ul << 30, OK; }
CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device) { return memset(uuid, 0xa0 + device, sizeof *uuid), OK; }
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice device) {
    switch (which) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return *value = device ? 7 : 9, OK;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return *value = device ? 5 : 0, OK;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return *value = 2, OK;
    default: return *value = 0, OK;
    }
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) { return *context = contexts + device, OK; }
CUresult cuDevicePrimaryCtxRelease(CUdevice) { return OK; }
CUresult cuCtxPushCurrent(CUcontext context) { return stack.push_back(context), OK; }
CUresult cuCtxPopCurrent(CUcontext *context) { return *context = current(), stack.pop_back(), OK; }
CUresult cuCtxGetCurrent(CUcontext *context) { return *context = stack.empty() ? nullptr : current(), OK; }
CUresult cuCtxSetCurrent(CUcontext context) { return stack = {context}, OK; }
CUresult cuCtxSynchronize() { return current(), OK; }

CUresult cuMemAlloc(CUdeviceptr *start, size_t bytes) {
    MUST(bytes > 0);
    if (bytes > 8ul << 30) return CUDA_ERROR_OUT_OF_MEMORY;
    *start = (CUdeviceptr)memset(malloc(bytes), 0xff, bytes);
    return current()->memory[*start] = bytes, OK;
}
CUresult cuMemFree(CUdeviceptr start) { return MUST(current()->memory.erase(start)), last_launch.erase(start), free((void *)start), OK; }
CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream stream) {
    return stand_in_uses(stream), memset(stand_in_touches(to, bytes), value, bytes), OK;
}
CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
    while (count--) ((unsigned *)to)[count] = value;
    return stand_in_uses(stream), OK;
}
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
    return stand_in_uses(stream), memcpy(stand_in_touches(to, bytes), from, bytes), OK;
}
CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream stream) {
    return stand_in_uses(stream), memcpy(to, stand_in_touches(from, bytes), bytes), OK;
}
CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
    return cuMemcpyHtoDAsync(to, stand_in_touches(from, bytes), bytes, stream);
}

CUresult cuStreamCreate(CUstream *stream, unsigned) { return *stream = new CUstream_st{current()}, OK; }
CUresult cuStreamDestroy(CUstream stream) { return stand_in_uses(stream), delete stream, OK; }
static int waits;
CUresult cuStreamSynchronize(CUstream stream) { return stand_in_uses(stream), learn(finished, stream->past), waits++, OK; }
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned) {
    return stand_in_uses(stream), learn(stream->past, event->past), OK;
}
CUresult cuEventCreate(CUevent *event, unsigned flags) {
    return *event = new CUevent_st{current(), !(flags & CU_EVENT_DISABLE_TIMING), 0, 0}, OK;
}
CUresult cuEventDestroy(CUevent event) { return MUST(event->context == current()), delete event, OK; }
CUresult cuEventRecord(CUevent event, CUstream stream) {
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    event->past = stream->past;
    return stand_in_uses(stream), event->ms = now.tv_sec * 1e3 + now.tv_nsec / 1e6, event->waits = waits, OK;
}
// An event seems to be pending until someone has waited.
CUresult cuEventQuery(CUevent event) { return event->waits == waits ? CUDA_ERROR_NOT_READY : OK; }
CUresult cuEventElapsedTime(float *ms, CUevent start, CUevent end) {
    return MUST(start->timed && end->timed), *ms = end->ms - start->ms, cuEventQuery(end);
}

// The stand-in NVRTC's image is the path of a shared library. Its handle is also the function's.
CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    if (!memcmp(image, "\177ELF", 4)) return CUDA_ERROR_NO_BINARY_FOR_GPU;
    return current(), *module = (CUmodule)dlopen((const char *)image, RTLD_NOW), MUST(*module), OK;
}
CUresult cuModuleUnload(CUmodule) { return current(), OK; }
CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    return *function = (CUfunction)module, dlsym(module, name) ? OK : CUDA_ERROR_NOT_FOUND;
}
CUresult cuModuleGetGlobal(CUdeviceptr *start, size_t *, CUmodule module, const char *name) {
    return (*start = (CUdeviceptr)dlsym(module, name)) ? OK : CUDA_ERROR_NOT_FOUND;
}
CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int) { return OK; }
CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *, size_t *size) {
    return (*size = ((size_t(*)(size_t))dlsym(function, "size_of"))(index)) ? OK : CUDA_ERROR_INVALID_VALUE;
}
CUresult cuLaunchKernel(CUfunction function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                        unsigned bz, unsigned, CUstream stream, void **values, void **) {
    static int launches;
    stand_in_uses(stream), stream->past[stream] = ++launches;
    for (size_t index = 0, size; cuFuncGetParamInfo(function, index, nullptr, &size) == OK; index++) {
        CUdeviceptr start = size == sizeof start ? *(CUdeviceptr *)values[index] : 0;
        if (!current()->memory.count(start)) continue;
        auto [other, launch] = last_launch[start];
        MUST(launch <= stream->past[other] || launch <= finished[other]);
        last_launch[start] = {stream, launches};
    }
    return ((void (*)(Size, Size, void **))dlsym(function, "lowered"))({gx, gy, gz}, {bx, by, bz}, values), OK;
}
