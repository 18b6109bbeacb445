#include "preload/runtimes/cuda/cupti/driver.h"

#include "include/recording_gpu.h"
#include "preload/state/recording.h"
#include "preload/state/settings.h"
#include "preload/support/libc.h"
#include "preload/support/loader_error.h"

#include <cuda.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>

enum {
    MAX_CONTEXTS = 64
};

static void *_Atomic contexts[MAX_CONTEXTS];

static void *loaded_driver(void)
{
    return dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
}

/* As nvidia-smi writes it. The second version tells the partitions of one GPU apart. */
static record_ref record_uuid(void *driver, CUdevice device)
{
    CUresult (*get_uuid)(CUuuid *, CUdevice) = NULL;
    char text[64] = "GPU";
    size_t length = sizeof "GPU" - 1;
    CUuuid uuid;

    if ((!LOAD_FUNCTION(get_uuid, driver, "cuDeviceGetUuid_v2") &&
         !LOAD_FUNCTION(get_uuid, driver, "cuDeviceGetUuid")) ||
        get_uuid(&uuid, device) != CUDA_SUCCESS) {
        return 0;
    }
    for (size_t i = 0; i < sizeof uuid.bytes; i++) {
        bool starts_group = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
        length += (size_t)snprintf(text + length, sizeof text - length, "%s%02x",
                                   starts_group ? "-" : "", (unsigned char)uuid.bytes[i]);
    }
    return recording_add_text(TEXT_NAME, text);
}

static record_ref record_bus_id(void *driver, CUdevice device)
{
    __typeof__(cuDeviceGetPCIBusId) *get_bus_id = NULL;
    char text[32] = "";

    return LOAD_FUNCTION(get_bus_id, driver, "cuDeviceGetPCIBusId") &&
                   get_bus_id(text, sizeof text - 1, device) == CUDA_SUCCESS
               ? recording_add_text(TEXT_NAME, text)
               : 0;
}

static void record_identity(void *driver, CUdevice device, int ordinal)
{
    record_ref uuid = record_uuid(driver, device);
    record_ref bus_id = record_bus_id(driver, device);
    bool held = recording_hold();
    struct record_gpu_identity *identity = recording_append(sizeof *identity);

    if (identity) {
        identity->device = (uint16_t)ordinal;
        identity->uuid = uuid;
        identity->bus_id = bus_id;
        recording_publish(identity, RECORD_GPU_IDENTITY);
    }
    recording_let_go(held);
}

static void record_properties(void *driver, CUdevice device, int ordinal)
{
    __typeof__(cuDeviceGetAttribute) *get = NULL;
    struct record_gpu_properties found = {.device = (uint16_t)ordinal};

    if (!LOAD_FUNCTION(get, driver, "cuDeviceGetAttribute")) {
        return;
    }
    get(&found.compute_major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
    get(&found.compute_minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
    get(&found.multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device);
    get(&found.sm_threads, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, device);
    get(&found.sm_blocks, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, device);
    get(&found.sm_registers, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, device);
    get(&found.sm_shared_bytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, device);
    /* The driver is slow to give these, and only metrics are held against the peaks. */
    if (settings_text(SETTING_GPU_METRICS)) {
        get(&found.clock_khz, CU_DEVICE_ATTRIBUTE_CLOCK_RATE, device);
        get(&found.memory_clock_khz, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, device);
        get(&found.memory_bus_bits, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, device);
        get(&found.floats_per_double, CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO,
            device);
    }
    bool held = recording_hold();
    struct record_gpu_properties *properties = recording_append(sizeof *properties);
    if (properties) {
        found.head = properties->head;
        *properties = found;
        recording_publish(properties, RECORD_GPU_PROPERTIES);
    }
    recording_let_go(held);
}

static bool record_gpus(void *driver)
{
    static atomic_flag is_taken = ATOMIC_FLAG_INIT;
    __typeof__(cuDeviceGetCount) *get_count = NULL;
    __typeof__(cuDeviceGet) *get_device = NULL;
    __typeof__(cuDeviceGetName) *get_name = NULL;
    int count = 0;

    if (!LOAD_FUNCTION(get_count, driver, "cuDeviceGetCount") ||
        !LOAD_FUNCTION(get_device, driver, "cuDeviceGet") ||
        !LOAD_FUNCTION(get_name, driver, "cuDeviceGetName") || get_count(&count) != CUDA_SUCCESS) {
        return false;
    }
    if (atomic_flag_test_and_set(&is_taken)) {
        return true;
    }
    /* A name's position among the names is its GPU's number, so each must get one. */
    for (int ordinal = 0; ordinal < count; ordinal++) {
        CUdevice device = 0;
        char name[256] = "unknown";
        if (get_device(&device, ordinal) == CUDA_SUCCESS) {
            get_name(name, sizeof name - 1, device);
            record_identity(driver, device, ordinal);
            record_properties(driver, device, ordinal);
        }
        recording_add_text(TEXT_GPU_NAME, name);
    }
    return true;
}

bool driver_record_gpus(void)
{
    static atomic_bool recorded;

    if (!recorded) {
        int saved_errno = errno;
        struct loader_error *error = loader_error_set_aside();
        void *driver = loaded_driver();
        if (driver && record_gpus(driver)) {
            recorded = true;
        }
        loader_error_put_back(error);
        errno = saved_errno;
    }
    return recorded;
}

void *driver_current_context(void)
{
    static __typeof__(cuCtxGetCurrent) *_Atomic known;
    __typeof__(cuCtxGetCurrent) *get_current = known;
    CUcontext context = NULL;

    if (!get_current) {
        struct loader_error *error = loader_error_set_aside();
        void *driver = loaded_driver();
        if (driver && LOAD_FUNCTION(get_current, driver, "cuCtxGetCurrent")) {
            known = get_current;
        }
        loader_error_put_back(error);
    }
    return get_current && get_current(&context) == CUDA_SUCCESS ? context : NULL;
}

static void replace_context(void *wanted, void *replacement)
{
    for (int i = 0; i < MAX_CONTEXTS; i++) {
        void *expected = wanted;
        if (atomic_compare_exchange_strong(&contexts[i], &expected, replacement)) {
            return;
        }
    }
}

void driver_remember_context(void *context)
{
    replace_context(NULL, context);
}

void driver_forget_context(void *context)
{
    replace_context(context, NULL);
}

void driver_synchronise_contexts(void)
{
    void *driver = loaded_driver();
    __typeof__(cuCtxSetCurrent) *set_current = NULL;
    CUresult (*synchronise)(void) = NULL;

    if (!driver || !LOAD_FUNCTION(set_current, driver, "cuCtxSetCurrent") ||
        !LOAD_FUNCTION(synchronise, driver, "cuCtxSynchronize")) {
        return;
    }
    for (int i = 0; i < MAX_CONTEXTS; i++) {
        CUcontext context = contexts[i];
        if (context && set_current(context) == CUDA_SUCCESS) {
            synchronise();
        }
    }
    set_current(NULL);
}
