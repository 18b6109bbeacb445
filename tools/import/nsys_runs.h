/* Makes processes of the tables of `nsys stats`, which may repeat each other. */
#ifndef TOOLS_IMPORT_NSYS_RUNS_H
#define TOOLS_IMPORT_NSYS_RUNS_H

#include "tools/import/nvidia_totals.h"

enum nsys_subject {
    NSYS_API_CALLS,
    NSYS_KERNELS,
    NSYS_COPY_TIMES,
    NSYS_COPY_SIZES,
    NSYS_PUSHED_RANGES,
    NSYS_STARTED_RANGES,
    NSYS_OPENACC,
    NSYS_SUBJECT_COUNT,
};

/* What one table says of one subject. */
struct nsys_rows {
    LIST(struct nvidia_total) list;
    /* Of them all. */
    int64_t count;
    int64_t ns;
    /* Its table sums up other tables, or splits their rows, so it may well stand beside them. */
    bool is_another_view;
};

/* Zeroed, with the import set, is empty. */
struct nsys_run {
    struct import *import;
    struct nsys_rows subjects[NSYS_SUBJECT_COUNT];
    bool is_cut_short;
    bool has_cut_names;
};

void nsys_rows_add(struct nsys_rows *rows, struct nvidia_total total);
/* Takes over the lists of a table's rows. A table that belongs to a later run finishes this one. */
void nsys_run_add_table(struct nsys_run *run, struct nsys_rows table[NSYS_SUBJECT_COUNT]);
/* Adds its process, if it has rows, and leaves it empty. */
void nsys_run_finish(struct nsys_run *run);

#endif
