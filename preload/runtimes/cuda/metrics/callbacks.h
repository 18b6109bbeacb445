/* Reads the arguments of the driver's calls that GPU metrics depend on, and passes them on. */
#ifndef PRELOAD_RUNTIMES_CUDA_METRICS_CALLBACKS_H
#define PRELOAD_RUNTIMES_CUDA_METRICS_CALLBACKS_H

#include <cupti_callbacks.h>

/* Asks for the callbacks that only metrics need. */
void metric_callbacks_enable(CUpti_SubscriberHandle subscriber);
/*
 * Takes every callback: an entry after the recorder has seen it, an exit before. The rules of
 * metrics.h hold for the caller.
 */
void metric_callbacks_handle(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data);

#endif
