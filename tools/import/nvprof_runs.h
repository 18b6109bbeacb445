/* The lines around nvprof's tables, which tell whose rows follow and what went wrong. */
#ifndef TOOLS_IMPORT_NVPROF_RUNS_H
#define TOOLS_IMPORT_NVPROF_RUNS_H

#include "tools/import/nvprof_reader.h"

#include <string.h>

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
