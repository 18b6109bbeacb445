/*
 * Whose turn it is among a thread's groups of counters. Each round gives every group one slice of
 * CPU time. Their order and lengths are random, so that no rhythm of the program's can keep step.
 */
#ifndef PRELOAD_THREAD_ROTATION_H
#define PRELOAD_THREAD_ROTATION_H

#include "preload/counters/counter_set.h"
#include "preload/thread/cpu_timer.h"

struct rotation {
    uint64_t random;
    /* A bit for each group that has yet to have its turn in this round. */
    uint32_t waiting;
    struct cpu_timer timer;
};

/* Opens the calling thread's counters, and starts their turns if they need any. */
void rotation_start(struct rotation *rotation, struct counter_set *counters,
                    const struct counter_plan *plan);
/* For when the timer has fired. Safe in signal handlers. */
void rotation_advance(struct rotation *rotation, struct counter_set *counters);

#endif
