/* What a file that computes one table provides, and what it is given. */
#ifndef TOOLS_ANALYZE_BUILDER_H
#define TOOLS_ANALYZE_BUILDER_H

#include "tools/analyze/table.h"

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
    struct event_columns *events;
    struct metric_columns *metrics;
    struct rank_columns *ranks;
    /* The row being put together. */
    struct cell *row;
    /* Freed after each process. */
    struct pool scratch;
};

struct table_definition {
    const char *name;
    const struct column *columns;
    size_t column_count;
    bool has_events;
    /* Its events come from samples, which fall differently in each pass. */
    bool is_sampled;
    /* Optional: the columns that have a row's elapsed and CPU time, for metrics. */
    const char *duration_column;
    const char *cpu_column;
    /* Optional: columns that depend on the profile. They follow the events'. */
    void (*add_columns)(struct table *table, const struct profile *profile);
    void (*add_process)(struct builder *builder);
    /* Optional: what needs all the processes at once. */
    void (*add_last)(struct builder *builder, const struct profile *profile);
    /* Optional: fills the MERGE_NONE columns of a finished row. */
    void (*finish_row)(struct cell *row);
    /* Rows go by the largest of these columns; with none, they stay in order. */
    const char *sort_by[4];
    /* Optional: the largest of these is the time by which a row compares the ranks. */
    const char *rank_times[4];
};

/* Puts the process's events into the row's event columns. With NULL, they are all unknown. */
void builder_put_events(struct builder *builder, const int64_t *events);
/* Fills the columns function, file, line, module and offset. With NULL, they stay empty. */
void builder_put_site(struct builder *builder, const struct profile_frame *site);
/* Where the allocation was made, in one text. */
struct cell builder_allocation_cell(struct builder *builder, int64_t allocation);
/* Adds the row to the table, empties it, and returns the position that it merged into. */
size_t builder_add_row(struct builder *builder);

bool call_is_api(const struct profile_call *call);
/* Not so for one that was made only while capture was off. */
bool call_was_counted(const struct profile_call *call);

#endif
