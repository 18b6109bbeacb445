/* Profiles itself with CUPTI, from before or after CUDA has started, as PyTorch's profiler does. */
#include "../program.h"

#include <cuda_runtime_api.h>
#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <dlfcn.h>
#include <pthread.h>

enum {
    BUFFER_BYTES = 1 << 16,
    COPIES = 5,
};

static void *managed;
static int calls_seen;
static _Atomic int records_seen;

static void CUPTIAPI count_call(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                const void *data)
{
    (void)unused;
    (void)domain;
    (void)id;
    calls_seen += ((const CUpti_CallbackData *)data)->callbackSite == CUPTI_API_ENTER;
}

static void CUPTIAPI lend_buffer(uint8_t **buffer, size_t *bytes, size_t *max_records)
{
    *buffer = malloc(BUFFER_BYTES);
    *bytes = BUFFER_BYTES;
    *max_records = 0;
}

static void CUPTIAPI count_records(CUcontext context, uint32_t stream, uint8_t *buffer,
                                   size_t bytes, size_t valid_bytes)
{
    CUpti_Activity *record = NULL;

    (void)context;
    (void)stream;
    (void)bytes;
    while (cuptiActivityGetNextRecord(buffer, valid_bytes, &record) == CUPTI_SUCCESS) {
        records_seen++;
    }
    free(buffer);
}

static NOINLINE void use_gpu(void)
{
    static char host[PAGE_BYTES];
    void *device = NULL;

    CHECK(cudaMalloc(&device, sizeof host) == cudaSuccess);
    for (int i = 0; i < COPIES; i++) {
        CHECK(cudaMemcpy(device, host, sizeof host, cudaMemcpyHostToDevice) == cudaSuccess);
        CHECK(cudaMemset(device, 0, sizeof host) == cudaSuccess);
    }
    CHECK(cudaFree(device) == cudaSuccess);
}

static NOINLINE void allocate(void)
{
    CHECK(cudaMallocManaged(&managed, BUFFER_BYTES, cudaMemAttachGlobal) == cudaSuccess);
}

static void migrate(void)
{
    struct cudaMemLocation gpu = {.type = cudaMemLocationTypeDevice};

    memset(managed, 1, BUFFER_BYTES);
    CHECK(cudaMemPrefetchAsync(managed, BUFFER_BYTES, gpu, 0, NULL) == cudaSuccess);
    CHECK(cudaDeviceSynchronize() == cudaSuccess);
}

static void free_managed(void)
{
    CHECK(cudaFree(managed) == cudaSuccess);
}

static void subscribe_with(__typeof__(cuptiSubscribe) *function)
{
    CUpti_SubscriberHandle subscriber = NULL;

    CHECK(function(&subscriber, count_call, NULL) == CUPTI_SUCCESS);
    CHECK(cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API) == CUPTI_SUCCESS);
}

static void subscribe(void)
{
    subscribe_with(cuptiSubscribe);
}

static void subscribe_by_handle(void)
{
    subscribe_with(dlsym(dlopen("libcupti.so.13", RTLD_NOW), "cuptiSubscribe"));
}

static void trace(void)
{
    CHECK(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY) == CUPTI_SUCCESS);
    CHECK(cuptiActivityRegisterCallbacks(lend_buffer, count_records) == CUPTI_SUCCESS);
}

static void *subscribe_at_barrier(void *barrier)
{
    pthread_barrier_wait(barrier);
    subscribe();
    return NULL;
}

static void both_at_once(void)
{
    pthread_barrier_t barrier;
    pthread_t thread;

    pthread_barrier_init(&barrier, NULL, 2);
    CHECK(pthread_create(&thread, NULL, subscribe_at_barrier, &barrier) == 0);
    pthread_barrier_wait(&barrier);
    trace();
    pthread_join(thread, NULL);
}

/* Each letter of the argument is a step. */
int main(int argc, char **argv)
{
    static void (*const steps['z' + 1])(void) = {
        ['a'] = allocate,
        ['b'] = both_at_once,
        ['f'] = free_managed,
        ['g'] = use_gpu,
        ['h'] = subscribe_by_handle,
        ['m'] = migrate,
        ['s'] = subscribe,
        ['t'] = trace,
    };

    CHECK(argc == 2);
    for (const char *step = argv[1]; *step; step++) {
        steps[(unsigned char)*step]();
    }
    if (strpbrk(argv[1], "bt")) {
        CHECK(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) == CUPTI_SUCCESS);
    }
    printf("%d calls, %d records\n", calls_seen, records_seen);
    return 0;
}
