#include "preload/runtimes/cuda/activity_records.h"

#include "preload/output/outputs.h"
#include "preload/runtimes/cuda/api/call_parts.h"
#include "preload/runtimes/cuda/cupti/gpu_work.h"
#include "preload/runtimes/cuda/cupti/library.h"
#include "preload/runtimes/cuda/memory/allocations.h"
#include "preload/runtimes/cuda/memory/paging.h"
#include "preload/runtimes/cuda/memory/paging_counters.h"
#include "preload/state/recording.h"

#include <pthread.h>
#include <stdlib.h>

/* The oldest layouts that CUDA 12 uses. Later ones only add members at the end. */
typedef CUpti_ActivityKernel9 kernel_record;
typedef CUpti_ActivityMemcpy5 copy_record;
typedef CUpti_ActivityMemcpyPtoP4 peer_copy_record;
typedef CUpti_ActivityMemset4 set_record;
typedef CUpti_ActivityMemory3 memory_record;

#define COMMON_MEMBERS(record)                                                                     \
    .correlation = (record)->correlationId, .start_ns = (record)->start, .end_ns = (record)->end,  \
    .device = (uint16_t)(record)->deviceId, .context = (record)->contextId,                        \
    .stream = (record)->streamId
#define COPY_MEMBERS(record)                                                                       \
    COMMON_MEMBERS(record), .kind = GPU_COPY, .bytes = (record)->bytes,                            \
                            .source = memory_of((record)->srcKind),                                \
                            .destination = memory_of((record)->dstKind)

static enum copy_direction direction_of(unsigned copy_kind)
{
    switch (copy_kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
        return DIRECTION_H2D;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
        return DIRECTION_D2H;
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOA:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOA:
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOD:
        return DIRECTION_D2D;
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
        return DIRECTION_PEER;
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
        return DIRECTION_H2H;
    default:
        return DIRECTION_UNKNOWN;
    }
}

static enum trace_memory memory_of(unsigned memory_kind)
{
    switch (memory_kind) {
    case CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE:
        return TRACE_MEMORY_PAGEABLE;
    case CUPTI_ACTIVITY_MEMORY_KIND_PINNED:
        return TRACE_MEMORY_PINNED;
    case CUPTI_ACTIVITY_MEMORY_KIND_DEVICE:
    case CUPTI_ACTIVITY_MEMORY_KIND_DEVICE_STATIC:
        return TRACE_MEMORY_DEVICE;
    case CUPTI_ACTIVITY_MEMORY_KIND_ARRAY:
        return TRACE_MEMORY_ARRAY;
    case CUPTI_ACTIVITY_MEMORY_KIND_MANAGED:
    case CUPTI_ACTIVITY_MEMORY_KIND_MANAGED_STATIC:
        return TRACE_MEMORY_MANAGED;
    default:
        return TRACE_MEMORY_UNKNOWN;
    }
}

/* Filled in place: copying a structure just after its members were stored stalls the processor. */
static void read_kernel(const kernel_record *kernel, struct gpu_event *event)
{
    *event = (struct gpu_event){.kind = GPU_KERNEL};
    event->correlation = kernel->correlationId;
    event->start_ns = kernel->start;
    event->end_ns = kernel->end;
    event->device = (uint16_t)kernel->deviceId;
    event->context = kernel->contextId;
    event->stream = kernel->streamId;
    event->graph_node = kernel->graphNodeId;
    event->name = kernel->name;
    event->registers = kernel->registersPerThread;
    event->shape = (struct gpu_launch_shape){
        .grid = {(uint32_t)kernel->gridX, (uint32_t)kernel->gridY, (uint32_t)kernel->gridZ},
        .block = {(uint32_t)kernel->blockX, (uint32_t)kernel->blockY, (uint32_t)kernel->blockZ},
        .static_shared_bytes = (uint32_t)kernel->staticSharedMemory,
        .dynamic_shared_bytes = (uint32_t)kernel->dynamicSharedMemory,
    };
}

static struct gpu_event copy_event(const copy_record *copy)
{
    const struct batched_copy_record *batch = (const struct batched_copy_record *)copy;

    return (struct gpu_event){
        COPY_MEMBERS(copy),
        .graph_node = copy->graphNodeId,
        .direction = direction_of(copy->copyKind),
        .batch_count = cupti.version >= CUPTI_OF_CUDA_12_8 ? batch->count : 0,
    };
}

/* Two contexts of one GPU make such a record too. */
static struct gpu_event peer_copy_event(const peer_copy_record *copy)
{
    bool is_peer = copy->srcDeviceId != copy->dstDeviceId;

