// For each rule, a scenario that trips it and no other. With MENDED set, each follows the advice.
#include "managed.h"

#include <pthread.h>

static bool mended;

static void demand_paging()
{
    char *data = nullptr;

    cudaMallocManaged(&data, MIB); // @demand-paging
    fill(data, MIB);
    if (mended) {
        prefetch(data, MIB, 0);
    }
    increment<<<1, 32>>>(data, MIB); // @faulting-launch
    cudaFree(data);
}

static void ping_pong()
{
    char *data = nullptr;

    cudaMallocManaged(&data, MIB); // @ping-pong
    fill(data, MIB);
    prefetch(data, MIB, 0);
    for (int step = 0; step < 8; step++) {
        increment<<<1, 32>>>(data, MIB);
        cudaDeviceSynchronize();
        if (mended) {
            increment<<<1, 1>>>(data, 1);
        } else {
            *(volatile char *)data = 0; // @touch
        }
    }
    cudaDeviceSynchronize();
    fill(data, MIB);
    cudaFree(data);
}

// For a GPU of 1 MiB.
static void eviction()
{
    char *data = nullptr;

    cudaMallocManaged(&data, 2 * MIB); // @eviction
    fill(data, 2 * MIB);
    for (char *piece = data; piece < data + 2 * MIB; piece += MIB) {
        prefetch(piece, MIB, 0);
        increment<<<1, 32>>>(piece, MIB);
        if (mended) {
            prefetch(piece, MIB, cudaCpuDeviceId);
        }
    }
    cudaFree(data);
}

static void pageable_copy()
{
    static char host[1 << 20];
    void *device = nullptr;

    cudaMalloc(&device, MIB);
    if (mended) {
        cudaHostRegister(host, MIB, 0);
    }
    cudaMemcpyAsync(device, host, MIB, cudaMemcpyHostToDevice); // @pageable-async-copy
    cudaFree(device);
    cudaHostUnregister(host);
}

static void tiny_copies()
{
    static char host[8000];
    size_t piece = mended ? sizeof host : 8;
    char *device = nullptr;

    cudaMalloc(&device, sizeof host);
    for (size_t at = 0; at < sizeof host; at += piece) {
        cudaMemcpy(device + at, host + at, piece, cudaMemcpyHostToDevice); // @tiny-copies
    }
    cudaFree(device);
}

static void allocation_in_loop()
{
    char *scratch = nullptr;

    for (int step = 0; step < 40; step++) {
        if (mended) {
            cudaMallocAsync(&scratch, KIB, 0);
        } else {
            cudaMalloc(&scratch, KIB); // @allocation-in-loop
        }
        increment<<<1, 32>>>(scratch, KIB);
        cudaFreeAsync(scratch, 0);
    }
}

static void *allocate_once(void *unused)
{
    char *scratch = nullptr;

    cudaMalloc(&scratch, KIB); // @in-a-thread
    cudaFree(scratch);
    return unused;
}

static void allocations_in_threads()
{
    for (int step = 0; step < 40; step++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, nullptr, allocate_once, nullptr) == 0);
        pthread_join(thread, nullptr);
    }
}

static void sync_in_loop()
{
    char *data = nullptr;

    cudaMalloc(&data, KIB);
    for (int step = 0; step < 40; step++) {
        increment<<<1, 32>>>(data, KIB);
        if (!mended || step == 39) {
            cudaDeviceSynchronize(); // @sync-in-loop
        }
    }
    cudaFree(data);
}

static void leak()
{
    void *data = nullptr;

    cudaMalloc(&data, 3 * KIB); // @leak
    if (mended) {
        cudaFree(data);
    }
}

static const char *setting(const char *name, const char *otherwise)
{
    const char *value = getenv(name);

    return value ? value : otherwise;
}

// The GPU and the CPU take turns, ROUNDS times. PREFETCH says for which of them the data is
// fetched.
static void rounds()
{
    const char *way = setting("PREFETCH", "");
    long count = strtol(setting("ROUNDS", "1"), nullptr, 10);
    char *data = nullptr;

    cudaMallocManaged(&data, 2 * MIB);
    fill(data, getenv("BARELY_FILLED") ? 1 : 2 * MIB);
    for (long round = 0; round < count; round++) {
        if (strcmp(way, "gpu") == 0) {
            prefetch(data, 2 * MIB, 0);
        }
        increment<<<1, 32>>>(data, 2 * MIB);
        if (strcmp(way, "cpu") == 0) {
            prefetch(data, 2 * MIB, cudaCpuDeviceId);
        }
        cudaDeviceSynchronize();
        fill(data, 2 * MIB);
    }
    cudaFree(data);
}

static void between_gpus()
{
    char *data = nullptr;

    cudaMallocManaged(&data, 64 * KIB);
    for (int round = 0; round < 6; round++) {
        cudaSetDevice(round % 2);
        increment<<<1, 32>>>(data, 64 * KIB);
        cudaDeviceSynchronize();
    }
    cudaFree(data);
}

static void waits_for_streams()
{
    cudaStream_t streams[2] = {};

    cudaStreamCreate(&streams[0]);
    cudaStreamCreate(&streams[1]);
    for (int step = 0; step < 40; step++) {
        increment<<<12, 1000, 0, streams[0]>>>(nullptr, 0);
        increment<<<12, 1000, 0, streams[1]>>>(nullptr, 0);
        cudaDeviceSynchronize();
    }
}

static void all()
{
    leak();
    sync_in_loop();
    tiny_copies();
    demand_paging();
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"demand-paging", demand_paging},
        {"ping-pong", ping_pong},
        {"eviction", eviction},
        {"pageable-async-copy", pageable_copy},
        {"tiny-copies", tiny_copies},
        {"allocation-in-loop", allocation_in_loop},
        {"allocations-in-threads", allocations_in_threads},
        {"sync-in-loop", sync_in_loop},
        {"leak", leak},
        {"all", all},
        {"rounds", rounds},
        {"between-gpus", between_gpus},
        {"waits-for-streams", waits_for_streams},
        {nullptr, nullptr},
    };

    mended = getenv("MENDED") != nullptr;
    return run_scenario(scenarios, argc, argv);
}
