/*
 * Keeps the recorder's own instructions, cycles and so on out of the hardware events. What an empty
 * call costs is measured at start-up, and taken from the thread's counts at each call.
 */
#ifndef PRELOAD_CORE_OVERHEAD_H
#define PRELOAD_CORE_OVERHEAD_H

#include "preload/core/thread_state.h"

enum call_edge {
    CALL_BEGINS,
    CALL_ENDS,
    CALL_EDGE_COUNT,
};

/* For start-up, once the process is being measured. They do nothing without hardware events. */
void overhead_measure(enum call_kind kind, void (*make_empty_call)(void));
/* The same for regions and API calls. */
void overhead_measure_common_kinds(void);

/*
 * For the two readings around slow work of ours, each of which leaves half of itself outside.
 * `events` is the first of them.
 */
void overhead_discount_readings(struct thread_state *thread, const uint64_t *events);

static inline enum counter_reader overhead_reader_of(enum call_kind kind)
{
    return kind == CALL_CUDA || kind == CALL_OPENACC ? READER_API_CALL : READER_CALL;
}

/* thread_read_events for the calling thread, as one of its calls begins or ends. */
void overhead_read_events(struct thread_state *thread, enum call_kind kind, enum call_edge edge,
                          uint64_t now_ticks, uint64_t *events);

#endif
