#include "preload/runtimes/cuda/api/effects.h"

#include "preload/output/outputs.h"
#include "preload/runtimes/cuda/api/call_parts.h"
#include "preload/runtimes/cuda/cupti/capture_windows.h"
#include "preload/runtimes/cuda/cupti/library.h"
#include "preload/runtimes/cuda/memory/allocations.h"
#include "preload/state/capture.h"
#include "preload/state/notes.h"
#include "preload/support/clock.h"

#include <cuda.h>
#include <errno.h>

enum {
    /* CU_MEM_ALLOCATION_TYPE_MANAGED, from CUDA 13. */
    ALLOCATION_TYPE_MANAGED = 2
};

/* The outermost call with an effect. Those inside it only carry that effect out. */
static THREAD_LOCAL struct {
    bool under_way;
    /* The measured call that it is, or is part of. */
    record_ref call;
    uint64_t start_ticks;
    void *context;
} outermost;

bool effects_before(const struct thread_state *thread, const struct cuda_call *call,
                    context_getter get_context)
{
    if (call->effect == EFFECT_NONE || outermost.under_way) {
        return false;
    }
    outermost.under_way = true;
    outermost.call = recorder_api_call(thread);
    outermost.start_ticks = clock_ticks();
    if (call->effect == EFFECT_RESET) {
        int saved_errno = errno;
        outermost.context = get_context();
        errno = saved_errno;
    }
    return true;
}

/* The runtime's and the driver's types and locations have the same values. */
static enum memory_kind kind_of(uint32_t type, const CUmemLocation *location)
{
    if (type == ALLOCATION_TYPE_MANAGED) {
        return MEMORY_MANAGED;
    }
    return location->type > CU_MEM_LOCATION_TYPE_DEVICE ? MEMORY_PINNED : MEMORY_DEVICE;
}

/* A pool's properties begin as an allocation's do. */
static enum memory_kind kind_described_by(const CUmemAllocationProp *properties)
{
    return kind_of(properties->type, &properties->location);
}

/* What the call has stored where its first argument points. */
static uintptr_t result_of(struct cuda_arguments arguments)
{
    const uintptr_t *result = cuda_argument_pointer(arguments, 0);

    return result ? *result : 0;
}

static void allocate(const struct cuda_call *call, struct cuda_arguments arguments,
                     uintptr_t address, enum memory_kind kind, const void *context)
{
    if (address == 0) {
        return;
    }
    /* The outermost call may be one that only starts CUDA. */
    if (!recording_is_settled()) {
        outputs_require_report();
    }
    struct call_outcome footprint = cuda_call_footprint(call, arguments);
    allocations_add(&(struct new_allocation){
        .call = outermost.call,
        .kind = kind,
        .address = address,
        .bytes = footprint.bytes,
        .unsized = footprint.unsized,
        .is_unwrapped = !arguments.wrapped,
        .context = context,
    });
}

static void check_graph_flags(uint64_t flags)
{
    if (flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) {
        recording_set_flag(RECORDING_GPU_WORK_UNSEEN);
        NOTE_ONCE("a graph may be launched from the GPU, and such launches are not seen; the "
                  "number of kernels is n/a");
    }
}

static void check_conditional_node(void)
{
    if (recording_has_flag(RECORDING_GPU_TIMED) && cupti.version < CUPTI_OF_CUDA_12_8) {
        recording_set_flag(RECORDING_GPU_WORK_UNSEEN);
        NOTE_ONCE("this CUPTI does not see into a graph's conditional nodes, so the number of "
                  "kernels is n/a; set PROFSHIM_CUPTI_LIB to that of CUDA 12.8 or later");
    }
}

static void switch_capture(bool on)
{
    if (capture_switch(on)) {
        capture_windows_mark(on);
    }
}

static void apply_arguments(const struct cuda_call *call, struct cuda_arguments arguments,
                            context_getter get_context)
{
    uintptr_t first = cuda_argument_word(arguments, 0);

    switch (call->effect) {
    case EFFECT_ALLOCATE:
        allocate(call, arguments, result_of(arguments), call->memory, get_context());
        break;
    case EFFECT_ALLOCATE_LASTING:
        allocate(call, arguments, result_of(arguments), call->memory, NULL);
        break;
    case EFFECT_CREATE_HANDLE:
        allocate(call, arguments, result_of(arguments),
                 kind_described_by(cuda_argument_pointer(arguments, 2)), NULL);
        break;
    case EFFECT_ALLOCATE_FROM_POOL:
        allocate(call, arguments, result_of(arguments),
                 allocations_pool_kind(cuda_argument_word(arguments, 2)), NULL);
        break;
    case EFFECT_PIN:
        allocate(call, arguments, first, call->memory, get_context());
        break;
    case EFFECT_RETAIN_HANDLE:
        allocations_retain(result_of(arguments));
        break;
    case EFFECT_CREATE_POOL:
        allocations_set_pool_kind(result_of(arguments),
                                  kind_described_by(cuda_argument_pointer(arguments, 1)));
        break;
    case EFFECT_GET_POOL:
        allocations_set_pool_kind(
            result_of(arguments),
            kind_of(cuda_argument_int(arguments, 2), cuda_argument_pointer(arguments, 1)));
        break;
    case EFFECT_FREE:
        allocations_free(first, outermost.start_ticks);
        break;
    case EFFECT_MAP:
        allocations_map(cuda_argument_word(arguments, 3), first, cuda_argument_word(arguments, 1));
        break;
    case EFFECT_UNMAP:
        allocations_unmap(first, cuda_argument_word(arguments, 1));
        break;
    case EFFECT_INSTANTIATE:
        check_graph_flags(cuda_argument_word(arguments, 2));
        break;
    case EFFECT_INSTANTIATE_WITH_PARAMETERS:
        check_graph_flags(*(const uint64_t *)cuda_argument_pointer(arguments, 2));
        break;
    default:
        break;
    }
}

static void apply(const struct cuda_call *call, struct cuda_arguments arguments,
                  context_getter get_context)
{
    if (call->effect == EFFECT_RESET) {
        allocations_release_context(outermost.context);
    } else if (call->effect == EFFECT_BEGIN_GRAPH) {
        call_parts_count_capture(true);
    } else if (call->effect == EFFECT_ADD_CONDITION) {
        check_conditional_node();
    } else if (cuda_arguments_are_known(arguments)) {
        apply_arguments(call, arguments, get_context);
    }
}

void effects_abandon(void)
{
    outermost.under_way = false;
}

void effects_after(const struct cuda_call *call, struct cuda_arguments arguments, int result,
                   context_getter get_context)
{
    int saved_errno = errno;

    /* The program's wish is clear even when there is no driver to tell. */
    if (call->effect == EFFECT_START_CAPTURE || call->effect == EFFECT_STOP_CAPTURE) {
        switch_capture(call->effect == EFFECT_START_CAPTURE);
    } else if (call->effect == EFFECT_END_GRAPH) {
        /* A capture that went wrong ends too. */
        if (result == 0 || result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
            result == CUDA_ERROR_STREAM_CAPTURE_UNJOINED) {
            call_parts_count_capture(false);
        }
    } else if (result == 0) {
        apply(call, arguments, get_context);
    }
    outermost.under_way = false;
    errno = saved_errno;
}
