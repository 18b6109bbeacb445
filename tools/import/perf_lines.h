/* Tells the lines of `perf stat` that give no count, or only a part of a row. */
#ifndef TOOLS_IMPORT_PERF_LINES_H
#define TOOLS_IMPORT_PERF_LINES_H

#include "tools/import/counter_run.h"
#include "tools/import/numbers.h"
#include "tools/import/perf_row.h"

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

#endif
