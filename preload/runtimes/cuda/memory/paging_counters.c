#include "preload/runtimes/cuda/memory/paging_counters.h"

#include "preload/runtimes/cuda/memory/paging.h"
#include "preload/state/recording.h"

#include <stdatomic.h>

#define COUNTER(name) CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_##name
#define CAUSE(name) CUPTI_ACTIVITY_UNIFIED_MEMORY_MIGRATION_CAUSE_##name

/* The oldest layout that CUDA 12 uses. */
typedef CUpti_ActivityUnifiedMemoryCounter2 counter_record;

static const CUpti_ActivityUnifiedMemoryCounterKind counters[] = {
    COUNTER(BYTES_TRANSFER_HTOD), COUNTER(BYTES_TRANSFER_DTOH), COUNTER(CPU_PAGE_FAULT_COUNT),
    COUNTER(GPU_PAGE_FAULT),      COUNTER(BYTES_TRANSFER_DTOD), COUNTER(THRASHING),
    COUNTER(THROTTLING),          COUNTER(REMOTE_MAP),
};

enum {
    COUNTER_COUNT = sizeof counters / sizeof counters[0]
};

static CUptiResult switch_on(void)
{
    CUpti_ActivityUnifiedMemoryCounterConfig configuration[COUNTER_COUNT];

    for (size_t i = 0; i < COUNTER_COUNT; i++) {
        /* The scope and device are ignored, but must be valid. */
        configuration[i] = (CUpti_ActivityUnifiedMemoryCounterConfig){
            .scope = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_SINGLE_DEVICE,
            .kind = counters[i],
            .enable = 1,
        };
    }
    CUptiResult result = cupti.ActivityConfigureUnifiedMemoryCounter(configuration, COUNTER_COUNT);
    return result != CUPTI_SUCCESS
               ? result
               : cupti.ActivityEnable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
}

static const char *refusal_text(CUptiResult result)
{
    switch (result) {
    case CUPTI_ERROR_UM_PROFILING_NOT_SUPPORTED:
        return "CUPTI has no unified-memory counters on this platform; they need x86-64 Linux "
               "outside WSL";
    case CUPTI_ERROR_UM_PROFILING_NOT_SUPPORTED_ON_DEVICE:
        return "this GPU has no unified-memory counters; try a whole GPU, not a virtual one";
    case CUPTI_ERROR_UM_PROFILING_NOT_SUPPORTED_ON_NON_P2P_DEVICES:
        return "the GPUs lack peer access; choose one with CUDA_VISIBLE_DEVICES";
    case CUPTI_ERROR_UM_PROFILING_NOT_SUPPORTED_WITH_MPS:
        return "CUPTI refuses unified-memory counters under MPS; run without it";
    default:
        return cupti_library_result_text(result);
    }
}

void paging_counters_start(bool is_last_chance)
{
    static atomic_bool decided;

    if (!recording_has_flag(RECORDING_GPU_TIMED) || atomic_exchange(&decided, true)) {
        return;
    }
    CUptiResult result = switch_on();
    if (result == CUPTI_SUCCESS) {
        paging_start(cupti_library_now_ns);
    } else if (is_last_chance) {
        recording_add_text(TEXT_PAGING_REFUSAL, refusal_text(result));
    } else {
        decided = false;
    }
}

static enum paging_cause cause_of(uint32_t flags)
{
    switch (flags) {
    case CAUSE(USER):
        return CAUSE_PREFETCH;
    case CAUSE(COHERENCE):
        return CAUSE_FAULT;
    case CAUSE(PREFETCH):
        return CAUSE_SPECULATION;
    case CAUSE(EVICTION):
        return CAUSE_EVICTION;
    default:
        return CAUSE_OTHER;
    }
}

/* The host has a processor id too, which is no device's. */
static uint16_t device_of(uint32_t processor)
{
    return processor < RECORDING_NO_DEVICE ? (uint16_t)processor : RECORDING_NO_DEVICE;
}

static void add_migration(struct paging_event *event, const counter_record *record,
                          enum paging_counter counter)
{
    event->counter = counter;
    event->cause = cause_of(record->flags);
    event->device = device_of(counter == PAGING_D2H ? record->srcId : record->dstId);
    paging_add(event);
}

static void add_instant(struct paging_event *event, enum paging_counter counter)
{
    event->counter = counter;
    event->end_ns = event->start_ns;
    paging_add(event);
}

static void add_throttling(struct paging_event *event, const counter_record *record)
{
    bool in_cpu = record->flags & CUPTI_ACTIVITY_FLAG_THROTTLING_IN_CPU;

    event->counter = in_cpu ? PAGING_CPU_THROTTLING : PAGING_GPU_THROTTLING;
    event->device = in_cpu ? RECORDING_NO_DEVICE : device_of(record->srcId);
    event->value = 0;
    paging_add(event);
}

void paging_counters_read(const CUpti_Activity *record)
{
    const counter_record *counter = (const counter_record *)record;
    bool thrashes_in_cpu = counter->flags & CUPTI_ACTIVITY_FLAG_THRASHING_IN_CPU;
    struct paging_event event = {
        .device = RECORDING_NO_DEVICE,
        .address = counter->address,
        .value = counter->value,
        .start_ns = counter->start,
        .end_ns = counter->end,
    };

    switch (counter->counterKind) {
    case COUNTER(BYTES_TRANSFER_HTOD):
        add_migration(&event, counter, PAGING_H2D);
        break;
    case COUNTER(BYTES_TRANSFER_DTOH):
        add_migration(&event, counter, PAGING_D2H);
        break;
    case COUNTER(BYTES_TRANSFER_DTOD):
        add_migration(&event, counter, PAGING_D2D);
        break;
    case COUNTER(GPU_PAGE_FAULT):
        event.counter = PAGING_GPU_FAULT;
        event.device = device_of(counter->srcId);
        paging_add(&event);
        break;
    case COUNTER(CPU_PAGE_FAULT_COUNT):
        add_instant(&event, PAGING_CPU_FAULT);
        break;
    case COUNTER(THRASHING):
        add_instant(&event, thrashes_in_cpu ? PAGING_CPU_THRASHING : PAGING_GPU_THRASHING);
        break;
    case COUNTER(THROTTLING):
        add_throttling(&event, counter);
        break;
    case COUNTER(REMOTE_MAP):
        add_instant(&event, PAGING_REMOTE_MAP);
        break;
    default:
        break;
    }
}
