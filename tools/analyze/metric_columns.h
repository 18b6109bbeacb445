/* A table's columns of CPU metrics, which are worked out from each row's summed counts. */
#ifndef TOOLS_ANALYZE_METRIC_COLUMNS_H
#define TOOLS_ANALYZE_METRIC_COLUMNS_H

#include "tools/analyze/metric_set.h"
#include "tools/analyze/table_definition.h"

/* Names the row's metrics that are below zero. */
#define NEGATIVE_COLUMN "negative"

/* Goes before the name of a metric that is called like one of the table's own columns. */
#define RENAMED_METRIC "metric:"

struct metric_column {
    const char *metric;
    size_t position;
};

/* Zeroed has no columns. */
struct metric_columns {
    struct table *table;
    const struct table_definition *definition;
    LIST(struct metric_column) list;
    /* Processes on different CPUs define one name differently. Those that agree share a set. */
    LIST(struct metric_set) sets;
    size_t *set_of_process;
    size_t selected_set;
    /* Columns: the first and last set that a row has counts of; the flags, or 0. */
    size_t first_set;
    size_t last_set;
    size_t negative;
    const struct cell *row;
};

/* After the events' columns. */
void metric_columns_add(struct metric_columns *columns, struct table *table,
                        const struct profile *profile, const struct table_definition *definition);
/* Names the process whose counts are put next. */
void metric_columns_select(struct metric_columns *columns, size_t process);
void metric_columns_put(const struct metric_columns *columns, struct cell *row);
void metric_columns_finish(struct metric_columns *columns, struct cell *row);
void metric_columns_free(struct metric_columns *columns);

#endif
