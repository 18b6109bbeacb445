#include "preload/cuda/effects.h"

#include "preload/core/capture.h"
#include "preload/cuda/allocations.h"
#include "preload/cuda/capture_windows.h"
#include "preload/support/clock.h"

#include <errno.h>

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

static void allocate(const struct cuda_call *call, struct cuda_arguments arguments,
                     context_getter get_context)
{
    uintptr_t address = cuda_call_address(call, arguments);

    if (address == 0) {
        return;
    }
    struct call_outcome footprint = cuda_call_footprint(call, arguments);
    allocations_add(&(struct new_allocation){
        .call = outermost.call,
        .kind = call->memory,
        .address = address,
        .bytes = footprint.bytes,
        .unsized = footprint.unsized,
        .is_unwrapped = !arguments.wrapped,
        .context = call->effect == EFFECT_ALLOCATE_LASTING ? NULL : get_context(),
    });
}

static void switch_capture(bool on)
{
    if (capture_switch(on)) {
        capture_windows_mark(on);
    }
}

static void apply(const struct cuda_call *call, struct cuda_arguments arguments,
                  context_getter get_context)
{
    if (call->effect == EFFECT_FREE) {
        allocations_free(cuda_call_address(call, arguments), outermost.start_ticks);
    } else if (call->effect == EFFECT_MAP) {
        allocations_map(cuda_call_mapped_handle(arguments), cuda_call_address(call, arguments),
                        cuda_call_outcome(call, arguments, 0).bytes);
    } else if (call->effect == EFFECT_UNMAP) {
        allocations_unmap(cuda_call_address(call, arguments),
                          cuda_call_outcome(call, arguments, 0).bytes);
    } else if (call->effect == EFFECT_RESET) {
        allocations_release_context(outermost.context);
    } else {
        allocate(call, arguments, get_context);
    }
}

void effects_after(const struct cuda_call *call, struct cuda_arguments arguments, int result,
                   context_getter get_context)
{
    int saved_errno = errno;

    /* The program's wish is clear even when there is no driver to tell. */
    if (call->effect == EFFECT_START_CAPTURE || call->effect == EFFECT_STOP_CAPTURE) {
        switch_capture(call->effect == EFFECT_START_CAPTURE);
    } else if (result == 0) {
        apply(call, arguments, get_context);
    }
    outermost.under_way = false;
    errno = saved_errno;
}
