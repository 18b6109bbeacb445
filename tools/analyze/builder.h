/* What a file that computes one table is given. */
#ifndef TOOLS_ANALYZE_BUILDER_H
#define TOOLS_ANALYZE_BUILDER_H

#include "tools/analyze/table_definition.h"

/* The row of the functions table for what threads did after their last sample. */
#define UNSAMPLED_FUNCTION "[not sampled]"
#define UNCAPTURED_FUNCTION "[not captured]"
/* In place of an allocation, for paging at an address that none held. */
#define UNATTRIBUTED "[unattributed]"

struct event_columns;
struct metric_columns;
struct rank_columns;

struct builder {
    struct table *table;
    const struct process *process;
    /* The wall time of the profile's slowest rank, or 0. */
    int64_t longest_rank_ns;
    struct event_columns *events;
    struct metric_columns *metrics;
    struct rank_columns *ranks;
    /* The row being put together. */
    struct cell *row;
    /* If set, it gets the rows instead of the table. */
    row_visitor *visit;
    void *context;
    /* Freed after each process. */
    struct pool scratch;
};

/* Puts the process's events into the row's event columns. With NULL, they are all unknown. */
void builder_put_events(struct builder *builder, const int64_t *events);
/* Fills the columns function, file, line, module and offset. With NULL, they stay empty. */
void builder_put_site(struct builder *builder, const struct profile_frame *site);
/* Where the allocations in a profile_paging's pages were made, in one text. */
struct cell builder_allocation_cell(struct builder *builder, int64_t paging);
/* For a place where no sample fell: 0, or unknown if samples do not tell where that event was. */
const int64_t *builder_events_without_samples(struct builder *builder);
/* Adds the row that makes function, cpu_self_ns, cpu_total_ns and the events add up to the process.
 */
void builder_add_unsampled(struct builder *builder);
/* Adds the row to the table, empties it, and returns the position that it merged into. */
size_t builder_add_row(struct builder *builder);

#endif
