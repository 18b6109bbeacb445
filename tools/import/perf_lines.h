/* The lines of `perf stat` that give no count. */
#ifndef TOOLS_IMPORT_PERF_LINES_H
#define TOOLS_IMPORT_PERF_LINES_H

#include "tools/import/lines.h"

bool perf_is_interval_heading(const char *line);
/* What perf says besides: its advice on counters, and the times of -r --table. */
bool perf_is_remark(const char *text);
/* Reads the file's first two lines. */
bool perf_starts_inside_a_row(struct lines *lines);

#endif
