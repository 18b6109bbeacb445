#include "device.h"

#include "../common/quirks.h"
#include "../common/settings.h"
#include "calls.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define DEFAULT_MEMORY_MIB (16 * 1024)
#define MAX_MEMORY_MIB (1024 * 1024)
#define MAX_THREADS_PER_NS 1000000

static int attributes[CU_DEVICE_ATTRIBUTE_MAX] = {
    [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = 1024,
    [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X] = 1024,
    [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y] = 1024,
    [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z] = 64,
    [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X] = INT32_MAX,
    [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y] = UINT16_MAX,
    [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z] = UINT16_MAX,
    [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK] = 48 * 1024,
    [CU_DEVICE_ATTRIBUTE_WARP_SIZE] = 32,
    [CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK] = 64 * 1024,
    [CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR] = 64 * 1024,
    [CU_DEVICE_ATTRIBUTE_CLOCK_RATE] = 1000 * 1000,
    [CU_DEVICE_ATTRIBUTE_GPU_OVERLAP] = 1,
    [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = 4,
    [CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY] = 1,
    [CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS] = 1,
    [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR] = 2048,
    [CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR] = 32,
    [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR] = 164 * 1024,
    [CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE] = 1000 * 1000,
    [CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH] = 64,
    [CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO] = 2,
    [CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT] = 1,
    [CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING] = 1,
    [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = 8,
    [CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY] = 1,
    [CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS] = 1,
    [CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH] = 1,
};

static atomic_bool started;
static size_t memory_bytes;
static uint64_t threads_per_ns;

/* Like the real driver, says nothing about a bad path or a missing symbol. */
static void inject_tool(void)
{
    const char *path = getenv("CUDA_INJECTION64_PATH");
    if (has_quirk(QUIRK_NO_INJECTION) || path == NULL || *path == '\0') {
        return;
    }
    void *tool = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (tool == NULL) {
        return;
    }
    int (*initialise)(void) = (int (*)(void))dlsym(tool, "InitializeInjection");
    if (initialise != NULL) {
        initialise();
    }
}

void device_start(void)
{
    /* Other threads wait for the tool to be ready; the tool itself may call back in. */
    static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    static bool attempted;

    pthread_mutex_lock(&mutex);
    if (!attempted) {
        attempted = true;
        identity_choose_devices();
        long memory_mib = read_setting("STANDIN_MEMORY_MIB", DEFAULT_MEMORY_MIB, 1, MAX_MEMORY_MIB);
        memory_bytes = (size_t)memory_mib << 20;
        threads_per_ns = (uint64_t)read_setting("STANDIN_THREADS_PER_NS", 1, 1, MAX_THREADS_PER_NS);
        inject_tool();
        started = true;
        observer_notify_resource(CUPTI_CBID_RESOURCE_CU_INIT_FINISHED, NULL, NULL);
    }
    pthread_mutex_unlock(&mutex);
}

bool device_has_started(void)
{
    return started;
}

size_t device_memory_bytes(void)
{
    return memory_bytes;
}

uint64_t device_threads_per_ns(void)
{
    return threads_per_ns;
}

void standin_set_attribute(CUdevice_attribute attribute, int value)
{
    attributes[attribute] = value;
}

int device_attribute(CUdevice_attribute attribute)
{
    return attributes[attribute];
}

static CUresult initialise(unsigned flags)
{
    if (flags != 0) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    device_start();
    return device_count() == 0 ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags)
{
    return DRIVER_CALL(cuInit, NEEDS_NOTHING, initialise(flags), flags);
}

CUresult cuDriverGetVersion(int *version)
{
    return DRIVER_CALL(cuDriverGetVersion, NEEDS_NOTHING, ANSWER(version, CUDA_VERSION), version);
}

CUresult cuGetErrorString(CUresult error, const char **text)
{
    static _Thread_local char message[48];
    snprintf(message, sizeof message, "stand-in driver error %d", (int)error);
    return ANSWER(text, error == CUDA_SUCCESS ? "no error" : message);
}

CUresult cuDeviceGetCount(int *count)
{
    return DEVICE_CALL(cuDeviceGetCount, ANSWER(count, device_count()), count);
}

static CUresult get_device(CUdevice *device, int ordinal)
{
    CUresult result = device_check(ordinal);
    return result == CUDA_SUCCESS ? ANSWER(device, ordinal) : result;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    return DEVICE_CALL(cuDeviceGet, get_device(device, ordinal), device, ordinal);
}

static CUresult get_total_memory(size_t *bytes, CUdevice device)
{
    CUresult result = ANSWER(bytes, device_memory_bytes());
    return result == CUDA_SUCCESS ? device_check(device) : result;
}

CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice device)
{
    return DEVICE_CALL(cuDeviceTotalMem_v2, get_total_memory(bytes, device), bytes, device);
}

static CUresult get_attribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    if (value == NULL || (unsigned)attribute >= CU_DEVICE_ATTRIBUTE_MAX) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    *value = device_attribute(attribute);
    return device_check(device);
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    return DEVICE_CALL(cuDeviceGetAttribute, get_attribute(value, attribute, device), value,
                       attribute, device);
}

static CUresult can_access_peer(int *can_access, CUdevice device, CUdevice peer)
{
    if (device_check(device) != CUDA_SUCCESS || device_check(peer) != CUDA_SUCCESS) {
        return CUDA_ERROR_INVALID_DEVICE;
    }
    return ANSWER(can_access, device != peer);
}

CUresult cuDeviceCanAccessPeer(int *can_access, CUdevice device, CUdevice peer)
{
    return DEVICE_CALL(cuDeviceCanAccessPeer, can_access_peer(can_access, device, peer), can_access,
                       device, peer);
}

/* These two only give a subscriber its callbacks. */
CUresult cuProfilerStart(void)
{
    return TRACE_DRIVER(cuProfilerStart, NEEDS_CONTEXT, NULL, NULL, CUDA_SUCCESS);
}

CUresult cuProfilerStop(void)
{
    return TRACE_DRIVER(cuProfilerStop, NEEDS_CONTEXT, NULL, NULL, CUDA_SUCCESS);
}
