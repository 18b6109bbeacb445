/* What the readers of nvprof's several tables share. */
#ifndef TOOLS_IMPORT_NVPROF_READER_H
#define TOOLS_IMPORT_NVPROF_READER_H

#include "tools/import/nvidia/totals.h"
#include "tools/import/nvprof/table.h"

#include <string.h>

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

/* runs.c: the lines around the tables, which tell whose rows follow and what went wrong. */

struct nvprof_message {
    int64_t pid;
    const char *text;
};

enum cause_strength {
    CAUSE_ANY_WARNING,
    CAUSE_NOTHING_PROFILED,
    CAUSE_FAILURE,
};

struct nvprof_parser {
    struct nvprof_reader reader;
    /* Warnings that came before their run's results. */
    LIST(struct nvprof_message) waiting;
    /* Of nvprof's messages, the one that would best explain a lack of results. */
    const char *cause;
    enum cause_strength cause_strength;
    /* Of the run. */
    bool has_result_heading;
    bool has_gpu_trace_header;
    /* Of the file. */
    bool has_rows;
    bool has_lost_header;
};

/* NULL if the text does not start so. */
static inline const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* Finishes the one before. The command and the pid may be missing. */
void nvprof_start_run(struct nvprof_parser *parser, const char *command, int64_t pid);
/* The current run, or a new one if that is another process's. */
struct nvidia_run *nvprof_run_of(struct nvprof_parser *parser, int64_t pid);
/* Complains on failure. */
bool nvprof_finish_run(struct nvprof_parser *parser);

/* Takes what follows "==PID== ". */
void nvprof_take_message(struct nvprof_parser *parser, const char *text, int64_t pid);
bool nvprof_take_remark(struct nvprof_parser *parser, const char *text);

#endif
