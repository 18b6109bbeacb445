/*
 * Works out what each sample stands for, and charges that to its call path. Time in user mode and
 * page faults come from the sample ring. Time in the kernel comes from the CPU timer, as does all
 * time where there is no ring. What no sample stands for is given to no function.
 */
#ifndef PRELOAD_SAMPLER_SAMPLES_H
#define PRELOAD_SAMPLER_SAMPLES_H

#include "preload/thread/thread_state.h"

struct interruption {
    struct thread_state *thread;
    /* NULL when it was the shim that was running, or when the thread is ending. */
    const ucontext_t *context;
    bool is_last;
    /* The periods of the CPU timer that have ended, if it is the timer that has fired. */
    uint64_t timer_periods;
    uint64_t period_ns;
};

/* Whether there is anything to charge. With a ring, most of the timer's signals have nothing. */
bool samples_are_due(const struct interruption *interruption);
/* These two are for a caller that holds the recording, with signals blocked. */
void samples_take(const struct interruption *interruption, const struct thread_totals *now);
/* For what the ring has gained during our own work. */
void samples_take_own(struct thread_state *thread);

#endif
