/* What the readers of nvprof's several tables share. */
#ifndef TOOLS_IMPORT_NVPROF_READER_H
#define TOOLS_IMPORT_NVPROF_READER_H

#include "tools/import/nvidia_totals.h"
#include "tools/import/nvprof_table.h"

struct nvprof_metrics {
    struct interner metric_keys;
    struct interner measurement_keys;
    struct interner input_keys;
    /* For each input, the launches that it has rows for, with a value or not. */
    LIST(int64_t) launches;
};

struct nvprof_reader {
    struct import *import;
    struct nvprof_table table;
    /* Its process is NULL between runs. What follows is of that run. */
    struct nvidia_run run;
    /* They count only if no trace of the same run has their events one by one. */
    LIST(struct nvidia_total) totals;
    struct nvprof_metrics metrics;
    /* What earlier lines say of the rows below them. NULL or MISSING if nothing. */
    const char *type;
    const char *kernel;
    int64_t device;
    bool is_in_nvtx_section;
    bool has_cut_gpu_name;
    /* For the whole file; NULL until a metric needs it. */
    struct gpu_catalog *catalog;
};

/* These take the table's row. False is a row of no use; for a bad one, the table has failed. */
bool nvprof_read_summary(struct nvprof_reader *reader);
bool nvprof_read_unified_memory(struct nvprof_reader *reader);
bool nvprof_read_trace(struct nvprof_reader *reader);
bool nvprof_read_metric(struct nvprof_reader *reader);
bool nvprof_read_metric_trace(struct nvprof_reader *reader);

void nvprof_add_cpu_faults(struct nvprof_reader *reader, int64_t count);
void nvprof_finish_totals(struct nvprof_reader *reader);
void nvprof_finish_metrics(struct nvprof_reader *reader);
void nvprof_free_catalog(struct nvprof_reader *reader);

/* The number in "Tesla T4 (1)", whose name the run keeps. NULL gives the section's device. */
int64_t nvprof_device(struct nvprof_reader *reader, const char *text);

#endif
