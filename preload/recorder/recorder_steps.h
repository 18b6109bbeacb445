/* The steps that the recording of all kinds of call shares, inline for speed. */
#ifndef PRELOAD_RECORDER_RECORDER_STEPS_H
#define PRELOAD_RECORDER_RECORDER_STEPS_H

#include "preload/state/capture.h"
#include "preload/support/clock.h"
#include "preload/thread/call_tree.h"
#include "preload/thread/overhead.h"
#include "preload/thread/trace.h"
#include "preload/unwind/modules.h"

#include <errno.h>

#define ALWAYS_INLINE inline __attribute__((always_inline))

struct call_search {
    struct thread_state *thread;
    const struct operation *operation;
    struct memo_start start;
    record_ref path;
    record_ref call;
};

/* Runs slow work of a busy thread on a roomy stack, without signals, and uncounted. Keeps errno. */
void recorder_work_aside(struct thread_state *thread, void (*action)(void *), void *argument);
/* For such work: finds the call on the search's path, or counts it as lost. */
void recorder_finish_search(struct call_search *search);
record_ref recorder_find_call_slowly(struct thread_state *thread, const struct operation *operation,
                                     struct memo_start start, record_ref path);
uint64_t recorder_read_events_slowly(struct thread_state *thread, enum call_kind kind,
                                     enum call_edge edge, uint64_t now_ticks, uint64_t *events);

static ALWAYS_INLINE record_ref innermost_region(const struct thread_state *thread)
{
    return thread->open_count ? thread->open[thread->open_count - 1].region : 0;
}

/* Keeps work of ours out of the time of the instrumented function that is running. */
static ALWAYS_INLINE void excuse_function_since(struct thread_state *thread, uint64_t start_ticks)
{
    thread->calls.charged_until_ticks += clock_ticks() - start_ticks;
}

/* Returns the time from which a call, or an instrumented function, is to be timed. */
static ALWAYS_INLINE uint64_t read_events(struct thread_state *thread, enum call_kind kind,
                                          enum call_edge edge, uint64_t now_ticks, uint64_t *events)
{
    if (recording->event_slots == 1 &&
        counter_set_read_ring(&thread->counters, overhead_reader_of(kind), now_ticks, events)) {
        events[0] -= atomic_load_explicit(&thread->own_events[0], memory_order_relaxed);
        return now_ticks;
    }
    return recording->event_slots == 0
               ? now_ticks
               : recorder_read_events_slowly(thread, kind, edge, now_ticks, events);
}

static ALWAYS_INLINE record_ref find_call(struct thread_state *thread,
                                          const struct operation *operation,
                                          struct call_origin origin,
                                          const struct machine_frame *frame)
{
    struct memo_start start = {frame, (uintptr_t)origin.caller ^ operation->id, modules_epoch()};
    record_ref path = origin.path ? origin.path : memo_find(&thread->memo, start);
    record_ref call = call_tree_find_call(thread, path, innermost_region(thread), operation);
    return call ? call : recorder_find_call_slowly(thread, operation, start, path);
}

static ALWAYS_INLINE void open_call(struct thread_state *thread, record_ref call,
                                    enum call_kind kind)
{
    struct open_call *open = &thread->open[thread->open_count];

    open->record = call ? recording_at(call) : NULL;
    open->region = kind == CALL_REGION && call ? call : innermost_region(thread);
    open->kind = (uint16_t)kind;
    open->captured = capture_is_on() || kind == CALL_MAIN;
    open->start_ticks = read_events(thread, kind, CALL_BEGINS, clock_ticks(), open->start_events);
    if (open->record) {
        open->record->entered_ticks = open->start_ticks;
    }
    /* Last, for the case that a signal handler jumps out of here. */
    atomic_signal_fence(memory_order_seq_cst);
    thread->open_count++;
}

static ALWAYS_INLINE void add_time(struct record_call *record, uint64_t start, uint64_t end)
{
    uint64_t ticks = end > start ? end - start : 0;

    record->total_ticks += ticks;
    record->sum_squared_ticks += (double)(int64_t)ticks * (double)(int64_t)ticks;
    if (ticks < record->min_ticks) {
        record->min_ticks = ticks;
    }
    if (ticks > record->max_ticks) {
        record->max_ticks = ticks;
    }
    record->left_ticks = start + ticks;
}

/* `before` is what the thread's claimed ticks were when the call began. */
static ALWAYS_INLINE void claim_time(struct thread_state *thread, struct record_call *record,
                                     uint64_t before, uint64_t start, uint64_t end)
{
    uint64_t ticks = end > start ? end - start : 0;
    uint64_t nested = thread->calls.claimed_ticks - before;

    /* Calls in different coroutines may overlap without nesting. */
    nested = nested < ticks ? nested : ticks;
    call_tree_tail(record)->nested_ticks += nested;
    thread->calls.claimed_ticks += ticks - nested;
}

static ALWAYS_INLINE void count_call(struct thread_state *thread, struct record_call *record,
                                     const uint64_t *start_events, uint64_t start_ticks,
                                     uint64_t end_ticks, struct call_outcome outcome)
{
    uint64_t events[RECORDING_MAX_EVENTS];
    uint32_t event_slots = recording->event_slots;

    read_events(thread, record->kind, CALL_ENDS, end_ticks, events);
    for (uint32_t slot = 0; slot < event_slots; slot++) {
        record->events[slot] += events[slot] - start_events[slot];
    }
    add_time(record, start_ticks, end_ticks);
    if (outcome.failed) {
        record->errors++;
    } else {
        record->bytes += outcome.bytes;
        record->unsized_calls += outcome.unsized;
    }
    atomic_signal_fence(memory_order_seq_cst);
    record->calls++;
    if (trace_is_on()) {
        trace_add_call(thread, recording_ref_of(record), start_ticks, end_ticks, outcome.bytes);
    }
}

static ALWAYS_INLINE void close_call(struct thread_state *thread, struct call_outcome outcome,
                                     uint64_t end_ticks)
{
    const struct open_call *open = &thread->open[--thread->open_count];
    struct record_call *record = open->record;

    if (thread->history && open->kind == CALL_API) {
        host_history_end_call(thread->history, end_ticks);
    }
    if (!record) {
        return;
    }
    if (!open->captured && !capture_is_on()) {
        record->left_ticks = record->entered_ticks;
        return;
    }
    count_call(thread, record, open->start_events, open->start_ticks, end_ticks, outcome);
    if (open->kind == CALL_API) {
        claim_time(thread, record, open->api.claimed_before, open->start_ticks, end_ticks);
    }
}

#endif
