#include "preload/runtimes/cuda/activity.h"

#include "preload/runtimes/cuda/activity_records.h"
#include "preload/runtimes/cuda/cupti/buffers.h"
#include "preload/runtimes/cuda/cupti/device_times.h"
#include "preload/runtimes/cuda/cupti/library.h"
#include "preload/runtimes/cuda/memory/allocations.h"
#include "preload/runtimes/cuda/memory/paging.h"
#include "preload/state/notes.h"
#include "preload/state/recording.h"

static void count_dropped(CUcontext context, uint32_t stream)
{
    size_t dropped = 0;

    if (cupti.ActivityGetNumDroppedRecords(context, stream, &dropped) == CUPTI_SUCCESS &&
        dropped > 0) {
        __atomic_fetch_add(&recording->gpu_dropped_records, dropped, __ATOMIC_RELAXED);
    }
}

static void CUPTIAPI take_buffer_back(CUcontext context, uint32_t stream, uint8_t *buffer,
                                      size_t bytes, size_t valid_bytes)
{
    struct work_tally work = {0};

    if (!recording_has_flag(RECORDING_CUPTI_LOST)) {
        work = activity_read_buffer(buffer, valid_bytes);
        count_dropped(context, stream);
        device_times_charge_old_gaps();
    }
    buffers_take_back(buffer, bytes, work.count, work.ns);
}

/* The plain kernel kind would make kernels run one at a time. */
static const CUpti_ActivityKind kinds[] = {
    CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
    CUPTI_ACTIVITY_KIND_MEMCPY,
    CUPTI_ACTIVITY_KIND_MEMCPY2,
    CUPTI_ACTIVITY_KIND_MEMSET,
};

/* A GPU that cannot give these has no such work, or loses only a detail. */
static void switch_extras(__typeof__(cuptiActivityEnable) *apply)
{
    if (cupti.version >= CUPTI_OF_CUDA_12_4) {
        apply(CUPTI_ACTIVITY_KIND_OVERHEAD);
    }
    if (cupti.version >= CUPTI_OF_CUDA_12_8) {
        apply((CUpti_ActivityKind)KIND_DECOMPRESS);
    }
}

bool activity_start(void)
{
    device_times_pair_clocks();
    CUptiResult result = cupti.ActivityRegisterCallbacks(buffers_lend, take_buffer_back);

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
    switch_extras(cupti.ActivityEnable);
    recording_set_flag(RECORDING_GPU_TIMED);
    return true;
}

bool activity_flush(bool force)
{
    if (recording_has_flag(RECORDING_CUPTI_LOST)) {
        return false;
    }
    bool flushed =
        cupti.ActivityFlushAll(force ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0) == CUPTI_SUCCESS;

    count_dropped(NULL, 0);
    return flushed;
}

void activity_stop(void)
{
    for (size_t i = 0; i < sizeof kinds / sizeof kinds[0]; i++) {
        cupti.ActivityDisable(kinds[i]);
    }
    cupti.ActivityDisable(CUPTI_ACTIVITY_KIND_MEMORY2);
    switch_extras(cupti.ActivityDisable);
    if (recording_has_flag(RECORDING_PAGING_COUNTED)) {
        cupti.ActivityDisable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
    }
    /* A buffer of ours must not reach another's callback. */
    activity_flush(true);
}

void activity_abandon(void)
{
    recording_set_flag(RECORDING_CUPTI_LOST);
    paging_stop();
    if (allocations_abandon_if_unwrapped()) {
        recording_set_flag(RECORDING_ALLOCATIONS_LOST);
    }
    recording_clear_flag(RECORDING_GPU_TIMED | RECORDING_PAGING_COUNTED | RECORDING_PAGING_SEEN);
}
