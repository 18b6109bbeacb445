#include "preload/core/recorder.h"

#include "preload/core/following.h"
#include "preload/core/function_calls.h"
#include "preload/core/regions.h"
#include "preload/core/wrapped_calls.h"

static COLD void close_down_to(struct thread_state *thread, uint32_t level)
{
    while (thread->open_count > level) {
        close_call(thread, (struct call_outcome){0}, clock_ticks());
    }
    if (thread->api_level > level) {
        thread->api_level = 0;
    }
}

/* An exception or a longjmp may have left a wrapper; a call from no deeper than it proves so. */
static ALWAYS_INLINE bool is_in_api_call(struct thread_state *thread, const void *frame)
{
    if (thread->api_level != 0 && thread->api_frame && frame >= thread->api_frame) {
        close_down_to(thread, thread->api_level - 1);
    }
    return thread->api_level != 0;
}

bool recorder_enter(struct thread_state *thread, const struct operation *operation,
                    struct call_origin origin)
{
    const struct machine_frame *frame = MACHINE_FRAME();

    if (thread_is_busy(thread)) {
        return false;
    }
    start_being_busy(thread);
    bool outermost = !is_in_api_call(thread, frame);
    if (outermost) {
        open_call(thread, find_call(thread, operation, origin, frame), operation->kind);
        thread->api_level = thread->open_count;
        thread->calls.claimed_before_api_call = thread->calls.claimed_ticks;
        thread->api_frame = origin.caller ? frame : NULL;
    }
    stop_being_busy(thread);
    return outermost;
}

void recorder_leave(struct thread_state *thread, struct call_outcome outcome)
{
    if (thread->api_level == 0) {
        return;
    }
    thread_set_busy(thread, true);
    if (thread->open_count > thread->api_level) {
        close_down_to(thread, thread->api_level);
    }
    close_call(thread, outcome, clock_ticks());
    thread->api_level = 0;
    stop_being_busy(thread);
}

record_ref recorder_api_call(const struct thread_state *thread)
{
    const struct record_call *record =
        thread->api_level ? thread->open[thread->api_level - 1].record : NULL;

    return record ? recording_ref_of(record) : 0;
}

void recorder_begin_main(struct thread_state *thread, uintptr_t main_address)
{
    static const struct operation operation = {.name = "main", .kind = CALL_MAIN};
    struct machine_registers registers = {.pc = main_address};
    bool held = recording_hold();

    thread_set_busy(thread, true);
    /* A region that a constructor left open would otherwise be out of reach, under main. */
    close_down_to(thread, 0);
    walk_from_registers(&thread->walk, registers, thread->stack, modules_epoch());
    record_ref path = call_tree_add_path(thread, thread->walk.frames, thread->walk.frame_count > 0);
    open_call(thread, call_tree_add_call(thread, path, 0, &operation), CALL_MAIN);
    stop_being_busy(thread);
    recording_let_go(held);
}

void recorder_unwind_to(struct thread_state *thread, uintptr_t stack_pointer)
{
    uintptr_t interrupted = (uintptr_t)thread->busy;

    /* A signal handler that jumps out of our bookkeeping would leave the thread busy for good. */
    if (interrupted && !call_stacks_jump_leaves(thread->stack, interrupted, stack_pointer)) {
        return;
    }
    start_being_busy(thread);
    wrapped_calls_close_below(thread, stack_pointer);
    function_calls_close_below(thread, stack_pointer);
    stop_being_busy(thread);
}

void recorder_end_all(struct thread_state *thread)
{
    /* A signal handler may end the process from inside our own bookkeeping. */
    if (thread_is_busy(thread)) {
        return;
    }
    bool held = recording_hold();
    start_being_busy(thread);
    wrapped_calls_close_below(thread, CALL_STACKS_EVERYTHING);
    function_calls_close_below(thread, CALL_STACKS_EVERYTHING);
    close_down_to(thread, 0);
    thread->unrecorded_regions = 0;
    stop_being_busy(thread);
    recording_let_go(held);
}

void recorder_disown_all(struct thread_state *thread)
{
    for (uint32_t level = 0; level < thread->open_count; level++) {
        const struct open_call *open = &thread->open[level];
        thread->unrecorded_regions +=
            open->kind == CALL_REGION && !region_token_is_unique(open->token);
    }
    thread->open_count = 0;
    thread->api_level = 0;
    thread->calls.wrapped.count = 0;
    thread->calls.functions.count = 0;
    index_clear(&thread->calls.function_records);
}
