/* Writes the records of include/recording_gpu_metrics.h. Safe in any thread. */
#ifndef PRELOAD_RUNTIMES_CUDA_METRICS_RECORDS_H
#define PRELOAD_RUNTIMES_CUDA_METRICS_RECORDS_H

#include "include/recording_gpu_metrics.h"
#include "preload/runtimes/cuda/metrics/host.h"

struct metric_description {
    const char *name;
    const char *unit;
    /* NULL if it is n/a. */
    const char *formula;
    bool is_total;
    bool is_approximate;
};

/* 0 when the recording is full. */
record_ref metric_records_add_set(const char *chip, struct metric_names inputs, size_t passes);
void metric_records_add_metric(record_ref set, const struct metric_description *metric);
/* Takes a value for each of the set's inputs, or NULL for a launch that was not measured. */
void metric_records_add_launch(record_ref set, record_ref call, const char *kernel,
                               const double *values);

#endif
