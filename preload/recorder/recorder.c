#include "preload/recorder/recorder.h"

#include "preload/recorder/function_calls.h"
#include "preload/recorder/hooked_calls.h"
#include "preload/recorder/regions.h"
#include "preload/recorder/wrapped_calls.h"

enum {
    /* Queries are one loop of polling while the pause is no longer than so many of the fastest. */
    POLLING_PAUSE = 8
};

static ALWAYS_INLINE struct open_api_call *api_call_at(struct thread_state *thread, uint32_t level)
{
    return &thread->open[level - 1].api;
}

static COLD void close_down_to(struct thread_state *thread, uint32_t level)
{
    while (thread->api_level > level) {
        thread->api_level = api_call_at(thread, thread->api_level)->outer_level;
    }
    while (thread->open_count > level) {
        close_call(thread, (struct call_outcome){0}, clock_ticks());
    }
}

/* 0 if the thread is in no call of that runtime. */
static ALWAYS_INLINE uint32_t level_of(struct thread_state *thread, const struct runtime *runtime)
{
    uint32_t level = thread->api_level;

    while (level != 0 && api_call_at(thread, level)->runtime != runtime) {
        level = api_call_at(thread, level)->outer_level;
    }
    return level;
}

static ALWAYS_INLINE bool may_enter(struct thread_state *thread, const struct runtime *runtime,
                                    const void *frame)
{
    while (thread->api_level != 0) {
        const struct open_api_call *innermost = api_call_at(thread, thread->api_level);
        /* An exception or a longjmp may have left a wrapper; a call from no deeper proves so. */
        if (!innermost->frame || frame < innermost->frame) {
            return innermost->is_scope && level_of(thread, runtime) == 0 &&
                   thread->open_count < MAX_OPEN_CALLS;
        }
        close_down_to(thread, thread->api_level - 1);
    }
    return true;
}

/* A scope runs the program's own code, which the history shows by its samples and calls. */
static ALWAYS_INLINE void add_to_history(struct host_history *history, const struct open_call *open)
{
    if (!open->record || open->api.is_scope) {
        return;
    }
    record_ref call = recording_ref_of(open->record);
    enum call_role role = open->record->role;
    /* Polling would fill the history within milliseconds. */
    if (role != ROLE_QUERY || !host_history_repeat_call(history, call, open->start_ticks,
                                                        POLLING_PAUSE * open->record->min_ticks)) {
        host_history_begin_call(history, role == ROLE_SYNCHRONISE || role == ROLE_COPY, call,
                                open->start_ticks);
    }
}

void recorder_keep_history(struct thread_state *thread, struct host_history *history)
{
    const struct host_history *early = &thread->early_history;
    uint64_t count = host_history_count(early);
    uint64_t end_ticks =
        thread->api_level != 0 ? thread->open[thread->api_level - 1].start_ticks : UINT64_MAX;

    for (uint64_t i = host_history_oldest(early, count); history && i < count; i++) {
        if (host_history_at(early, i).start_ticks < end_ticks) {
            host_history_add(history, host_history_at(early, i));
        }
    }
    if (history && thread->api_level != 0) {
        add_to_history(history, &thread->open[thread->api_level - 1]);
    }
    atomic_signal_fence(memory_order_seq_cst);
    thread->history = history;
}

bool recorder_enter(struct thread_state *thread, const struct operation *operation,
                    struct call_origin origin)
{
    const struct machine_frame *frame = MACHINE_FRAME();

    if (thread_is_busy(thread)) {
        return false;
    }
    start_being_busy(thread);
    bool enters = may_enter(thread, operation->runtime, frame);
    if (enters) {
        record_ref call = find_call(thread, operation, origin, frame);
        thread->open[thread->open_count].api = (struct open_api_call){
            .runtime = operation->runtime,
            .frame = origin.caller ? frame : NULL,
            .claimed_before = thread->calls.claimed_ticks,
            .outer_level = thread->api_level,
            .is_scope = operation->is_scope,
        };
        open_call(thread, call, CALL_API);
        thread->api_level = thread->open_count;
        if (thread->history) {
            add_to_history(thread->history, &thread->open[thread->open_count - 1]);
        }
    }
    stop_being_busy(thread);
    return enters;
}

void recorder_become_scope(struct thread_state *thread)
{
    if (thread->api_level != 0) {
        api_call_at(thread, thread->api_level)->is_scope = true;
    }
    if (thread->history) {
        host_history_end_call(thread->history, clock_ticks());
    }
}

void recorder_leave(struct thread_state *thread, const struct runtime *runtime,
                    struct call_outcome outcome)
{
    uint32_t level = level_of(thread, runtime);

    if (level == 0) {
        return;
    }
    thread_set_busy(thread, true);
    if (thread->open_count > level) {
        close_down_to(thread, level);
    }
    thread->api_level = api_call_at(thread, level)->outer_level;
    close_call(thread, outcome, clock_ticks());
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
    if (thread->history) {
        host_history_end_call(thread->history, clock_ticks());
    }
    thread->calls.wrapped.count = 0;
    thread->calls.functions.count = 0;
    index_clear(&thread->calls.function_records);
}
