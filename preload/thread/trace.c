#include "preload/thread/trace.h"

#include "preload/support/clock.h"
#include "preload/thread/overhead.h"

#include <errno.h>

static bool make_room(struct thread_state *thread, size_t bytes)
{
    uint64_t events[RECORDING_MAX_EVENTS];

    if (thread->trace.free_bytes >= bytes) {
        return true;
    }
    int saved_errno = errno;
    thread_read_events(thread, events);
    bool extended = trace_file_extend(&thread->trace);
    overhead_discount_since(thread, events);
    errno = saved_errno;
    return extended;
}

void trace_add_call(struct thread_state *thread, record_ref call, uint64_t start_ticks,
                    uint64_t end_ticks, uint64_t bytes)
{
    struct trace_call entry = {
        .call = call,
        .tid = thread->counters.thread.id,
        .start_ticks = start_ticks,
        .end_ticks = end_ticks,
        .bytes = bytes,
    };

    if (!thread->is_rehearsing && make_room(thread, sizeof entry)) {
        trace_file_append(&thread->trace, TRACE_CALL, &entry, sizeof entry);
    }
}

void trace_add_link(struct thread_state *thread, uint32_t correlation, uint64_t gpu_ns)
{
    struct trace_link entry = {
        .correlation = correlation,
        .tid = thread->counters.thread.id,
        .ticks = clock_ticks(),
        .gpu_ns = gpu_ns,
    };

    if (thread->busy) {
        return;
    }
    thread_set_busy(thread, true);
    if (make_room(thread, sizeof entry)) {
        trace_file_append(&thread->trace, TRACE_LINK, &entry, sizeof entry);
    }
    thread_set_busy(thread, false);
}
