/* The value of a GPU metric for a table row, from the sums that the shim recorded. */
#ifndef TOOLS_CATALOG_GPU_METRIC_VALUES_H
#define TOOLS_CATALOG_GPU_METRIC_VALUES_H

#include "include/recording_gpu_metrics.h"

/* A record_gpu_measurement, with what its set says of one metric. */
struct gpu_metric_part {
    /* The metric's formula in that set; NULL if it has none. */
    const char *formula;
    uint64_t launches;
    size_t input_count;
    const char *const *input_names;
    const struct gpu_input_sum *input_sums;
};

/*
 * Merges the inputs of the parts that share a formula, and evaluates it. The results of different
 * formulas, as of different chips, are added for a total and otherwise weighted by duration.
 * False is n/a. A total is n/a unless every launch was measured; any other metric covers the
 * launches that were.
 */
bool gpu_metric_value(const struct gpu_metric_part *parts, size_t count, bool is_total,
                      double *value);

#endif
