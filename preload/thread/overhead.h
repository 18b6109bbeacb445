/*
 * Keeps the recorder's own instructions, cycles and so on out of the hardware events. What an empty
 * call costs is measured at start-up, and taken from the thread's counts at each call.
 */
#ifndef PRELOAD_THREAD_OVERHEAD_H
#define PRELOAD_THREAD_OVERHEAD_H

#include "preload/thread/thread_state.h"

enum call_edge {
    CALL_BEGINS,
    CALL_ENDS,
    CALL_EDGE_COUNT,
};

/*
 * For each group of counters, in each slot. At a call's end, the cost is our work since its first
 * reading. At its beginning, it is the rest, which only the callers would see.
 */
struct overhead_costs {
    int32_t of_calls[CALL_API + 1][CALL_EDGE_COUNT][RECORDING_MAX_EVENTS];
    /* What a checked reading costs more than another, before and after it reads the counters. */
    int32_t before_checks[CHECK_COUNT][RECORDING_MAX_EVENTS];
    int32_t after_checks[CHECK_COUNT][RECORDING_MAX_EVENTS];
    /* From one reading to the next, with nothing between them. */
    int32_t of_reading[RECORDING_MAX_EVENTS];
};

extern struct overhead_costs overhead_costs[PLAN_MAX_GROUPS];

/* Leaves whatever has been counted since `events` were read out of later readings. */
void overhead_discount_since(struct thread_state *thread, const uint64_t *events);

static inline enum counter_reader overhead_reader_of(enum call_kind kind)
{
    return kind == CALL_API ? READER_API_CALL : READER_CALL;
}

/* thread_read_events for the calling thread, as one of its calls begins or ends. */
void overhead_read_events(struct thread_state *thread, enum call_kind kind, enum call_edge edge,
                          uint64_t now_ticks, uint64_t *events);

#endif
