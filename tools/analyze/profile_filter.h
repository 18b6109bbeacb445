/*
 * Narrows a profile to a part of the run, so that every table and screen is about that part. Totals
 * that cannot be worked out for the part become missing.
 */
#ifndef TOOLS_ANALYZE_PROFILE_FILTER_H
#define TOOLS_ANALYZE_PROFILE_FILTER_H

#include "tools/profile/profile.h"
#include "tools/support/name_search.h"

/* Zeroed keeps everything. */
struct profile_filter {
    /* Matches a thread's id, its name, or "main". */
    struct name_search thread;
    /* Matches a function, or the library function or API that a line called. */
    struct name_search under;
    /* The same, and what ran there is charged to the line that called it. */
    struct name_search callers;
};

bool profile_filter_is_set(const struct profile_filter *filter);
/* For a process whose stacks are reduced, and which is not spilled. A second time does nothing. */
void profile_filter_apply(struct profile_filter *filter, struct process *process,
                          struct pool *pool);
/*
 * Filters the remaining processes, and drops those without the thread. Complains and returns false
 * if nothing matched.
 */
bool profile_filter_finish(struct profile_filter *filter, struct profile *profile);
/* A sentence to go above the output; NULL without a filter. */
const char *profile_filter_describe(const struct profile_filter *filter, struct pool *pool);

#endif
