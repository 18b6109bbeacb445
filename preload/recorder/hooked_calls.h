/*
 * The steps that wrapped and instrumented calls share. Unlike API calls, these come from anywhere:
 * from allocators, signal handlers, small stacks and the child of a vfork.
 */
#ifndef PRELOAD_RECORDER_HOOKED_CALLS_H
#define PRELOAD_RECORDER_HOOKED_CALLS_H

#include "preload/recorder/busy.h"
#include "preload/unwind/libunwind_probe.h"

/* Makes room for one more item. It belongs in recorder_work_aside. */
bool hooked_calls_make_room(struct call_stack *stack, size_t item_bytes);
bool hooked_calls_is_in_measured_process(struct thread_state *thread);

/* Whether a call that is made at this position on the stack can be recorded. */
static ALWAYS_INLINE bool hooked_call_may_be_recorded(struct thread_state *thread,
                                                      uintptr_t position)
{
    bool is_our_own = libunwind_probe_is_running ||
                      position - (uintptr_t)thread->sampler_stack < sizeof thread->sampler_stack;

    if (is_our_own ||
        (thread->calls.may_be_in_child && !hooked_calls_is_in_measured_process(thread))) {
        return false;
    }
    if (thread_is_busy(thread)) {
        busy_explain_missed_call();
        return false;
    }
    return true;
}

static ALWAYS_INLINE bool call_was_left(const struct thread_state *thread, uintptr_t position,
                                        uintptr_t now)
{
    return call_stacks_was_left(&thread->calls, thread->stack, position, now);
}

#endif
