/* What bounds a kernel's time: the GPU's memory, its arithmetic, or the launch. */
#ifndef TOOLS_ANALYZE_KERNELS_BOUND_H
#define TOOLS_ANALYZE_KERNELS_BOUND_H

#include "tools/catalog/gpu_metric_values.h"
#include "tools/profile/profile.h"

enum {
    /* A kernel that reaches this share of a peak is bound by it. */
    BOUND_PCT = 50
};

/* Each is negative if no metric that was collected tells it. */
struct peak_shares {
    double memory_pct;
    double arithmetic_pct;
    /* How long the measured launches took. */
    int64_t ns;
};

/* A measurement's inputs, for gpu_metric_value. It lacks only the formula. */
struct gpu_metric_part gpu_measurement_part(struct pool *pool, const struct process *process,
                                            size_t measurement);

/* One for each gpu_measurement. Free the result. */
struct peak_shares *peak_shares_of(const struct process *process);

/* The host's time for the work's launches. Missing for a graph's, which have none of their own. */
int64_t kernel_launch_ns(const struct process *process, const struct profile_gpu_work *work);

#endif
