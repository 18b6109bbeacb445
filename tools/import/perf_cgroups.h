/* A cgroup's counts include those of the cgroups inside it, which a total must not add again. */
#ifndef TOOLS_IMPORT_PERF_CGROUPS_H
#define TOOLS_IMPORT_PERF_CGROUPS_H

#include "tools/import/counter_run.h"

/* Takes the length of the cgroup that ends each track's scope. Gives a flag for each; free them. */
bool *perf_find_inner_cgroups(const struct counter_run *run, const size_t *cgroup_lengths);

#endif
