/* How a row's main time is spread over the ranks. Only profiles of two or more ranks have these. */
#ifndef TOOLS_ANALYZE_RANK_COLUMNS_H
#define TOOLS_ANALYZE_RANK_COLUMNS_H

#include "tools/analyze/table_definition.h"

/* The name of the column that the others are about. */
#define RANK_TIME_COLUMN "rank_time"
/* How many ranks that time is known for. */
#define RANK_COUNT_COLUMN "ranks"
#define RANK_MIN_COLUMN "rank_min_ns"
#define RANK_MEAN_COLUMN "rank_mean_ns"
#define RANK_MAX_COLUMN "rank_max_ns"
#define RANK_SLOWEST_COLUMN "slowest_rank"

/* The times of some ranks. Zeroed is empty. */
struct spread {
    int64_t ranks;
    int64_t sum_ns;
    int64_t min_ns;
    int64_t mean_ns;
    int64_t max_ns;
    int64_t slowest;
};

/* Leaves out a time that has no value. */
void spread_add(struct spread *spread, int64_t rank, struct cell time);

size_t ranks_count(const struct profile *profile);

/* NULL if the table gets none. The functions below take that too. */
struct rank_columns *rank_columns_add(struct table *table, const struct profile *profile,
                                      const struct table_definition *definition);
/* Processes must come in ranks_order. */
void rank_columns_select(struct rank_columns *columns, const struct process *process);
/* Hears of cells that the selected process has added to a row. */
void rank_columns_put(struct rank_columns *columns, size_t position, const struct cell *cells);
/* Fills the columns in, before the rows are sorted, and frees `columns`. */
void rank_columns_finish(struct rank_columns *columns);

#endif
