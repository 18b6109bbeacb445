/* Keeps the histories of the threads that use CUDA, and records whom the GPUs' gaps are due to. */
#ifndef PRELOAD_RUNTIMES_CUDA_CUPTI_IDLE_RECORDS_H
#define PRELOAD_RUNTIMES_CUDA_CUPTI_IDLE_RECORDS_H

#include "preload/gpu/host_history.h"
#include "preload/gpu/timeline.h"

enum {
    IDLE_HISTORY_CAPACITY = 1 << 16,
    /* A bookmark has a history's number, from 1, above so many low bits of a position. */
    IDLE_POSITION_BITS = 22,
};

/* Safe in any thread. NULL if there are too many, or memory is short; a note then says so. */
struct host_history *idle_records_add_history(void);

/* Finds the thread's latest call again later. For the history's own thread; NULL gives 0. */
static inline uint32_t idle_records_bookmark(const struct host_history *history)
{
    return history ? history->number << IDLE_POSITION_BITS |
                         (uint32_t)(history->call_position % (1U << IDLE_POSITION_BITS))
                   : 0;
}

/* What the timeline is to know a piece of work by. */
static inline uint64_t idle_records_submission(record_ref call, uint32_t bookmark)
{
    return call ? (uint64_t)call << 32 | bookmark : 0;
}

/* The rest is for one thread at a time. */
void idle_records_charge_gap(void *unused, const struct timeline_gap *gap);
/* Whether a history has grown by a quarter of its capacity since this was last true. */
bool idle_records_histories_have_moved_on(void);

#endif
