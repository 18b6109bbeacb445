/* What GPU metrics ask of the driver, from inside a launch. Safe in any thread. */
#ifndef PRELOAD_RUNTIMES_CUDA_METRICS_DRIVER_H
#define PRELOAD_RUNTIMES_CUDA_METRICS_DRIVER_H

#include <cuda.h>
#include <stdbool.h>

bool metric_driver_current_device(CUdevice *device);
/* Warns if it does not. */
bool metric_driver_allows_metrics(CUdevice device);
/* False for a stream that is being captured, or may be. */
bool metric_driver_stream_runs_work(CUstream stream, bool any_capture_is_open);
/* Whether it belongs to a green context, which has only a part of the GPU. */
bool metric_driver_stream_is_green(CUstream stream);
/* NULL if the driver does not tell. */
const char *metric_driver_kernel_name(CUfunction function);

#endif
