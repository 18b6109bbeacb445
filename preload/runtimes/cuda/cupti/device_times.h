/* Keeps the process's GPU timeline, and what follows from it in the recording. Safe in any thread.
 */
#ifndef PRELOAD_RUNTIMES_CUDA_CUPTI_DEVICE_TIMES_H
#define PRELOAD_RUNTIMES_CUDA_CUPTI_DEVICE_TIMES_H

#include "preload/gpu/timeline.h"

struct timed_work {
    const struct record_gpu_work *work;
    struct interval time;
    /* What idle_records_bookmark gave for its call. */
    uint32_t bookmark;
};

/* Before the first record, and from time to time. Not from a buffer's callback. */
void device_times_pair_clocks(void);

void device_times_add_work(const struct timed_work *items, size_t count);
/* As timeline_add_paging, for an event whose `paging` is a record_paging. */
uint64_t device_times_add_paging(const struct timeline_paging *event);

/* After each buffer: charges the gaps whose threads' histories would soon be overwritten. */
void device_times_charge_old_gaps(void);
/* When no record is still to come. */
void device_times_charge_all_gaps(void);

/* Charges the events whose kernels are known by now. It looks at all that wait, so call it seldom.
 */
void device_times_settle(void);
/* The same, after the last record. */
void device_times_finish(void);

#endif
