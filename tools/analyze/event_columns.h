/* A table's columns of CPU events. Counts from groups that took turns are scaled once summed. */
#ifndef TOOLS_ANALYZE_EVENT_COLUMNS_H
#define TOOLS_ANALYZE_EVENT_COLUMNS_H

#include "tools/analyze/table_definition.h"

#define COVERAGE_COLUMN "coverage_pct"

struct event_column {
    /* Until a row is finished, this has only the counts that need no scaling. */
    size_t position;
    /* For an estimate: the first of the hidden sums that it is made from. Otherwise 0. */
    size_t sums;
    /* The selected process's events; -1 for none. With a basis, its counts are scaled. */
    int event;
    int basis;
    double fraction;
};

/* Zeroed has no columns. */
struct event_columns {
    const struct table *table;
    LIST(struct event_column) list;
    bool is_sampled;
    size_t coverage;
    int whole;
    double imported_coverage;
};

void event_columns_add(struct event_columns *columns, struct table *table,
                       const struct profile *profile, const struct table_definition *definition);
/* Names the process whose counts are put next. */
void event_columns_select(struct event_columns *columns, const struct process *process);
/* With NULL, all are unknown. */
void event_columns_put(const struct event_columns *columns, struct cell *row,
                       const int64_t *events);
void event_columns_finish(const struct event_columns *columns, struct cell *row);
void event_columns_free(struct event_columns *columns);

#endif
