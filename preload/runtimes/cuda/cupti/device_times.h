/* Keeps the process's GPU timeline, and what follows from it in the recording. Safe in any thread.
 */
#ifndef PRELOAD_RUNTIMES_CUDA_CUPTI_DEVICE_TIMES_H
#define PRELOAD_RUNTIMES_CUDA_CUPTI_DEVICE_TIMES_H

#include "preload/gpu/timeline.h"

struct timed_work {
    const struct record_gpu_work *work;
    struct interval time;
};

void device_times_add_work(const struct timed_work *items, size_t count);
/* As timeline_add_paging, for an event whose `paging` is a record_paging. */
uint64_t device_times_add_paging(const struct timeline_paging *event);

/* Charges the events whose kernels are known by now. It looks at all that wait, so call it seldom.
 */
void device_times_settle(void);
/* The same, after the last record. */
void device_times_finish(void);

#endif
