/* What a row of nvidia_events_query() means. */
#ifndef TOOLS_IMPORT_NVIDIA_ROWS_H
#define TOOLS_IMPORT_NVIDIA_ROWS_H

#include "tools/import/nvidia_queries.h"
#include "tools/import/nvidia_run.h"

/* MISSING for anything but a whole number that is not negative. */
int64_t nvidia_row_number(sqlite3_stmt *row, int column);
/* Its start counts from the origin. Its name is in the row or the pool. */
struct nvidia_event nvidia_row_event(sqlite3_stmt *row, int64_t origin_ns, struct pool *pool);

#endif
