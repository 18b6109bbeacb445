/* One query that gives the events of either of NVIDIA's databases, and what its rows mean. */
#ifndef TOOLS_IMPORT_NVIDIA_DATABASE_H
#define TOOLS_IMPORT_NVIDIA_DATABASE_H

#include "tools/import/nvidia/run.h"
#include "tools/support/memory.h"

#include <sqlite3.h>
#include <stdbool.h>

enum event_sort {
    SORT_RUNTIME_CALL,
    SORT_DRIVER_CALL,
    SORT_KERNEL,
    SORT_COPY,
    SORT_SET,
    SORT_COUNTER,
    SORT_QUEUE_WAIT,
};

/* NULL where a database or a sort has no such thing. */
enum event_column {
    EVENT_PID,
    EVENT_SORT,
    EVENT_START,
    EVENT_END,
    EVENT_NAME,
    /* CUPTI's number for the call, the kind of copy, or unified memory's counter. */
    EVENT_CODE,
    /* As in nvidia_event. */
    EVENT_VALUE,
    EVENT_COUNT,
    EVENT_DEVICE,
    EVENT_SOURCE_DEVICE,
    EVENT_DESTINATION_DEVICE,
    EVENT_CONTEXT,
    EVENT_STREAM,
    EVENT_THREAD,
    EVENT_CORRELATION,
    /* These are numbered as CUPTI does it. */
    EVENT_FLAGS,
    EVENT_SOURCE,
    EVENT_DESTINATION,
    EVENT_ADDRESS,
    EVENT_REGISTERS,
    EVENT_GRID,
    EVENT_BLOCK = EVENT_GRID + 3,
    EVENT_STATIC_SHARED = EVENT_BLOCK + 3,
    EVENT_DYNAMIC_SHARED,
    EVENT_COLUMN_COUNT,
};

bool nvidia_has_table(sqlite3 *database, const char *table);
/* Unordered, with columns named c0, c1 and so on. NULL if no table has any events. */
const char *nvidia_events_query(sqlite3 *database, bool is_nsight, struct pool *pool);

/* MISSING for anything but a whole number that is not negative. */
int64_t nvidia_row_number(sqlite3_stmt *row, int column);
/* Its start counts from the origin. Its name is in the row or the pool. */
struct nvidia_event nvidia_row_event(sqlite3_stmt *row, int64_t origin_ns, struct pool *pool);

#endif
