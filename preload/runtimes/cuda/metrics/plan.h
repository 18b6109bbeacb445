/* Which Perfworks metrics to collect on a chip, for the names that the user gave. */
#ifndef PRELOAD_RUNTIMES_CUDA_METRICS_PLAN_H
#define PRELOAD_RUNTIMES_CUDA_METRICS_PLAN_H

#include "include/recording_format.h"
#include "preload/runtimes/cuda/metrics/host.h"

struct metric_plan {
    record_ref set;
    /* The duration first. */
    struct metric_names inputs;
    /* 0 if there is nothing to collect. */
    size_t passes;
};

/*
 * Makes and records a chip's plan on first use, warning of each name that it leaves out. A chip
 * named "" gets the names alone, so that the report can show them as n/a. NULL on failure.
 * Safe in any thread. The plan lasts for good.
 */
const struct metric_plan *metric_plan_for(struct metric_chip chip, const char *wanted_names);

#endif
