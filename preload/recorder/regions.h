/*
 * Named regions. An end closes the innermost region that was begun with the same token, so regions
 * with different tokens may overlap without nesting. They cost what an API call costs.
 */
#ifndef PRELOAD_RECORDER_REGIONS_H
#define PRELOAD_RECORDER_REGIONS_H

#include "preload/recorder/region_ends.h"

/* Any even number but these may serve as a token, such as an object's address. */
enum {
    REGION_TOKEN_HEADER = 0,
    REGION_TOKEN_NVTX = 2,
};

void region_begin(struct thread_state *thread, const char *name, uint64_t token,
                  const void *caller);
void region_end(struct thread_state *thread, uint64_t token);
/* For a thread that ends: its regions with unique tokens stay open. */
void regions_leave_to_others(struct thread_state *thread);

#endif
