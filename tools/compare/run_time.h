/* When a run's processes ran, and how they ended. */
#ifndef TOOLS_COMPARE_RUN_TIME_H
#define TOOLS_COMPARE_RUN_TIME_H

#include "tools/profile/profile.h"

/* A shell or an MPI launcher, which only waits for the programs and for our reports on them. */
bool process_only_launches(const struct process *process);

/*
 * For how long at least one process ran; of ranks, only the slowest counts. MISSING if that is not
 * known.
 */
int64_t run_wall_ns(const struct profile *run);
/* NULL if every process ended well. */
const char *run_failure(const struct profile *run, struct pool *pool);

#endif
