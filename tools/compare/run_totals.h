/* The figures of a whole run that are not events or metrics. */
#ifndef TOOLS_COMPARE_RUN_TOTALS_H
#define TOOLS_COMPARE_RUN_TOTALS_H

#include "tools/table/table.h"

/* These are also the numbers of a study's first quantities. */
enum total {
    TOTAL_WALL,
    TOTAL_CPU,
    /* Kernels, copies, and the migrations that no kernel's time includes. */
    TOTAL_GPU,
    TOTAL_KERNEL,
    TOTAL_FIRST,
    TOTAL_LATER_MEAN,
    TOTAL_TRANSFER,
    TOTAL_COPY,
    TOTAL_MIGRATION,
    TOTAL_OVERLAP,
    TOTAL_OUTSIDE,
    TOTAL_LAUNCHES,
    TOTAL_COPY_BYTES,
    TOTAL_COPY_MEAN,
    TOTAL_COPY_RATE,
    TOTAL_MIGRATION_BYTES,
    TOTAL_MIGRATION_MEAN,
    TOTAL_MIGRATION_RATE,
    TOTAL_GPU_FAULTS,
    TOTAL_CPU_FAULTS,
    TOTAL_PEAK,
    TOTAL_COUNT,
};

struct total_definition {
    const char *name;
    const char *label;
    enum column_type type;
};

extern const struct total_definition total_definitions[TOTAL_COUNT];

struct run_totals {
    struct cell cells[TOTAL_COUNT];
    /* It is not known which migrations overlapped kernels, so TOTAL_GPU has none of them. */
    bool overlap_is_unknown;
};

/* `kernels` is the run's table of that name. */
struct run_totals run_totals_of(const struct profile *run, const struct table *kernels);

#endif
