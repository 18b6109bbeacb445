/* Tells a rank's repeated runs from the processes of one run, so that its times are not doubled. */
#ifndef TOOLS_ANALYZE_RANK_RUNS_H
#define TOOLS_ANALYZE_RANK_RUNS_H

#include "tools/table/table.h"

struct rank_runs {
    int64_t rank;
    /* How often it ran one program, each time after all its earlier processes had ended. */
    int64_t runs;
    /* Of one run: the mean. */
    int64_t wall_ns;
};

/* One for each rank, from the lowest. Free the items. */
struct all_rank_runs {
    LIST(struct rank_runs) list;
};

/* The processes' positions, those without a rank first, then rank by rank. Free it. */
size_t *ranks_order(const struct profile *profile);
struct all_rank_runs rank_runs_of(const struct profile *profile);
/* Each rank's host and runs, and one run's wall_ns, cpu_ns and gpu_ns, from the table `processes`.
 */
struct table rank_runs_table(const struct profile *profile, const struct table *processes);

#endif
