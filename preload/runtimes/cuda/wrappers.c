/* The second route to CUDA calls: it needs no CUPTI, but sees only shared libraries. */
#include "preload/runtimes/cuda/api/call_parts.h"
#include "preload/runtimes/cuda/api/call_table.h"
#include "preload/runtimes/cuda/api/calls.h"
#include "preload/runtimes/cuda/api/effects.h"
#include "preload/runtimes/cuda/callbacks.h"
#include "preload/runtimes/cuda/cupti/driver.h"
#include "preload/session/session.h"

enum {
    /* No measured call has more; the longest is cudaMemset3DAsync. Spare words do no harm. */
    MAX_ARGUMENT_WORDS = 14,
};

#define ENUMERATE(name, version, ...) ROW_##name##version,
enum row {
    CUDA_RUNTIME_CALLS(ENUMERATE, ENUMERATE, ENUMERATE) CUDA_DRIVER_CALLS(ENUMERATE, ENUMERATE)
};

static __attribute__((noinline)) uintptr_t measure(const struct arguments *arguments, enum row row)
{
    const struct cuda_call *call = &cuda_calls[row];
    struct cuda_arguments cuda_arguments = {.wrapped = arguments};
    struct call_origin origin = {.caller = interceptor_caller(arguments)};

    if (callbacks_call_is_ours(origin.caller)) {
        return interceptor_forward(arguments, MAX_ARGUMENT_WORDS);
    }
    session_start_runtime(&cuda_runtime);
    struct thread_state *thread = session_thread();
    if (!thread) {
        return interceptor_forward(arguments, MAX_ARGUMENT_WORDS);
    }
    callbacks_end_orphan(thread);
    struct operation operation = cuda_call_operation(call, cuda_arguments);
    bool entered = call_parts_enter(thread, &operation, origin);
    if (entered) {
        call_parts_check_capture(thread, call);
    }
    bool tracked = effects_before(thread, call, driver_current_context);
    uintptr_t result = interceptor_forward(arguments, MAX_ARGUMENT_WORDS);
    call_parts_end_call(thread, call);
    if (entered) {
        call_parts_leave(thread, cuda_call_outcome(call, cuda_arguments, (int)result));
    }
    if (tracked) {
        effects_after(call, cuda_arguments, (int)result, driver_current_context);
    }
    if (entered && (int)result == 0) {
        driver_record_gpus();
    }
    return result;
}

#define ONE(name, version, ...)                                                                    \
    DEFINE_INTERCEPTOR(&cuda_runtime, name##version, NULL, measure, ROW_##name##version)
#define TWO(name, version, id, suffix, ...)                                                        \
    ONE(name, version, id)                                                                         \
    DEFINE_INTERCEPTOR(&cuda_runtime, name##version##suffix, NULL, measure, ROW_##name##version)
#define IDS(...)

CUDA_RUNTIME_CALLS(ONE, TWO, IDS)
CUDA_DRIVER_CALLS(ONE, TWO)
