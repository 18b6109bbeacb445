/* The rows of nvprof's and Nsight Systems' summaries, and what their names stand for. */
#ifndef TOOLS_IMPORT_NVIDIA_TOTALS_H
#define TOOLS_IMPORT_NVIDIA_TOTALS_H

#include "tools/import/nvidia/run.h"

struct nvidia_total {
    /* For calls, its `way` is their kind. */
    struct nvidia_event event;
    int64_t count;
    /* Of bytes if the event has a value, as paging does; otherwise of nanoseconds. */
    int64_t min;
    int64_t max;
    /* Calls only. Negative if it is not known. */
    double sum_squared_ns;
};

void nvidia_run_add_total(struct nvidia_run *run, const struct nvidia_total *total);

/* A kernel, or what a name such as "[CUDA memcpy HtoD]" stands for. */
struct nvidia_event nvidia_activity(const char *name);
bool nvidia_is_api_name(const char *name);

#endif
