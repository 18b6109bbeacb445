/* What a file that computes one table provides. */
#ifndef TOOLS_ANALYZE_TABLE_DEFINITION_H
#define TOOLS_ANALYZE_TABLE_DEFINITION_H

#include "tools/table/table.h"

struct builder;

struct table_definition {
    const char *name;
    const struct column *columns;
    size_t column_count;
    /*
     * Its rows may be millions, and are final as they are added: none is merged, finished or
     * sorted. So they can be printed without being kept. Their texts must last as long as the
     * profile.
     */
    bool is_listing;
    bool has_events;
    /* Its rows are processes, so it also has the events that no thread owns. */
    bool has_process_events;
    /* Its events come from samples, which fall differently in each pass. */
    bool is_sampled;
    /* Optional: the columns that have a row's elapsed and CPU time, for metrics. */
    const char *duration_column;
    const char *cpu_column;
    /* Optional: columns that depend on the profile. They follow the events'. */
    void (*add_columns)(struct table *table, const struct profile *profile);
    /* Optional if add_last makes all the rows. */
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

#endif
