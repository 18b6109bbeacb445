/* A thread is busy while it is in our bookkeeping. Samples and other threads' ends wait for it. */
#ifndef PRELOAD_RECORDER_BUSY_H
#define PRELOAD_RECORDER_BUSY_H

#include "preload/recorder/region_ends.h"
#include "preload/sampler/sampler.h"

void busy_explain_missed_call(void);

static ALWAYS_INLINE void start_being_busy(struct thread_state *thread)
{
    thread_set_busy(thread, true);
    if (atomic_load_explicit(&thread->regions_ended_elsewhere, memory_order_relaxed)) {
        region_ends_collect(thread);
    }
}

static ALWAYS_INLINE void stop_being_busy(struct thread_state *thread)
{
    if (thread->sample_due) {
        sampler_catch_up(thread);
    }
    thread_set_busy(thread, false);
}

#endif
