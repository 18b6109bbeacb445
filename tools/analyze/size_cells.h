/* The columns that describe a number of transfers. */
#ifndef TOOLS_ANALYZE_SIZE_CELLS_H
#define TOOLS_ANALYZE_SIZE_CELLS_H

#include "tools/table/table.h"

enum size_cell {
    SIZE_CELL_EVENTS,
    SIZE_CELL_BYTES,
    SIZE_CELL_NS,
    SIZE_CELL_MEAN,
    SIZE_CELL_MIN,
    SIZE_CELL_MAX,
    SIZE_CELL_RATE,
    SIZE_CELL_UNTIMED,
    SIZE_CELL_COUNT,
};

/* clang-format off */
#define SIZE_COLUMNS                                                                               \
    {"count", COLUMN_COUNT, MERGE_SUM, false},                                                     \
    {"bytes", COLUMN_BYTES, MERGE_SUM, false},                                                     \
    {"gpu_ns", COLUMN_NS, MERGE_SUM, false},                                                       \
    {"mean_bytes", COLUMN_BYTES, MERGE_NONE, false},                                               \
    {"min_bytes", COLUMN_BYTES, MERGE_MIN, false},                                                 \
    {"max_bytes", COLUMN_BYTES, MERGE_MAX, false},                                                 \
    {"bytes_per_s", COLUMN_RATE, MERGE_NONE, false},                                               \
    {"untimed", COLUMN_COUNT, MERGE_SUM, true}
/* clang-format on */

void size_cells_put_copies(struct cell *cells, const struct profile_gpu_work *copies);
/* Leaves empty what that sort of event does not have. */
void size_cells_put_paging(struct cell *cells, const struct profile_paging *paging);
void size_cells_put_unknown(struct cell *cells);
void size_cells_finish(struct cell *cells);

#endif
