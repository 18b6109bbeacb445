#include "preload/recorder/wrapped_calls.h"

#include "preload/recorder/hooked_calls.h"

#include <string.h>

struct wrapped_call {
    struct record_call *record;
    /* The address of its return address. */
    uintptr_t position;
    uint64_t start_ticks;
    uint64_t claimed_before;
    bool captured;
    uint64_t start_events[];
};

static ALWAYS_INLINE size_t call_bytes(void)
{
    return sizeof(struct wrapped_call) + recording_event_bytes();
}

static ALWAYS_INLINE struct wrapped_call *call_at(const struct thread_state *thread, uint32_t level)
{
    return (struct wrapped_call *)((char *)thread->calls.wrapped.items + level * call_bytes());
}

static ALWAYS_INLINE void close_level(struct thread_state *thread, uint32_t level,
                                      uint64_t end_ticks)
{
    struct wrapped_call *call = call_at(thread, level);
    struct record_call *record = call->record;
    uint32_t above = --thread->calls.wrapped.count - level;

    if (call->captured || capture_is_on()) {
        count_call(thread, record, call->start_events, call->start_ticks, end_ticks,
                   (struct call_outcome){0});
        claim_time(thread, record, call->claimed_before, call->start_ticks, end_ticks);
    } else {
        record->left_ticks = record->entered_ticks;
    }
    if (above > 0) {
        memmove(call, call_at(thread, level + 1), above * call_bytes());
    }
}

static COLD void close_innermost(struct thread_state *thread)
{
    close_level(thread, thread->calls.wrapped.count - 1, clock_ticks());
}

static ALWAYS_INLINE uintptr_t innermost_position(const struct thread_state *thread)
{
    return call_at(thread, thread->calls.wrapped.count - 1)->position;
}

void wrapped_calls_close_below(struct thread_state *thread, uintptr_t stack_pointer)
{
    while (thread->calls.wrapped.count > 0 &&
           call_stacks_jump_leaves(thread->stack, innermost_position(thread), stack_pointer)) {
        close_innermost(thread);
    }
}

/* Not every jump is seen: a program may have its own longjmp, or its own C++ runtime. */
static ALWAYS_INLINE void close_abandoned(struct thread_state *thread, uintptr_t position,
                                          bool is_tail_call)
{
    while (thread->calls.wrapped.count > 0) {
        uintptr_t innermost = innermost_position(thread);
        bool is_overwritten = innermost == position && !is_tail_call;
        if (!is_overwritten && !call_was_left(thread, innermost, position)) {
            return;
        }
        close_innermost(thread);
    }
}

static record_ref add_path(struct thread_state *thread, struct memo_start start)
{
    struct walk *walk = &thread->walk;

    walk_from_frame(walk, start.frame, thread->stack, start.epoch);
    record_ref path = call_tree_add_walk(thread, true);
    memo_store(&thread->memo, start, walk, path);
    return path;
}

static void search_slowly(void *argument)
{
    struct call_search *search = argument;
    struct thread_state *thread = search->thread;

    if (!hooked_calls_make_room(&thread->calls.wrapped, call_bytes())) {
        return;
    }
    if (search->path == 0) {
        search->path = add_path(thread, search->start);
    }
    recorder_finish_search(search);
}

static ALWAYS_INLINE record_ref find_wrapped_call(struct thread_state *thread,
                                                  const struct operation *operation,
                                                  const struct machine_frame *frame)
{
    struct memo_start start = {frame, frame->return_address, modules_epoch()};
    record_ref path = memo_find(&thread->memo, start);
    record_ref call = call_tree_find_call(thread, path, innermost_region(thread), operation);

    if (call && thread->calls.wrapped.count < thread->calls.wrapped.capacity) {
        return call;
    }
    struct call_search search = {
        .thread = thread, .operation = operation, .start = start, .path = path};
    recorder_work_aside(thread, search_slowly, &search);
    return search.call;
}

static ALWAYS_INLINE void open_level(struct thread_state *thread, struct record_call *record,
                                     uintptr_t position)
{
    struct wrapped_call *call = call_at(thread, thread->calls.wrapped.count);

    call->record = record;
    call->position = position;
    call->claimed_before = thread->calls.claimed_ticks;
    call->captured = capture_is_on();
    call->start_ticks =
        read_events(thread, CALL_WRAP, CALL_BEGINS, clock_ticks(), call->start_events);
    record->entered_ticks = call->start_ticks;
    /* Last, for the case that a signal handler jumps out of here. */
    atomic_signal_fence(memory_order_seq_cst);
    thread->calls.wrapped.count++;
}

bool wrapped_calls_enter(struct thread_state *thread, const struct operation *operation,
                         const struct machine_frame *frame, bool is_tail_call)
{
    uintptr_t position = (uintptr_t)&frame->return_address;

    if (!hooked_call_may_be_recorded(thread, position)) {
        return false;
    }
    start_being_busy(thread);
    close_abandoned(thread, position, is_tail_call);
    record_ref call = find_wrapped_call(thread, operation, frame);
    if (call) {
        open_level(thread, recording_at(call), position);
    }
    stop_being_busy(thread);
    return call != 0;
}

void wrapped_calls_leave(struct thread_state *thread, const struct machine_frame *frame)
{
    uint64_t end_ticks = clock_ticks();
    uintptr_t position = (uintptr_t)&frame->return_address;

    if (!hooked_call_may_be_recorded(thread, position)) {
        return;
    }
    start_being_busy(thread);
    /* What is neither this call nor abandoned belongs to another coroutine, and stays open. */
    uint32_t level = thread->calls.wrapped.count;
    while (level > 0 && call_at(thread, level - 1)->position != position) {
        level--;
        if (call_was_left(thread, call_at(thread, level)->position, position)) {
            close_level(thread, level, end_ticks);
        }
    }
    while (level > 0 && call_at(thread, level - 1)->position == position) {
        close_level(thread, --level, end_ticks);
    }
    stop_being_busy(thread);
}
