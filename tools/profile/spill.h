/*
 * Lets a profile have any number of processes in the memory that one needs. A spilled process keeps
 * its single values and its short lists: events, metrics, GPUs, GPU metrics, notes, threads and
 * sources. The other lists keep their counts, but their items wait in a temporary file, and are
 * NULL unless the process is fetched. Texts stay valid throughout; each distinct one is in memory
 * once.
 */
#ifndef TOOLS_PROFILE_SPILL_H
#define TOOLS_PROFILE_SPILL_H

#include "tools/profile/profile.h"

/*
 * Spills the processes from `first` on, and frees what the profile's pool has gained since it had
 * `pool_blocks`, which nothing else may use. Without room for the file, they stay in memory.
 */
void spill_put(struct profile *profile, size_t first, size_t pool_blocks);

/*
 * Gives the process with all its lists, whether spilled or not. Those of a spilled one are for
 * reading only, and last until the next fetch.
 */
const struct process *spill_fetch(const struct profile *profile, size_t position);

/* For profile_free. */
void spill_free(struct profile *profile);

#endif
