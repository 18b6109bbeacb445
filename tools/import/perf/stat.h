/* The parts of the reader of `perf stat`. */
#ifndef TOOLS_IMPORT_PERF_STAT_H
#define TOOLS_IMPORT_PERF_STAT_H

#include "tools/import/common/counter_run.h"
#include "tools/import/perf/row.h"
#include "tools/import/text/fields.h"
#include "tools/import/text/numbers.h"

/* lines.c: tells the lines that give no count, or only a part of a row. */

#define PERF_TITLE "Performance counter stats for "

bool perf_is_interval_heading(const char *line);
/* What perf says besides: its advice on counters, and the times of -r --table. */
bool perf_is_remark(const char *text);
/* Reads the file's first two lines. */
bool perf_starts_inside_a_row(struct lines *lines);
/* Some versions print a unit with the newline that ends it in sysfs, so the row has two lines. */
bool perf_ends_at_unit(const char *line);
/* What the numbers of all the file's rows prove. It leaves the caller's place in the file alone. */
struct number_evidence perf_find_evidence(const struct lines *file);
bool perf_claims_line(const char *line);
bool perf_resembles_line(const char *line);
/* These judge a row by the run's earlier ones. The first is for a last line without its newline. */
bool perf_is_cut_short(const struct counter_run *run, const struct perf_row *row);
bool perf_has_cut_name(const struct counter_run *run, const struct perf_row *row);

/* shares.c: the top-down shares that perf prints, such as "50.0 %  tma_backend_bound". */

struct perf_share {
    struct slice name;
    /* perf prints nan where the events had no counter. */
    bool is_known;
    double percent;
};

/* In a line of any of the three styles. False if it has none. */
bool perf_share_parse(const char *line, struct perf_share *share);

/* runs.c: turns blocks of rows into processes. */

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

/* cgroups.c: a cgroup's counts include those inside it, which a total must not add again. */

/* Takes the length of the cgroup that ends each track's scope. Gives a flag for each; free them. */
bool *perf_find_inner_cgroups(const struct counter_run *run, const size_t *cgroup_lengths);

#endif
