/* Reads a row in whichever of `perf stat`'s three styles it has. */
#ifndef TOOLS_IMPORT_PERF_STYLES_H
#define TOOLS_IMPORT_PERF_STYLES_H

#include "tools/import/perf_row.h"

/* False if the line is no row. */
bool perf_row_parse(const char *line, struct perf_row *row);

/* Each is in a file of its own. */
bool perf_parse_plain(const char *line, struct perf_row *row);
bool perf_parse_separated(const char *line, struct perf_row *row);
bool perf_parse_json(const char *line, struct perf_row *row);

#endif
