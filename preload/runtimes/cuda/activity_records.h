/* CUPTI's activity records, turned into GPU work. Safe in any thread. */
#ifndef PRELOAD_RUNTIMES_CUDA_ACTIVITY_RECORDS_H
#define PRELOAD_RUNTIMES_CUDA_ACTIVITY_RECORDS_H

#include <stddef.h>
#include <stdint.h>

/* The kernels, copies and sets of one buffer. */
struct work_tally {
    uint64_t count;
    uint64_t ns;
};

struct work_tally activity_read_buffer(uint8_t *buffer, size_t bytes);

#endif
