/* What the GPU did for each of a process's calls. */
#ifndef TOOLS_ANALYZE_GPU_TOTALS_H
#define TOOLS_ANALYZE_GPU_TOTALS_H

#include "tools/table/table.h"

struct gpu_total {
    /* For a region, that of all the calls inside it. */
    struct cell gpu_ns;
    /* Bytes copied to, from or between GPUs, and those that migrated while its kernels ran. */
    struct cell moved;
    /* How long a GPU had no work while its thread was inside the call. */
    struct cell idle_ns;
    const char *kernel;
    bool has_records;
};

/* One for each call, then one for work whose call is not known. Free the result. */
struct gpu_total *gpu_totals_of(const struct process *process);

/* False also for a directive on the host device, whose time is that of the code inside it. */
bool call_is_for_gpu(const struct process *process, const struct profile_call *call);

/* A copy to, from or between GPUs, as opposed to one within the host. */
bool gpu_work_is_transfer(const struct profile_gpu_work *work);

/* Whether, without those records, the call's own count says how often its work was done. */
bool gpu_work_follows_calls(const struct profile_call *call);

/* Between the device's first work and its last. Missing unless all of its work is known. */
int64_t gpu_idle_ns(const struct process *process, int64_t device);
/* Whether the process's `gpu_idle` tells where all of that went, on every GPU that it used. */
bool gpu_idle_is_charged(const struct process *process);
/* For a row of a table by place: 0, or n/a if it is not charged, or empty if there is no GPU work.
 */
struct cell gpu_idle_blank(const struct process *process);
/* The wall time less starting CUDA and the longest span; less the busy time, if gaps are not
 * charged. */
int64_t time_outside_gpu_ns(const struct process *process);
/* That of the GPU that idled longest. */
int64_t gpu_longest_idle_ns(const struct process *process);

enum {
    /* Start-up is long if it is most of the run, and this many times the GPU's span. */
    SPANS_IN_LONG_STARTUP = 3
};

/* As a profile_gpu's, for all of a process's GPUs together. */
struct gpu_period {
    int64_t startup_ns;
    int64_t span_ns;
};

struct gpu_period gpu_period_of(const struct process *process);

#endif
