/* Turns the blocks of rows in a file of `perf stat` into processes. */
#ifndef TOOLS_IMPORT_PERF_RUNS_H
#define TOOLS_IMPORT_PERF_RUNS_H

#include "tools/import/counter_run.h"

/* Rows that belong together, and what perf printed around them. Unknown times are missing. */
struct perf_block {
    struct counter_run run;
    const char *command;
    int64_t started_ns;
    int64_t elapsed_ns;
    int64_t user_ns;
    int64_t system_ns;
    int64_t repeats;
    /* Of its first row. */
    int64_t first_line;
    bool is_plain;
    /* It is right after "# started on", so its head is there and it sums up nothing before it. */
    bool is_start;
    bool follows_intervals;
    /* For each track, how much of the end of its scope is a cgroup. */
    LIST(size_t) cgroup_lengths;
    bool is_by_cpu;
};

struct perf_block perf_block_new(struct import *import);
bool perf_block_has_intervals(const struct perf_block *block);
/* Frees its rows. */
void perf_block_clear(struct perf_block *block);
/* Adds its processes, unless it has no rows or only sums up the last process. Leaves it new. */
void perf_block_finish(struct perf_block *block);

#endif
