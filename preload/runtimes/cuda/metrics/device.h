/*
 * One GPU's counters, which serve one context at a time. A failure in a context leaves the others
 * measured. The caller holds the mutex, except where a comment says otherwise.
 */
#ifndef PRELOAD_RUNTIMES_CUDA_METRICS_DEVICE_H
#define PRELOAD_RUNTIMES_CUDA_METRICS_DEVICE_H

#include "preload/runtimes/cuda/metrics/metrics.h"
#include "preload/runtimes/cuda/metrics/plan.h"
#include "preload/runtimes/cuda/metrics/range_profiler.h"

#include <pthread.h>

enum {
    MAX_FAILED_CONTEXTS = 16
};

struct metric_device {
    /* Held for a whole launch, so that ranges cannot mix. */
    pthread_mutex_t mutex;
    /* No context can be measured; launches are only counted. */
    bool is_off;
    /* NULL if there is nothing to record. May be read without the mutex. */
    const struct metric_plan *_Atomic plan;
    struct range_profiler *profiler;
    /* The context in which the profiler is enabled. */
    _Atomic(CUcontext) context;
    _Atomic(CUcontext) failed_contexts[MAX_FAILED_CONTEXTS];
};

/* Whether the launch is being measured. */
bool metric_device_start(struct metric_device *device, CUdevice ordinal,
                         const struct metric_launch *launch);
/* The launch's values, or NULL. */
const double *metric_device_stop(struct metric_device *device, bool launch_succeeded);
void metric_device_leave_context(struct metric_device *device);
/* Without the mutex, which it takes only if the context is the one being measured. */
void metric_device_forget_context(struct metric_device *device, CUcontext context);

#endif
