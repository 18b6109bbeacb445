/* A comparison of runs, as tables that every format renders. docs/compare.md has their columns. */
#ifndef TOOLS_COMPARE_COMPARISON_H
#define TOOLS_COMPARE_COMPARISON_H

#include "tools/table/table.h"

enum comparison_table {
    /*
     * A row for each benchmark in each variant; a baseline's has no `baseline`. The parts of
     * `gpu_ns` are kernel_ns - overlap_ns, copy_ns, and overlap_ns + outside_ns for migrations.
     */
    COMPARISON_BENCHMARKS,
    COMPARISON_MEANS,
    COMPARISON_QUANTITIES,
    /* These three go by the size of `difference_ns`. */
    COMPARISON_KERNELS,
    COMPARISON_SITES,
    COMPARISON_FUNCTIONS,
    COMPARISON_MACHINE,
    COMPARISON_NOTES,
    COMPARISON_TABLE_COUNT,
};

extern const char *const comparison_table_names[COMPARISON_TABLE_COUNT];

struct comparison {
    struct table tables[COMPARISON_TABLE_COUNT];
    /* A run failed, timed out, is missing or could not be read. */
    bool incomplete;
    /* Owns the tables' texts. */
    struct pool pool;
};

enum load_outcome {
    LOAD_DONE,
    /* A file could not be read, and was named. */
    LOAD_DAMAGED,
    /* The comparison must not go on. */
    LOAD_REFUSED,
};

/* Adds files or folders, which end with NULL, to a profile. */
struct profile_loader {
    enum load_outcome (*load)(struct profile *profile, char **paths, void *context);
    void *context;
};

enum comparison_outcome {
    COMPARISON_MADE,
    /* These two have been complained about. */
    COMPARISON_UNREADABLE,
    COMPARISON_REFUSED,
    COMPARISON_ONE_SIDED,
    COMPARISON_MIXED_INPUTS,
};

void comparison_free(struct comparison *comparison);

#endif
