/* The top-down metrics that a file of `perf stat` settles by itself, whatever its CPU was. */
#ifndef TOOLS_CATALOG_PERF_TOPDOWN_H
#define TOOLS_CATALOG_PERF_TOPDOWN_H

#include "tools/profile/profile.h"

struct topdown_metric {
    struct profile_metric definition;
    /* False where perf gave a share for each interval or CPU, and none for them all. */
    bool covers_the_run;
};

/* From the shares that perf printed, or else its topdown-* events. They live in the pool. */
struct topdown_metric *perf_topdown_metrics(struct pool *pool, const struct process *process,
                                            size_t *count);

#endif
