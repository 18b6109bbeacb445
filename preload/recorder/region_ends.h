/* Regions that end out of order, in another thread, or after their own thread. */
#ifndef PRELOAD_RECORDER_REGION_ENDS_H
#define PRELOAD_RECORDER_REGION_ENDS_H

#include "preload/recorder/recorder_steps.h"

static inline bool region_token_is_unique(uint64_t token)
{
    return token % 2 != 0;
}

/* A token for one region of this thread, which any thread may end. */
uint64_t region_unique_token(struct thread_state *thread);

/* These are for a busy thread. */
void region_ends_bring_to_top(struct thread_state *thread, uint32_t level);
/* Ends a region with a unique token that is not open in this thread. */
void region_ends_elsewhere(struct thread_state *thread, uint64_t token);
/* Closes the regions that other threads have ended. */
void region_ends_collect(struct thread_state *thread);
void region_ends_leave_to_others(struct thread_state *thread);

static ALWAYS_INLINE struct operation region_named(const char *name)
{
    return (struct operation){.name = name, .id = index_hash_text(name), .kind = CALL_REGION};
}

static ALWAYS_INLINE void close_region(struct thread_state *thread, uint32_t level,
                                       uint64_t end_ticks)
{
    if (level + 1 < thread->open_count) {
        region_ends_bring_to_top(thread, level);
    }
    close_call(thread, (struct call_outcome){0}, end_ticks);
}

#endif
