/* The columns on unified memory that several tables share, and when a zero in them is true. */
#ifndef TOOLS_ANALYZE_PAGING_CELLS_H
#define TOOLS_ANALYZE_PAGING_CELLS_H

#include "tools/table/table.h"

enum paging_cell {
    PAGING_CELL_H2D,
    PAGING_CELL_D2H,
    PAGING_CELL_GPU_FAULTS,
    PAGING_CELL_CPU_FAULTS,
    PAGING_CELL_FAULT_NS,
    PAGING_CELL_D2D,
    PAGING_CELL_EVICTED,
    PAGING_CELL_THRASHING,
    PAGING_CELL_THROTTLING,
    /* Not zero if records are missing. */
    PAGING_CELL_DOUBT,
    PAGING_CELL_COUNT,
};

/* clang-format off */
#define PAGING_COLUMNS                                                                             \
    {"h2d_bytes", COLUMN_BYTES, MERGE_SUM, false},                                                 \
    {"d2h_bytes", COLUMN_BYTES, MERGE_SUM, false},                                                 \
    {"gpu_faults", COLUMN_COUNT, MERGE_SUM, false},                                                \
    {"cpu_faults", COLUMN_COUNT, MERGE_SUM, false},                                                \
    {"gpu_fault_ns", COLUMN_NS, MERGE_SUM, false},                                                 \
    {"d2d_bytes", COLUMN_BYTES, MERGE_SUM, false},                                                 \
    {"evicted_bytes", COLUMN_BYTES, MERGE_SUM, false},                                             \
    {"thrashing", COLUMN_COUNT, MERGE_SUM, false},                                                 \
    {"throttling", COLUMN_COUNT, MERGE_SUM, false},                                                \
    {"paging_doubt", COLUMN_COUNT, MERGE_SUM, true}
/* clang-format on */

bool paging_is_migration(const struct profile_paging *paging);
/* It has managed memory, but not one record of what happened to it. */
bool paging_is_unknown(const struct process *process);
/* Whether it has the times that tell which kernel was running, which a summary does not. */
bool paging_knows_kernels(const struct process *process);

/* For a row that could have had events: zeros, or unknowns. */
void paging_cells_start(struct cell *cells, const struct process *process);
void paging_cells_put(struct cell *cells, const struct process *process,
                      const struct profile_kernel_paging *part);
/* Where records are missing, a zero is not known to be one. */
void paging_cells_finish(struct cell *cells);
void paging_cells_doubt(const struct cell *cells, struct cell *cell);

#endif