    return (struct gpu_event){
        COPY_MEMBERS(copy),
        .graph_node = copy->graphNodeId,
        .direction = is_peer ? DIRECTION_PEER : DIRECTION_D2D,
        .source_device = is_peer ? (uint16_t)(copy->srcDeviceId + 1) : 0,
        .destination_device = is_peer ? (uint16_t)(copy->dstDeviceId + 1) : 0,
    };
}

/* False for a record that is not of work. */
static bool read_work(const CUpti_Activity *record, struct gpu_event *event)
{
    const set_record *set = (const set_record *)record;
    const struct decompress_record *batch = (const struct decompress_record *)record;

    switch ((unsigned)record->kind) {
    case CUPTI_ACTIVITY_KIND_KERNEL:
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        read_kernel((const kernel_record *)record, event);
        return true;
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        *event = copy_event((const copy_record *)record);
        return true;
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        *event = peer_copy_event((const peer_copy_record *)record);
        return true;
    case CUPTI_ACTIVITY_KIND_MEMSET:
        *event = (struct gpu_event){COMMON_MEMBERS(set), .kind = GPU_SET, .bytes = set->bytes,
                                    .graph_node = set->graphNodeId,
                                    .destination = memory_of(set->memoryKind)};
        return true;
    case KIND_DECOMPRESS:
        *event = (struct gpu_event){COMMON_MEMBERS(batch), .kind = GPU_DECOMPRESS,
                                    .bytes = batch->source_bytes, .batch_count = batch->count};
        return true;
    default:
        return false;
    }
}

/* Other memory is followed through its calls, which give its site too. */
static void read_memory(const memory_record *memory)
{
    if (memory->memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_MANAGED_STATIC &&
        memory->memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION) {
        allocations_add_variable(memory->name ? memory->name : "?", memory->address, memory->bytes);
    }
}

static void read_overhead(const struct overhead_record *overhead)
{
    if (overhead->overhead_kind != OVERHEAD_QUEUE_FULL) {
        return;
    }
    record_ref call = gpu_work_call_of(overhead->correlationId);
    if (call > GPU_WORK_IGNORED && overhead->start != 0 && overhead->end > overhead->start) {
        call_parts_add_queue_wait(call, overhead->end - overhead->start);
    }
    free(overhead->details);
}

/* False for a kind that we did not ask for. */
static bool read_other(const CUpti_Activity *record)
{
    if (record->kind == CUPTI_ACTIVITY_KIND_MEMORY2) {
        read_memory((const memory_record *)record);
    } else if (record->kind == CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER) {
        paging_counters_read(record);
    } else if (record->kind == CUPTI_ACTIVITY_KIND_OVERHEAD &&
               cupti.version >= CUPTI_OF_CUDA_12_4) {
        read_overhead((const struct overhead_record *)record);
    } else {
        return false;
    }
    return true;
}

static void count_losses(uint64_t unknown_records, bool is_broken)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static struct record_gpu_losses *losses;

    pthread_mutex_lock(&mutex);
    if (!losses && (losses = recording_append(sizeof *losses)) != NULL) {
        recording_publish(losses, RECORD_GPU_LOSSES);
    }
    if (losses) {
        losses->unknown_records += unknown_records;
        losses->broken_buffers += is_broken;
    }
    pthread_mutex_unlock(&mutex);
}

struct work_tally activity_read_buffer(uint8_t *buffer, size_t bytes)
{
    CUptiResult result = CUPTI_ERROR_MAX_LIMIT_REACHED;
    CUpti_Activity *record = NULL;
    struct work_tally tally = {0};
    uint64_t unknown_records = 0;
    struct gpu_event batch[GPU_WORK_BATCH];
    size_t batch_count = 0;
    bool shows_use = false;

    while (bytes > 0 &&
           (result = cupti.ActivityGetNextRecord(buffer, bytes, &record)) == CUPTI_SUCCESS) {
        struct gpu_event *event = &batch[batch_count];
        /* CUPTI reports its own flushes too, even where the GPU has done nothing. */
        if (!shows_use && record->kind != CUPTI_ACTIVITY_KIND_OVERHEAD) {
            shows_use = true;
            outputs_require_report();
        }
        bool is_work = read_work(record, event);
        if (is_work) {
            tally.count++;
            tally.ns += gpu_event_is_timed(event) ? event->end_ns - event->start_ns : 0;
            batch_count++;
        }
        /* Records take effect in their order. */
        if (batch_count == GPU_WORK_BATCH || (!is_work && batch_count > 0)) {
            gpu_work_add(batch, batch_count);
            batch_count = 0;
        }
        unknown_records += !is_work && !read_other(record);
    }
    if (batch_count > 0) {
        gpu_work_add(batch, batch_count);
    }
    if (unknown_records > 0 || result != CUPTI_ERROR_MAX_LIMIT_REACHED) {
        count_losses(unknown_records, result != CUPTI_ERROR_MAX_LIMIT_REACHED);
    }
    paging_settle();
    return tally;
}
