/*
 * Hardware metrics for each kernel and launch site, through CUPTI's Range Profiler. A failure is
 * explained once and leaves the metrics n/a. Safe in any thread. These call the driver, so the
 * caller must ignore the callbacks that come meanwhile. They may change errno.
 */
#ifndef PRELOAD_RUNTIMES_CUDA_METRICS_METRICS_H
#define PRELOAD_RUNTIMES_CUDA_METRICS_METRICS_H

#include "include/recording_format.h"

#include <cuda.h>
#include <stdbool.h>

struct metric_launch {
    CUcontext context;
    CUfunction function;
    /* NULL is the legacy default stream. */
    CUstream stream;
    record_ref call;
};

/* Whether PROFSHIM_GPU_METRICS names any. If not, call none of the others. */
bool metrics_are_wanted(void);
/* Once, after subscribing. */
void metrics_start(void);

/*
 * At the entry and exit of the driver's launch calls. They must pair up, as the device's lock is
 * held between them. NULL stands for a launch that is not to be counted.
 */
void metrics_before_launch(const struct metric_launch *launch);
void metrics_after_launch(bool succeeded);

/* Measuring waits for the whole context, which would break a capture in any of its streams. */
void metrics_stream_capture_beginning(void);
/* After a capture's end, also that of an invalidated one, or its failure to begin. */
void metrics_stream_capture_ended(void);
/* A graph was launched. Its kernels get no metrics. */
void metrics_skip_graph(void);

void metrics_context_ending(CUcontext context);
/*
 * Before the exit handlers take CUPTI apart. Later launches are only counted. It waits for the
 * kernels that are being measured.
 */
void metrics_finish(void);

#endif
