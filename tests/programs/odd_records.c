/* Shows the library calls and records that the stand-in's devices never make. */
#include "../standin/hooks.h"
#include "program.h"

#include <dlfcn.h>

/* A macro, so that the call is at its user's line. It gives the correlation id. */
#define PLAY(function, ...)                                                                        \
    __extension__({                                                                                \
        struct api_call call = {.domain = CUPTI_CB_DOMAIN_DRIVER_API,                              \
                                .id = CUPTI_DRIVER_TRACE_CBID_##function,                          \
                                .params = &(function##_params){__VA_ARGS__}};                      \
        standin_enter(&call);                                                                      \
        standin_leave(&call, 0);                                                                   \
        call.correlation_id;                                                                       \
    })

static void kernel(uint64_t start_ns, uint64_t end_ns)
{
    CUpti_ActivityKernel10 record = {
        .kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
        .name = "odd",
        .correlationId = PLAY(cuLaunchGrid, 0),
        .start = start_ns,
        .end = end_ns,
    };

    CHECK(standin_stage_record(&record, sizeof record, 0));
}

static void bad_times(void)
{
    static const uint64_t times[][2] = {{1000, 1500}, {0, 0}, {3000, 2000}};

    for (volatile size_t i = 0; i < 3; i++) {
        kernel(times[i][0], times[i][1]);
    }
}

static void untimed_migration(void)
{
    CUpti_ActivityUnifiedMemoryCounter3 record = {
        .kind = CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER,
        .counterKind = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD,
        .value = PAGE_BYTES,
    };

    kernel(1000, 1500);
    CHECK(standin_stage_record(&record, sizeof record, 0));
}

static bool fails_at_end;

__attribute__((destructor)) static void launch_too_late(void)
{
    struct api_call call = {.domain = CUPTI_CB_DOMAIN_DRIVER_API,
                            .id = CUPTI_DRIVER_TRACE_CBID_cuLaunchGrid};

    if (fails_at_end) {
        standin_enter(&call);
        standin_leave(&call, CUDA_ERROR_DEINITIALIZED);
    }
}

static void late_failure(void)
{
    kernel(1000, 1500);
    fails_at_end = true;
}

static void unknown_kinds(void)
{
    CUpti_Activity unknown[8] = {{.kind = (CUpti_ActivityKind)9999}};

    kernel(1000, 1500);
    CHECK(standin_stage_record(unknown, sizeof unknown, 0));
}

static void decompress(void)
{
    CUpti_ActivityMemDecompress record = {
        .kind = CUPTI_ACTIVITY_KIND_MEM_DECOMPRESS,
        .correlationId = PLAY(cuMemBatchDecompressAsync, .count = 3),
        .numberOfOperations = 3,
        .sourceBytes = 5000,
        .start = 1000,
        .end = 1700,
    };

    CHECK(standin_stage_record(&record, sizeof record, 0));
}

static void device_graph(void)
{
    PLAY(cuGraphInstantiateWithFlags, .flags = CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH);
    kernel(1000, 1500);
}

static void conditional(void)
{
    PLAY(cuGraphConditionalHandleCreate, 0);
    kernel(1000, 1500);
}

/* As NCCL frees its memory: it finds the handle by retaining it, and so releases it twice. */
static void handles(void)
{
    CUmemAllocationProp device = {CU_MEM_ALLOCATION_TYPE_PINNED, 0, {CU_MEM_LOCATION_TYPE_DEVICE}};
    CUmemAllocationProp host = {CU_MEM_ALLOCATION_TYPE_PINNED, 0, {CU_MEM_LOCATION_TYPE_HOST_NUMA}};
    CUmemGenericAllocationHandle freed = 71;
    CUmemGenericAllocationHandle kept = 72;

    PLAY(cuMemCreate, &freed, 1000, &host);
    PLAY(cuMemCreate, &kept, 2000, &device);
    PLAY(cuMemRetainAllocationHandle, &freed);
    PLAY(cuMemRetainAllocationHandle, &kept);
    PLAY(cuMemRelease, freed);
    PLAY(cuMemRelease, freed);
    PLAY(cuMemRelease, kept);
}

static void page(CUpti_ActivityUnifiedMemoryCounterKind kind, CUdeviceptr address, uint64_t value)
{
    CUpti_ActivityUnifiedMemoryCounter3 record = {
        .kind = CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER,
        .counterKind = kind,
        .flags = CUPTI_ACTIVITY_UNIFIED_MEMORY_MIGRATION_CAUSE_COHERENCE,
        .address = address,
        .value = value,
        .start = standin_now_ns(),
    };

    record.end = record.start + 100;
    CHECK(standin_stage_record(&record, sizeof record, 0));
}

/* The driver packs small allocations side by side. */
static void packed(void)
{
    CUdeviceptr flag = 1 << 30;
    CUdeviceptr small = flag + 1024;
    CUdeviceptr large = flag + PAGE_BYTES;
    CUdeviceptr apart = 2 * flag;

    PLAY(cuMemAllocManaged, &flag, 1024);     /* @flag */
    PLAY(cuMemAllocManaged, &small, 3072);    /* @small */
    PLAY(cuMemAllocManaged, &large, 1 << 20); /* @large */
    PLAY(cuMemAllocManaged, &apart, 100);     /* @apart */
    for (int i = 0; i < 4; i++) {
        page(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT, flag, 1);
    }
    page(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD, flag, 512 << 10);
    page(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD, apart, PAGE_BYTES);
}

/* It is looked up before CUDA starts. */
static __typeof__(cuptiSubscribe_v2) *subscribe;

static void late_profiler(void)
{
    char holder[CUPTI_OLD_SUBSCRIBER_NAME_MIN_LEN] = "";
    CUpti_SubscriberParams names = {sizeof names, "own", holder, sizeof holder};
    CUpti_SubscriberHandle subscriber = NULL;

    kernel(1000, 1500);
    printf("%d %s\n", subscribe(&subscriber, NULL, NULL, &names), holder);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"bad-times", bad_times},
        {"untimed-migration", untimed_migration},
        {"late-failure", late_failure},
        {"unknown-kinds", unknown_kinds},
        {"decompress", decompress},
        {"device-graph", device_graph},
        {"conditional", conditional},
        {"handles", handles},
        {"packed", packed},
        {"late-profiler", late_profiler},
        {0},
    };

    subscribe = dlsym(dlopen("libcupti.so.13", RTLD_NOW),
                      getenv("UNSEEN") ? "cuptiSubscribeUnseen" : "cuptiSubscribe_v2");
    CHECK(cuInit(0) == CUDA_SUCCESS); /* @init */
    return run_scenario(scenarios, argc, argv);
}
