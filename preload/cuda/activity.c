#include "preload/cuda/activity.h"

#include "include/recording_gpu_metrics.h"
#include "preload/core/notes.h"
#include "preload/core/outputs.h"
#include "preload/core/recording.h"
#include "preload/cuda/allocations.h"
#include "preload/cuda/cupti_library.h"
#include "preload/cuda/gpu_work.h"
#include "preload/cuda/paging.h"
#include "preload/cuda/paging_counters.h"
#include "preload/support/system.h"

enum {
    BUFFER_BYTES = 1 << 20
};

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
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
        return DIRECTION_D2D;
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

static void read_kernel(const kernel_record *kernel)
{
    gpu_work_add(&(struct gpu_event){
        COMMON_MEMBERS(kernel),
        .kind = GPU_KERNEL,
        .name = kernel->name,
        .registers = kernel->registersPerThread,
        .shape.grid = {(uint32_t)kernel->gridX, (uint32_t)kernel->gridY, (uint32_t)kernel->gridZ},
        .shape.block = {(uint32_t)kernel->blockX, (uint32_t)kernel->blockY,
                        (uint32_t)kernel->blockZ},
        .shape.static_shared_bytes = (uint32_t)kernel->staticSharedMemory,
        .shape.dynamic_shared_bytes = (uint32_t)kernel->dynamicSharedMemory,
    });
}

/* Other memory is followed through its calls, which give its site too. */
static void read_memory(const memory_record *memory)
{
    if (memory->memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_MANAGED_STATIC &&
        memory->memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION) {
        allocations_add_variable(memory->name ? memory->name : "?", memory->address, memory->bytes);
    }
}

static void read_record(const CUpti_Activity *record)
{
    const copy_record *copy = (const copy_record *)record;
    const peer_copy_record *peer_copy = (const peer_copy_record *)record;
    const set_record *set = (const set_record *)record;

    switch (record->kind) {
    case CUPTI_ACTIVITY_KIND_KERNEL:
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        read_kernel((const kernel_record *)record);
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        gpu_work_add(
            &(struct gpu_event){COPY_MEMBERS(copy), .direction = direction_of(copy->copyKind)});
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        gpu_work_add(&(struct gpu_event){COPY_MEMBERS(peer_copy), .direction = DIRECTION_D2D});
        break;
    case CUPTI_ACTIVITY_KIND_MEMSET:
        gpu_work_add(&(struct gpu_event){COMMON_MEMBERS(set), .kind = GPU_SET, .bytes = set->bytes,
                                         .destination = memory_of(set->memoryKind)});
        break;
    case CUPTI_ACTIVITY_KIND_MEMORY2:
        read_memory((const memory_record *)record);
        break;
    case CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER:
        paging_counters_read(record);
        break;
    default:
        break;
    }
}

void activity_read_buffer(uint8_t *buffer, size_t bytes)
{
    CUpti_Activity *record = NULL;

    while (bytes > 0 && cupti.ActivityGetNextRecord(buffer, bytes, &record) == CUPTI_SUCCESS) {
        read_record(record);
    }
    paging_settle();
}

static void count_dropped(CUcontext context, uint32_t stream)
{
    size_t dropped = 0;

    if (cupti.ActivityGetNumDroppedRecords(context, stream, &dropped) == CUPTI_SUCCESS &&
        dropped > 0) {
        __atomic_fetch_add(&recording->gpu_dropped_records, dropped, __ATOMIC_RELAXED);
    }
}

static void CUPTIAPI lend_buffer(uint8_t **buffer, size_t *bytes, size_t *max_records)
{
    *buffer = system_allocate(BUFFER_BYTES);
    *bytes = *buffer ? BUFFER_BYTES : 0;
    *max_records = 0;
}

static void CUPTIAPI take_buffer_back(CUcontext context, uint32_t stream, uint8_t *buffer,
                                      size_t bytes, size_t valid_bytes)
{
    outputs_earn_report();
    activity_read_buffer(buffer, valid_bytes);
    count_dropped(context, stream);
    system_free(buffer, bytes);
}

/* The plain kernel kind would make kernels run one at a time. */
static const CUpti_ActivityKind kinds[] = {
    CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
    CUPTI_ACTIVITY_KIND_MEMCPY,
    CUPTI_ACTIVITY_KIND_MEMCPY2,
    CUPTI_ACTIVITY_KIND_MEMSET,
};

bool activity_start(void)
{
    CUptiResult result = cupti.ActivityRegisterCallbacks(lend_buffer, take_buffer_back);

    for (size_t i = 0; i < sizeof kinds / sizeof kinds[0] && result == CUPTI_SUCCESS; i++) {
        result = cupti.ActivityEnable(kinds[i]);
    }
    if (result != CUPTI_SUCCESS) {
        note_add("GPU time is n/a: CUPTI cannot trace this GPU (%s); see `profshim doctor`",
                 cupti_library_result_text(result));
        return false;
    }
    if (cupti.ActivityEnable(CUPTI_ACTIVITY_KIND_MEMORY2) != CUPTI_SUCCESS) {
        note_add("__managed__ variables are not seen: CUPTI gives no memory records here");
    }
    recording_set_flag(RECORDING_GPU_TIMED);
    return true;
}

bool activity_flush(bool force)
{
    bool flushed =
        cupti.ActivityFlushAll(force ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0) == CUPTI_SUCCESS;

    count_dropped(NULL, 0);
    return flushed;
}

/* Sums over a part of the run would pass for the whole. */
static void withdraw_records(enum record_type type)
{
    bool held = recording_hold();
    uint64_t end = __atomic_load_n(&recording->used_bytes, __ATOMIC_ACQUIRE);

    for (record_ref ref = recording->header_bytes; ref < end;) {
        struct record_head *head = recording_at(ref);
        if (__atomic_load_n(&head->type, __ATOMIC_ACQUIRE) == type) {
            recording_publish(head, RECORD_UNUSED);
        }
        ref += head->bytes;
    }
    recording_let_go(held);
}

void activity_abandon(void)
{
    const uint32_t flags = RECORDING_GPU_TIMED | RECORDING_GPU_FLUSHED | RECORDING_PAGING_COUNTED |
                           RECORDING_PAGING_SEEN;

    for (size_t i = 0; i < sizeof kinds / sizeof kinds[0]; i++) {
        cupti.ActivityDisable(kinds[i]);
    }
    cupti.ActivityDisable(CUPTI_ACTIVITY_KIND_MEMORY2);
    if (recording->flags & RECORDING_PAGING_COUNTED) {
        cupti.ActivityDisable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
    }
    /* A buffer of ours must not reach another's callback. */
    activity_flush(true);
    paging_finish();
    /* No record may outlive one that it refers to. */
    withdraw_records(RECORD_GPU_MEASUREMENT);
    withdraw_records(RECORD_KERNEL_PAGING);
    withdraw_records(RECORD_PAGING);
    withdraw_records(RECORD_GPU_WORK);
    if (allocations_abandon_if_unwrapped()) {
        withdraw_records(RECORD_LIFETIME);
        withdraw_records(RECORD_ALLOCATION);
    }
    __atomic_fetch_and(&recording->flags, ~flags, __ATOMIC_RELAXED);
}
