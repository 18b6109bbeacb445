/*
 * CUPTI's Range Profiler on one device, in automatic ranges with kernel replay. One thread at a
 * time for each. Whatever fails has warned the user; the profiler must then be disabled, and may
 * be enabled in another context.
 */
#ifndef PRELOAD_RUNTIMES_CUDA_METRICS_RANGE_PROFILER_H
#define PRELOAD_RUNTIMES_CUDA_METRICS_RANGE_PROFILER_H

#include "preload/runtimes/cuda/metrics/host.h"

#include <cuda.h>
#include <stdbool.h>

struct range_profiler;

/* Call first. Returns NULL, or the cause and remedy of a failure, of which it does not warn. */
const char *range_profiler_bind(void *cupti_handle);

bool range_profiler_knows_green_contexts(void);

/* Takes any context of the device. NULL on failure. */
struct range_profiler *range_profiler_create(CUdevice device, CUcontext context);
/* Disable it first. */
void range_profiler_destroy(struct range_profiler *profiler);
struct metric_chip range_profiler_chip(const struct range_profiler *profiler);
/* Once. Borrows the names. */
bool range_profiler_configure(struct range_profiler *profiler, struct metric_names names);

/* In one context at a time. A failure leaves it disabled. */
bool range_profiler_enable(struct range_profiler *profiler, CUcontext context);
void range_profiler_disable(struct range_profiler *profiler);

bool range_profiler_start(struct range_profiler *profiler);
/* Gives a value for each name, valid until the next call, if exactly one kernel ran; else NULL. */
bool range_profiler_stop(struct range_profiler *profiler, const double **values);

#endif
