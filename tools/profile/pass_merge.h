/* Puts together runs of one program that each counted one group of events. */
#ifndef TOOLS_PROFILE_PASS_MERGE_H
#define TOOLS_PROFILE_PASS_MERGE_H

#include "tools/profile/profile.h"

/* Makes the first pass's process ready to take the others' counts. `pool` is its profile's. */
void pass_merge_begin(struct pool *pool, struct process *first);
/* Takes the group's counts from the pass that counted it. Times stay those of the first pass. */
void pass_merge_add(struct pool *pool, struct process *first, const struct process *pass,
                    int64_t group);

#endif
